//go:build !purego

#include "textflag.h"

// The lane numbers, offset by 2^63 so that a signed comparison acts as unsigned.
DATA lanes<>+0(SB)/8, $0x8000000000000000
DATA lanes<>+8(SB)/8, $0x8000000000000001
DATA lanes<>+16(SB)/8, $0x8000000000000002
DATA lanes<>+24(SB)/8, $0x8000000000000003
DATA lanes<>+32(SB)/8, $4
GLOBL lanes<>(SB), RODATA|NOPTR, $40

// Y0 is each lane's index less i, Y1 is n-i, Y2 is delta and Y3 is 4.
#define ADD4(at) \
	VPCMPGTQ Y0, Y1, Y4;     \
	VPADDQ   Y3, Y0, Y0;     \
	VPAND    Y2, Y4, Y4;     \
	VPADDQ   at(DI), Y4, Y4; \
	VMOVDQU  Y4, at(DI)

// func addAVX2(c *column, i, n, delta int)
// It masks whole halves of the column, as a loop from i to n would be mispredicted.
TEXT ·addAVX2(SB), NOSPLIT, $0-32
	MOVQ         c+0(FP), DI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ i+8(FP), Y4
	VPBROADCASTQ n+16(FP), Y1
	VPBROADCASTQ delta+24(FP), Y2
	VPBROADCASTQ lanes<>+32(SB), Y3
	VPBROADCASTQ lanes<>+0(SB), Y5
	VMOVDQU      lanes<>+0(SB), Y0
	VPSUBQ       Y4, Y0, Y0
	VPSUBQ       Y4, Y1, Y1
	VPADDQ       Y5, Y1, Y1

half:
	ADD4(0)
	ADD4(32)
	ADD4(64)
	ADD4(96)
	ADD4(128)
	ADD4(160)
	ADD4(192)
	ADD4(224)
	ADDQ $256, DI
	SUBQ $32, CX
	JG   half
	VZEROUPPER
	RET
