//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// UNPACK takes 48 bytes, dealt out in turn to x, y and z. It leaves each of
// their 64 registers in the top six bits of a byte of a, b, c or z.
#define UNPACK(x, y, z, a, b, c) \
	VSHL $2, x.B16, a.B16 \
	VSHL $4, y.B16, b.B16 \
	VSRI $4, x.B16, b.B16 \
	VSHL $6, z.B16, c.B16 \
	VSRI $2, y.B16, c.B16

// ADD_PAIRS(n) is UADALP Vn.8H, V7.16B, which the assembler lacks. It adds
// each pair of bytes in V7 to a 16-bit sum in Vn.
#define ADD_PAIRS(n) WORD $(0x6e206800 | 7<<5 | n)

// WEIGH adds one plane of the ranks to the sums in Vn. A lookup has 16 entries
// and gives zero for any other index.
#define WEIGH(ranks, plane, n) \
	VTBL ranks.B16, [plane.B16], V7.B16 \
	ADD_PAIRS(n)

#define TALLY(v) \
	VORR  v.B16, V21.B16, V21.B16 \
	VUSHR $2, v.B16, v.B16        \
	VSUB  V29.B16, v.B16, V6.B16  \
	WEIGH(V6, V24, 16)            \
	WEIGH(V6, V25, 17)            \
	WEIGH(v, V26, 18)             \
	WEIGH(v, V27, 19)             \
	WEIGH(v, V28, 20)

#define FLUSH(sums, shift) \
	VUADDLV sums.H8, V7 \
	VMOV    V7.S[0], R4 \
	ADD     R4<<shift, R2

#define LOAD_PLANE(at, v) \
	MOVD $·planes+at(SB), R4 \
	VLD1 (R4), [v.B16]

// func tallyOf(d *dense) (t tally, ok bool)
TEXT ·tallyOf(SB), NOSPLIT, $0-17
	MOVD  d+0(FP), R0
	ADD   $const_denseLen, R0, R1
	MOVD  ZR, R2
	LOAD_PLANE(16, V24)
	LOAD_PLANE(80, V25)
	LOAD_PLANE(128, V26)
	LOAD_PLANE(192, V27)
	LOAD_PLANE(256, V28)
	VMOVI $16, V29.B16
	VMOVI $0, V21.B16

batch:
	// A step adds at most 1024 to each 16-bit sum, so 32 cannot overflow it.
	MOVD  $32, R3
	VMOVI $0, V16.B16
	VMOVI $0, V17.B16
	VMOVI $0, V18.B16
	VMOVI $0, V19.B16
	VMOVI $0, V20.B16

step:
	VLD3.P 48(R0), [V0.B16, V1.B16, V2.B16]
	UNPACK(V0, V1, V2, V3, V4, V5)
	TALLY(V2)
	TALLY(V3)
	TALLY(V4)
	TALLY(V5)
	SUB    $1, R3
	CBNZ   R3, step

	FLUSH(V16, 0)
	FLUSH(V17, 8)
	FLUSH(V18, 16)
	FLUSH(V19, 24)
	FLUSH(V20, const_countShift)
	CMP R1, R0
	BNE batch

	// A rank above smallRank has its top bit set.
	VMOV V21.D[0], R3
	VMOV V21.D[1], R4
	ORR  R4, R3
	TST  $0x8080808080808080, R3
	CSET EQ, R3
	MOVD R2, t+8(FP)
	MOVB R3, ok+16(FP)
	RET

// func merge(dst, src *dense)
TEXT ·merge(SB), NOSPLIT, $0-16
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	ADD  $const_denseLen, R0, R2

step:
	VLD3   (R0), [V0.B16, V1.B16, V2.B16]
	VLD3.P 48(R1), [V16.B16, V17.B16, V18.B16]
	UNPACK(V0, V1, V2, V3, V4, V5)
	UNPACK(V16, V17, V18, V19, V20, V21)

	// The two stray bits below a register matter only when the registers tie.
	VUMAX V19.B16, V3.B16, V3.B16
	VUMAX V20.B16, V4.B16, V4.B16
	VUMAX V21.B16, V5.B16, V5.B16
	VUMAX V18.B16, V2.B16, V2.B16

	VUSHR  $2, V3.B16, V0.B16
	VUSHR  $4, V4.B16, V1.B16
	VSRI   $6, V5.B16, V2.B16
	VUSHR  $2, V4.B16, V4.B16
	VUSHR  $2, V5.B16, V5.B16
	VSLI   $6, V4.B16, V0.B16
	VSLI   $4, V5.B16, V1.B16
	VST3.P [V0.B16, V1.B16, V2.B16], 48(R0)
	CMP    R2, R0
	BNE    step
	RET
