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

// The AVX-512 kernels keep v in Z16. They leave Z0 to Z15 alone, and so need no
// VZEROUPPER.

#define NOT_LESS $5
#define GREATER $6

#define BELOW16(at, mask) \
	VPCMPUQ  GREATER, at(DI), Z16, mask;  \
	VPCMPUQ  GREATER, at+64(DI), Z16, K7; \
	KUNPCKBW mask, K7, mask

// func belowAVX512(c *column, v uint64) int
TEXT ·belowAVX512(SB), NOSPLIT, $0-24
	MOVQ         c+0(FP), DI
	VPBROADCASTQ v+8(FP), Z16
	BELOW16(0, K1)
	BELOW16(128, K2)
	BELOW16(256, K3)
	BELOW16(384, K4)
	KUNPCKWD     K1, K2, K1
	KUNPCKWD     K3, K4, K3
	KUNPCKDQ     K1, K3, K1
	KMOVQ        K1, AX
	POPCNTQ      AX, AX
	MOVQ         AX, ret+16(FP)
	RET

// Each value becomes the middle one of its left neighbour, itself and v.
#define INSERT8(at, left, these) \
	VMOVDQU64 at(DI), these;        \
	VALIGNQ   $7, left, these, Z19; \
	VPMINUQ   these, Z16, Z20;      \
	VPMAXUQ   Z19, Z20, Z20;        \
	VMOVDQU64 Z20, at(DI)

// func insertAVX512(c *column, v uint64)
TEXT ·insertAVX512(SB), NOSPLIT, $0-16
	MOVQ         c+0(FP), DI
	VPBROADCASTQ v+8(FP), Z16
	VPXORQ       Z17, Z17, Z17
	INSERT8(0, Z17, Z18)
	INSERT8(64, Z18, Z17)
	INSERT8(128, Z17, Z18)
	INSERT8(192, Z18, Z17)
	INSERT8(256, Z17, Z18)
	INSERT8(320, Z18, Z17)
	INSERT8(384, Z17, Z18)
	INSERT8(448, Z18, Z17)
	RET

// Each value that is not less than v gives way to its right neighbour.
#define DELETE8(at, these, source, right) \
	VMOVDQU64 source, right;               \
	VPCMPUQ   NOT_LESS, Z16, these, K1;    \
	VALIGNQ   $1, these, right, K1, these; \
	VMOVDQU64 these, at(DI)

// func deleteAVX512(c *column, v uint64)
TEXT ·deleteAVX512(SB), NOSPLIT, $0-16
	MOVQ         c+0(FP), DI
	VPBROADCASTQ v+8(FP), Z16
	VPBROADCASTQ 504(DI), Z19 // the last slot is always unused
	VMOVDQU64    (DI), Z17
	DELETE8(0, Z17, 64(DI), Z18)
	DELETE8(64, Z18, 128(DI), Z17)
	DELETE8(128, Z17, 192(DI), Z18)
	DELETE8(192, Z18, 256(DI), Z17)
	DELETE8(256, Z17, 320(DI), Z18)
	DELETE8(320, Z18, 384(DI), Z17)
	DELETE8(384, Z17, 448(DI), Z18)
	DELETE8(448, Z18, Z19, Z17)
	RET
