//go:build !purego

#include "textflag.h"

// A round compares a block of a with each member of a block of b, adds the
// matches to the marks, and steps past the block that ends lower, or both.
//
// DI marks, SI a, DX b; AX and BX byte offsets in a and b; R8 and R9 the last
// offsets at which a whole block starts. Y6 has the marks of a's block, because
// loading what the last round stored would stall. VPSIGNB clears them when the
// distance to the next block, in R12, has become zero.

#define ENTER(shift) \
	MOVQ marks_base+0(FP), DI; \
	MOVQ a_base+24(FP), SI;    \
	MOVQ a_len+32(FP), R8;     \
	MOVQ b_base+48(FP), DX;    \
	MOVQ b_len+56(FP), R9;     \
	SHLQ $shift, R8;           \
	SHLQ $shift, R9;           \
	SUBQ $32, R8;              \
	SUBQ $32, R9;              \
	XORL AX, AX;               \
	XORL BX, BX;               \
	VMOVDQU (DI), Y6

#define LOAD \
	VMOVDQU (SI)(AX*1), Y0; \
	VPXOR   Y1, Y1, Y1

#define MATCH(broadcast, equal, offset) \
	broadcast offset(DX)(BX*1), Y2; \
	equal     Y0, Y2, Y2;           \
	VPOR      Y2, Y1, Y1

// MATCH16 takes members two at a time, against the block (Y0) and the block
// with its neighbours swapped (Y3), whose matches gather in Y4.
#define MATCH16(offset) \
	VPBROADCASTD offset(DX)(BX*1), Y2; \
	VPCMPEQW     Y3, Y2, Y5;           \
	VPCMPEQW     Y0, Y2, Y2;           \
	VPOR         Y5, Y4, Y4;           \
	VPOR         Y2, Y1, Y1

#define SWAP16(from, to) \
	VPSHUFLW $0xb1, from, to; \
	VPSHUFHW $0xb1, to, to

#define STEP(extend, last) \
	VPOR    Y1, Y6, Y6;          \
	VMOVDQU Y6, (DI)(AX*1);      \
	extend  last(SI)(AX*1), R10; \
	extend  last(DX)(BX*1), R11; \
	LEAQ    32(AX), R12;         \
	LEAQ    32(BX), R13;         \
	CMPQ    R10, R11;            \
	CMOVQLE R12, AX;             \
	CMOVQGE R13, BX;             \
	SUBQ    AX, R12;             \
	VMOVD   R12, X7;             \
	VPBROADCASTB X7, Y7;         \
	VPSIGNB Y7, Y6, Y6;          \
	CMPQ    AX, R8;              \
	JGT     done;                \
	CMPQ    BX, R9;              \
	JLE     round

#define LEAVE(shift) \
	SHRQ $shift, AX;   \
	SHRQ $shift, BX;   \
	MOVQ AX, i+72(FP); \
	MOVQ BX, j+80(FP); \
	VZEROUPPER

// func mark16(marks, a, b []int16) (i, j int)
TEXT ·mark16(SB), NOSPLIT, $0-88
	ENTER(1)

round:
	LOAD
	SWAP16(Y0, Y3)
	VPXOR Y4, Y4, Y4
	MATCH16(0)
	MATCH16(4)
	MATCH16(8)
	MATCH16(12)
	MATCH16(16)
	MATCH16(20)
	MATCH16(24)
	MATCH16(28)
	SWAP16(Y4, Y4)
	VPOR Y4, Y1, Y1
	STEP(MOVWQSX, 30)

done:
	LEAVE(1)
	RET

// func mark32(marks, a, b []int32) (i, j int)
TEXT ·mark32(SB), NOSPLIT, $0-88
	ENTER(2)

round:
	LOAD
	MATCH(VPBROADCASTD, VPCMPEQD, 0)
	MATCH(VPBROADCASTD, VPCMPEQD, 4)
	MATCH(VPBROADCASTD, VPCMPEQD, 8)
	MATCH(VPBROADCASTD, VPCMPEQD, 12)
	MATCH(VPBROADCASTD, VPCMPEQD, 16)
	MATCH(VPBROADCASTD, VPCMPEQD, 20)
	MATCH(VPBROADCASTD, VPCMPEQD, 24)
	MATCH(VPBROADCASTD, VPCMPEQD, 28)
	STEP(MOVLQSX, 28)

done:
	LEAVE(2)
	RET

// func mark64(marks, a, b []int64) (i, j int)
TEXT ·mark64(SB), NOSPLIT, $0-88
	ENTER(3)

round:
	LOAD
	MATCH(VPBROADCASTQ, VPCMPEQQ, 0)
	MATCH(VPBROADCASTQ, VPCMPEQQ, 8)
	MATCH(VPBROADCASTQ, VPCMPEQQ, 16)
	MATCH(VPBROADCASTQ, VPCMPEQQ, 24)
	STEP(MOVQ, 24)

done:
	LEAVE(3)
	RET
