//go:build !purego

#include "textflag.h"

// These are skipPlain with one bit of a general register for each byte.
//
//	SI  the next vector       R9   registers passed
//	DI  the last vector       R10  1 if a run is split between vectors
//	R8  limit                 R11  every other bit

#define START(width) \
	MOVQ s_base+0(FP), SI      \
	MOVQ s_len+8(FP), DI       \
	LEAQ -width(SI)(DI*1), DI  \
	MOVQ limit+24(FP), R8      \
	XORL R9, R9                \
	XORL R10, R10              \
	MOVQ $0x5555555555555555, R11

// CLASSIFY takes the bytes that look like the start of a long run, in AX. It
// leaves those that are one in AX, and the second bytes of runs in BX.
#define CLASSIFY \
	ANDNQ AX, R10, AX     \
	LEAQ  (R10)(AX*2), DX \
	ANDNQ AX, DX, BX      \
	ANDNQ BX, R11, BX     \
	ADDQ  AX, BX          \
	ADDQ  BX, BX          \
	XORQ  R11, BX         \
	ANDQ  DX, BX          \
	ANDNQ AX, BX, AX

// ADVANCE moves past a vector whose lengths are in the four words of Y1,
// unless they pass the limit.
#define ADVANCE(width) \
	VEXTRACTI128 $1, Y1, X2    \
	VPADDQ       X2, X1, X1    \
	VPSHUFD      $0x4e, X1, X2 \
	VPADDQ       X2, X1, X1    \
	VMOVQ        X1, DX        \
	ADDQ         R9, DX        \
	CMPQ         DX, R8        \
	JGT          done          \
	MOVQ         DX, R9        \
	SHRQ         $(width-1), AX \
	MOVQ         AX, R10       \
	ADDQ         $width, SI    \
	CMPQ         SI, DI        \
	JBE          loop

// FINISH steps back to the start of a split run.
#define FINISH \
	TESTQ   R10, R10          \
	JZ      whole             \
	DECQ    SI                \
	MOVBLZX (SI), AX          \
	SHLL    $8, AX            \
	SUBL    $0x3fff, AX       \
	SUBQ    AX, R9            \
whole:                        \
	SUBQ    s_base+0(FP), SI  \
	VZEROUPPER

// func skipAVX512(s sparse, limit int) (at, passed int)
TEXT ·skipAVX512(SB), NOSPLIT, $0-48
	START(64)
	MOVL         $0x3f, AX
	VPBROADCASTB AX, Z16
	MOVL         $3, AX
	VPBROADCASTB AX, Z17
	MOVL         $1, AX
	VPBROADCASTB AX, Z18
	VPXOR        X3, X3, X3

loop:
	VMOVDQU64 (SI), Z0
	VPCMPGTB  Z16, Z0, K1
	KMOVQ     K1, AX
	CLASSIFY
	KMOVQ     AX, K1
	KMOVQ     BX, K2
	VPMOVB2M  Z0, K3

	VPBLENDMB     Z17, Z16, K3, Z1
	VPANDQ        Z0, Z1, Z1
	VMOVDQU8.Z    Z1, K1, Z2 // the high bytes of long runs
	VPSUBB        Z2, Z1, Z1
	VPADDB        Z18, Z1, Z1
	VMOVDQU8      Z0, K2, Z1
	VPSADBW       Z3, Z1, Z1
	VPSADBW       Z3, Z2, Z2
	VPSLLQ        $8, Z2, Z2
	VPADDQ        Z2, Z1, Z1
	VEXTRACTI64X4 $1, Z1, Y2
	VPADDQ        Y2, Y1, Y1
	ADVANCE(64)

done:
	FINISH
	MOVQ SI, at+32(FP)
	MOVQ R9, passed+40(FP)
	RET

// For each byte of a vector, the byte of a mask that holds its bit.
DATA maskBytes<>+0(SB)/8, $0x0000000000000000
DATA maskBytes<>+8(SB)/8, $0x0101010101010101
DATA maskBytes<>+16(SB)/8, $0x0202020202020202
DATA maskBytes<>+24(SB)/8, $0x0303030303030303
GLOBL maskBytes<>(SB), RODATA|NOPTR, $32

#define SPLAT(value, x, y) \
	MOVQ         value, AX \
	VMOVQ        AX, x     \
	VPBROADCASTQ x, y

// func skipAVX2(s sparse, limit int) (at, passed int)
TEXT ·skipAVX2(SB), NOSPLIT, $0-48
	START(32)
	SPLAT($0x3f3f3f3f3f3f3f3f, X8, Y8)
	SPLAT($0x0303030303030303, X9, Y9)
	SPLAT($0x0101010101010101, X10, Y10)
	SPLAT($0x8040201008040201, X11, Y11)
	VMOVDQU maskBytes<>(SB), Y12
	VPXOR   X3, X3, X3

loop:
	VMOVDQU      (SI), Y0
	VPCMPGTB     Y8, Y0, Y2
	VPMOVMSKB    Y2, AX
	CLASSIFY
	VMOVD        BX, X4
	VPBROADCASTD X4, Y4
	VPSHUFB      Y12, Y4, Y4
	VPAND        Y11, Y4, Y4
	VPCMPEQB     Y11, Y4, Y4 // the second bytes

	VPBLENDVB Y0, Y9, Y8, Y1
	VPAND     Y0, Y1, Y1
	VPANDN    Y2, Y4, Y2
	VPAND     Y1, Y2, Y2 // the high bytes of long runs
	VPSUBB    Y2, Y1, Y1
	VPADDB    Y10, Y1, Y1
	VPBLENDVB Y4, Y0, Y1, Y1
	VPSADBW   Y3, Y1, Y1
	VPSADBW   Y3, Y2, Y2
	VPSLLQ    $8, Y2, Y2
	VPADDQ    Y2, Y1, Y1
	ADVANCE(32)

done:
	FINISH
	MOVQ SI, at+32(FP)
	MOVQ R9, passed+40(FP)
	RET
