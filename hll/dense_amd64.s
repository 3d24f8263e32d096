//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The bits of each register, once spread has widened three bytes to four.
#define A_AND_C $0x03f0003f
#define B_AND_D $0xfc000fc0

// Multiplying the halves by these and adding them gives the three bytes back.
#define REJOIN $0x01000001

#define SPLAT256(value, x, y) \
	MOVL         value, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

#define SPLAT512(value, z) \
	MOVL         value, AX \
	VPBROADCASTD AX, z

// JOIN_PLANES weighs the sums of the five planes and leaves their total in p0.
#define JOIN_PLANES(p0, p1, p2, p3, p4) \
	VPSLLQ $8, p1, p1                \
	VPSLLQ $16, p2, p2               \
	VPSLLQ $24, p3, p3               \
	VPSLLQ $const_countShift, p4, p4 \
	VPADDQ p1, p0, p0                \
	VPADDQ p3, p2, p2                \
	VPADDQ p4, p0, p0                \
	VPADDQ p2, p0, p0

// SUM_LANES adds the four words of Y0 into AX.
#define SUM_LANES \
	VEXTRACTI128 $1, Y0, X1    \
	VPADDQ       X1, X0, X0    \
	VPSHUFD      $0x4e, X0, X1 \
	VPADDQ       X1, X0, X0    \
	VMOVQ        X0, AX

// WEIGH adds one plane of the ranks in Z6 to the 32-bit sums. The lookup reads
// only the low six bits of each byte, so the ranks need no mask.
#define WEIGH(plane, sums) \
	VPERMB   plane, Z6, Z7 \
	VPDPBUSD Z29, Z7, sums

#define TALLY512(at, indexes) \
	VPERMB         at(SI), indexes, Z6 \
	VPMULTISHIFTQB Z6, Z28, Z6         \
	VPORQ          Z6, Z5, Z5          \
	WEIGH(Z16, Z0)                     \
	WEIGH(Z17, Z1)                     \
	WEIGH(Z18, Z2)                     \
	WEIGH(Z19, Z3)                     \
	WEIGH(Z20, Z4)

// WIDEN adds each pair of 32-bit sums into a word.
#define WIDEN(sums) \
	VPSLLQ $32, sums, Z7  \
	VPADDQ Z7, sums, sums \
	VPSRLQ $32, sums, sums

// func tallyAVX512(d *dense) (t tally, ok bool)
TEXT ·tallyAVX512(SB), NOSPLIT, $0-17
	MOVQ         d+0(FP), SI
	LEAQ         const_denseLen(SI), CX
	VMOVDQU64    ·planes+0(SB), Z16
	VMOVDQU64    ·planes+64(SB), Z17
	VMOVDQU64    ·planes+128(SB), Z18
	VMOVDQU64    ·planes+192(SB), Z19
	VMOVDQU64    ·planes+256(SB), Z20
	VMOVDQU64    ·spread+0(SB), Z30
	VMOVDQU64    ·spread+64(SB), Z31
	MOVQ         $0x3a3426201a140600, AX // the bit at which each of eight registers starts
	VPBROADCASTQ AX, Z28
	SPLAT512($0x01010101, Z29)
	VPXOR        X0, X0, X0
	VPXOR        X1, X1, X1
	VPXOR        X2, X2, X2
	VPXOR        X3, X3, X3
	VPXOR        X4, X4, X4
	VPXOR        X5, X5, X5

loop:
	TALLY512(0, Z30)
	TALLY512(32, Z31)
	ADDQ $96, SI
	CMPQ SI, CX
	JB   loop

	WIDEN(Z0)
	WIDEN(Z1)
	WIDEN(Z2)
	WIDEN(Z3)
	WIDEN(Z4)
	JOIN_PLANES(Z0, Z1, Z2, Z3, Z4)
	VEXTRACTI64X4 $1, Z0, Y1
	VPADDQ        Y1, Y0, Y0
	SUM_LANES
	MOVQ          AX, t+8(FP)

	// A rank above smallRank has bit 5 set.
	VPSLLW   $2, Z5, Z5
	VPMOVB2M Z5, K1
	KORTESTQ K1, K1
	SETEQ    ok+16(FP)
	VZEROUPPER
	RET

// spread for 256 bits: the first 12 bytes of one lane, the last 12 of the other.
DATA spread256<>+0(SB)/8, $0x0504040302010100
DATA spread256<>+8(SB)/8, $0x0b0a0a0908070706
DATA spread256<>+16(SB)/8, $0x0908080706050504
DATA spread256<>+24(SB)/8, $0x0f0e0e0d0c0b0b0a
GLOBL spread256<>(SB), RODATA|NOPTR, $32

// LOAD256 spreads the 24 bytes at p, by the indexes in Y14.
#define LOAD256(p, x, y) \
	VMOVDQU     (p), x         \
	VINSERTI128 $1, 8(p), y, y \
	VPSHUFB     Y14, y, y

#define WEIGH256(ranks, plane, sums) \
	VPSHUFB ranks, plane, Y8 \
	VPSADBW Y15, Y8, Y8      \
	VPADDQ  Y8, sums, sums

// func tallyAVX2(d *dense) (t tally, ok bool)
TEXT ·tallyAVX2(SB), NOSPLIT, $192-17
	MOVQ d+0(FP), SI
	LEAQ const_denseLen(SI), CX

	// There are too few registers for all the constants.
	SPLAT256(A_AND_C, X0, Y0)
	VMOVDQU Y0, 0(SP)
	SPLAT256(B_AND_D, X0, Y0)
	VMOVDQU Y0, 32(SP)
	SPLAT256($0x00100100, X0, Y0) // shifts a and c into the high bytes
	VMOVDQU Y0, 64(SP)
	SPLAT256($0x00400400, X0, Y0) // shifts b and d into the low bytes
	VMOVDQU Y0, 96(SP)
	SPLAT256($0x70707070, X0, Y0)
	VMOVDQU Y0, 128(SP)
	SPLAT256($0x10101010, X0, Y0)
	VMOVDQU Y0, 160(SP)

	VBROADCASTI128 ·planes+16(SB), Y9
	VBROADCASTI128 ·planes+80(SB), Y10
	VBROADCASTI128 ·planes+128(SB), Y11
	VBROADCASTI128 ·planes+192(SB), Y12
	VBROADCASTI128 ·planes+256(SB), Y13
	VMOVDQU        spread256<>(SB), Y14
	VPXOR          X0, X0, X0
	VPXOR          X1, X1, X1
	VPXOR          X2, X2, X2
	VPXOR          X3, X3, X3
	VPXOR          X4, X4, X4
	VPXOR          X5, X5, X5
	VPXOR          X15, X15, X15

loop:
	LOAD256(SI, X6, Y6)
	VPAND    0(SP), Y6, Y7
	VPAND    32(SP), Y6, Y6
	VPMULLW  64(SP), Y7, Y7
	VPMULHUW 96(SP), Y6, Y6
	VPOR     Y7, Y6, Y6
	VPOR     Y6, Y5, Y5

	// A lookup has 16 entries and gives zero for an index with its top bit set.
	VPADDB 128(SP), Y6, Y7 // ranks below 16
	VPSUBB 160(SP), Y6, Y6 // the others
	WEIGH256(Y6, Y9, Y0)
	WEIGH256(Y6, Y10, Y1)
	WEIGH256(Y7, Y11, Y2)
	WEIGH256(Y7, Y12, Y3)
	WEIGH256(Y7, Y13, Y4)
	ADDQ   $24, SI
	CMPQ   SI, CX
	JB     loop

	JOIN_PLANES(Y0, Y1, Y2, Y3, Y4)
	SUM_LANES
	MOVQ      AX, t+8(FP)
	VPSLLW    $2, Y5, Y5
	VPMOVMSKB Y5, AX
	TESTL     AX, AX
	SETEQ     ok+16(FP)
	VZEROUPPER
	RET

// LIFT raises the registers of x that mask selects to those in Z4. It compares
// x with a copy of itself that differs only in those.
#define LIFT(mask, x) \
	VMOVDQA64  mask, Z5         \
	VPTERNLOGD $0xca, x, Z4, Z5 \
	VPMAXUW    Z5, x, x

// MERGE512 leaves 64 merged registers in out, four to every three bytes and a
// spare one.
#define MERGE512(at, indexes, out) \
	VPERMB   at(DI), indexes, out \
	VPERMB   at(SI), indexes, Z4  \
	LIFT(Z16, out)                \
	LIFT(Z17, out)                \
	VPANDQ   Z22, out, out        \
	VPMADDWD Z18, out, out

// func mergeAVX512(dst, src *dense)
TEXT ·mergeAVX512(SB), NOSPLIT, $0-16
	MOVQ      dst+0(FP), DI
	MOVQ      src+8(FP), SI
	LEAQ      const_denseLen(SI), CX
	SPLAT512(A_AND_C, Z16)
	SPLAT512(B_AND_D, Z17)
	SPLAT512(REJOIN, Z18)
	VPORQ     Z16, Z17, Z22
	VMOVDQU64 ·gather+0(SB), Z19
	VMOVDQU64 ·gather+64(SB), Z20
	VMOVDQU64 ·gather+128(SB), Z21
	VMOVDQU64 ·spread+0(SB), Z30
	VMOVDQU64 ·spread+64(SB), Z31

loop:
	MERGE512(0, Z30, Z0)
	MERGE512(48, Z30, Z1)
	MERGE512(96, Z30, Z2)
	MERGE512(128, Z31, Z3)
	VPERMT2B  Z1, Z19, Z0
	VPERMT2B  Z2, Z20, Z1
	VPERMT2B  Z3, Z21, Z2
	VMOVDQU64 Z0, (DI)
	VMOVDQU64 Z1, 64(DI)
	VMOVDQU64 Z2, 128(DI)
	ADDQ      $192, SI
	ADDQ      $192, DI
	CMPQ      SI, CX
	JB        loop
	VZEROUPPER
	RET

// gather for 256 bits. The first lane keeps its 12 bytes at its start. The other
// puts its first four at its end, to fill the first lane, and eight at its start.
DATA gather256<>+0(SB)/8, $0x0908060504020100
DATA gather256<>+8(SB)/8, $0x808080800e0d0c0a
DATA gather256<>+16(SB)/8, $0x0e0d0c0a09080605
DATA gather256<>+24(SB)/8, $0x0402010080808080
GLOBL gather256<>(SB), RODATA|NOPTR, $32

// func mergeAVX2(dst, src *dense)
TEXT ·mergeAVX2(SB), NOSPLIT, $0-16
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	LEAQ    const_denseLen(SI), CX
	SPLAT256(A_AND_C, X10, Y10)
	SPLAT256(B_AND_D, X11, Y11)
	SPLAT256(REJOIN, X12, Y12)
	VMOVDQU gather256<>(SB), Y13
	VMOVDQU spread256<>(SB), Y14

loop:
	LOAD256(DI, X0, Y0)
	LOAD256(SI, X1, Y1)
	VPAND        Y10, Y0, Y2
	VPAND        Y10, Y1, Y3
	VPAND        Y11, Y0, Y0
	VPAND        Y11, Y1, Y1
	VPMAXUW      Y3, Y2, Y2
	VPMAXUW      Y1, Y0, Y0
	VPOR         Y2, Y0, Y0
	VPMADDWD     Y12, Y0, Y0
	VPSHUFB      Y13, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPBLENDD     $8, X1, X0, X0
	VMOVDQU      X0, (DI)
	VMOVQ        X1, 16(DI)
	ADDQ         $24, SI
	ADDQ         $24, DI
	CMPQ         SI, CX
	JB           loop
	VZEROUPPER
	RET
