//go:build !purego

#include "textflag.h"

// These are skipPlain with one bit of a general register for each byte.
//
//	SI  the next vector    R9   registers passed
//	DI  the end of s       R10  1 if the byte at SI is the second of its run
//	R8  limit              R11  every other bit

#define START \
	MOVQ s_base+0(FP), SI \
	MOVQ s_len+8(FP), DI  \
	ADDQ SI, DI           \
	MOVQ limit+24(FP), R8 \
	XORL R9, R9           \
	XORL R10, R10         \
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

// PASS adds the lengths in the four words of Y5, or jumps to over if they pass
// the limit.
#define PASS \
	VEXTRACTI128 $1, Y5, X6     \
	VPADDQ       X6, X5, X5     \
	VPSHUFD      $0x4e, X5, X6  \
	VPADDQ       X6, X5, X5     \
	VMOVQ        X5, DX         \
	ADDQ         R9, DX         \
	CMPQ         DX, R8         \
	JGT          over           \
	MOVQ         DX, R9

// FINISH steps back from a second byte to the start of its run, and makes SI
// an index.
#define FINISH \
	TESTQ   R10, R10         \
	JZ      whole            \
	DECQ    SI               \
	MOVBLZX (SI), AX         \
	SHLL    $8, AX           \
	SUBL    $0x3fff, AX      \
	SUBQ    AX, R9           \
whole:                       \
	SUBQ    s_base+0(FP), SI \
	VZEROUPPER

// func skipAVX512(s sparse, limit int) (at, passed int)
TEXT ·skipAVX512(SB), NOSPLIT, $0-48
	START
	MOVL         $0x3f, AX
	VPBROADCASTB AX, Z16
	MOVL         $3, AX
	VPBROADCASTB AX, Z17
	MOVL         $1, AX
	VPBROADCASTB AX, Z18
	MOVQ         $-1, R12
	MOVL         $64, R13
	VPXOR        X3, X3, X3

loop:
	MOVQ       DI, CX
	SUBQ       SI, CX
	CMPQ       CX, R13
	CMOVQHI    R13, CX
	BZHIQ      CX, R12, DX
	KMOVQ      DX, K4 // the bytes inside s
	VMOVDQU8.Z (SI), K4, Z0
	VPCMPGTB   Z16, Z0, K1
	KMOVQ      K1, AX
	CLASSIFY
	KMOVQ      AX, K1
	KMOVQ      BX, K2
	VPMOVB2M   Z0, K3

	// Z1 and Z2 get the low and high byte of the length that each byte adds.
	VPBLENDMB     Z17, Z16, K3, Z1
	VPANDQ        Z0, Z1, Z1
	VMOVDQU8.Z    Z1, K1, Z2
	VPSUBB        Z2, Z1, Z1
	VPADDB        Z18, Z1, K4, Z1
	VMOVDQU8      Z0, K2, Z1
	VPSADBW       Z3, Z1, Z4
	VPSADBW       Z3, Z2, Z5
	VPSLLQ        $8, Z5, Z5
	VPADDQ        Z5, Z4, Z4
	VEXTRACTI64X4 $1, Z4, Y5
	VPADDQ        Y4, Y5, Y5
	PASS
	ADDQ          CX, SI
	DECL          CX
	SHRXQ         CX, AX, R10
	CMPQ          SI, DI
	JB            loop
	JMP           done

over:
	// Running totals of the eight words show which one passes the limit.
	SUBQ         R9, R8
	VPBROADCASTQ R8, Z7
	VALIGNQ      $7, Z3, Z4, Z5
	VPADDQ       Z4, Z5, Z5
	VALIGNQ      $6, Z3, Z5, Z6
	VPADDQ       Z6, Z5, Z5
	VALIGNQ      $4, Z3, Z5, Z6
	VPADDQ       Z6, Z5, Z5
	VPCMPGTQ     Z7, Z5, K1
	VPSUBQ       Z4, Z5, Z5
	VPCOMPRESSQ  Z5, K1, Z5
	VPCOMPRESSQ  Z1, K1, Z1
	VPCOMPRESSQ  Z2, K1, Z2
	KMOVW        K1, CX
	TZCNTL       CX, CX

	// The same again for the eight bytes of that word, in 16 bits each.
	VPUNPCKLBW   X2, X1, X1
	VPBROADCASTW X5, X5
	VPBROADCASTW X7, X7
	VPSLLDQ      $2, X1, X6
	VPADDUSW     X6, X1, X2
	VPSLLDQ      $4, X2, X6
	VPADDUSW     X6, X2, X2
	VPSLLDQ      $8, X2, X6
	VPADDUSW     X6, X2, X2
	VPADDUSW     X5, X2, X2
	VPALIGNR     $14, X5, X2, X5 // the total before each byte
	VPCMPUW      $6, Z7, Z2, K1
	KMOVD        K1, DX
	TZCNTL       DX, DX
	VMOVD        DX, X6
	VPERMW       Z5, Z6, Z5
	VPEXTRW      $0, X5, AX

	ADDQ  AX, R9
	LEAQ  (DX)(CX*8), CX
	ADDQ  CX, SI
	SHRXQ CX, BX, R10
	ANDL  $1, R10

done:
	FINISH
	MOVQ  SI, at+32(FP)
	MOVQ  R9, passed+40(FP)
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
	START
	SUBQ $32, DI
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
	VPADDQ    Y2, Y1, Y5
	PASS
	SHRQ      $31, AX
	MOVQ      AX, R10
	ADDQ      $32, SI
	CMPQ      SI, DI
	JBE       loop

over:
	FINISH
	MOVQ SI, at+32(FP)
	MOVQ R9, passed+40(FP)
	RET
