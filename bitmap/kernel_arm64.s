//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func countNEON(b []byte) int64
TEXT ·countNEON(SB), NOSPLIT, $0-32
	MOVD b_base+0(FP), R0
	MOVD b_len+8(FP), R1
	MOVD ZR, R2

batch:
	// A stride adds at most 32 to each 16-bit sum, so 1024 cannot overflow it.
	MOVD $(1024*const_stride), R3
	CMP  R3, R1
	CSEL LO, R1, R3, R3
	SUB  R3, R1
	VEOR V4.B16, V4.B16, V4.B16
	VEOR V5.B16, V5.B16, V5.B16

strides:
	VLD1.P  64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	VCNT    V0.B16, V0.B16
	VCNT    V1.B16, V1.B16
	VCNT    V2.B16, V2.B16
	VCNT    V3.B16, V3.B16
	VADD    V1.B16, V0.B16, V0.B16
	VADD    V3.B16, V2.B16, V2.B16
	VADD    V2.B16, V0.B16, V0.B16
	VUADDW  V0.B8, V4.H8, V4.H8
	VUADDW2 V0.B16, V5.H8, V5.H8
	SUB     $const_stride, R3
	CBNZ    R3, strides

	VUADDLV V4.H8, V4
	VUADDLV V5.H8, V5
	VMOV    V4.S[0], R4
	VMOV    V5.S[0], R5
	ADD     R4, R2
	ADD     R5, R2
	CBNZ    R1, batch
	MOVD    R2, ret+24(FP)
	RET

// func spanNEON(b []byte, fill byte) int
TEXT ·spanNEON(SB), NOSPLIT, $0-40
	MOVD  b_base+0(FP), R0
	MOVD  b_len+8(FP), R1
	MOVBU fill+24(FP), R2
	VDUP  R2, V4.B16
	MOVD  ZR, R2

strides:
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	VEOR   V4.B16, V0.B16, V0.B16
	VEOR   V4.B16, V1.B16, V1.B16
	VEOR   V4.B16, V2.B16, V2.B16
	VEOR   V4.B16, V3.B16, V3.B16
	VORR   V1.B16, V0.B16, V0.B16
	VORR   V3.B16, V2.B16, V2.B16
	VORR   V2.B16, V0.B16, V0.B16
	VMOV   V0.D[0], R3
	VMOV   V0.D[1], R4
	ORR    R4, R3
	CBNZ   R3, done
	ADD    $const_stride, R2
	CMP    R1, R2
	BNE    strides

done:
	MOVD R2, ret+32(FP)
	RET

// What happens to the bits of x that are set in y. V8 holds zeros.
#define KEEP(y, x) VAND y, x, x
#define SET(y, x) VORR y, x, x
#define FLIP(y, x) VEOR y, x, x
#define CLEAR(y, x) VBIT y, V8.B16, x

#define APPLY(OP, strides) \
strides:                                            \
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16] \
	VLD1.P 64(R3), [V4.B16, V5.B16, V6.B16, V7.B16] \
	OP(V4.B16, V0.B16)                              \
	OP(V5.B16, V1.B16)                              \
	OP(V6.B16, V2.B16)                              \
	OP(V7.B16, V3.B16)                              \
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0) \
	SUB    $const_stride, R1                        \
	CBNZ   R1, strides                              \
	RET

// func applyNEON(op Op, dst, x, y []byte)
TEXT ·applyNEON(SB), NOSPLIT, $0-80
	MOVBU op+0(FP), R4
	MOVD  dst_base+8(FP), R0
	MOVD  dst_len+16(FP), R1
	MOVD  x_base+32(FP), R2
	MOVD  y_base+56(FP), R3
	CMP   $const_And, R4
	BEQ   and
	CMP   $const_Or, R4
	BEQ   or
	CMP   $const_Xor, R4
	BEQ   xor
	VEOR  V8.B16, V8.B16, V8.B16
	APPLY(CLEAR, diff)
	APPLY(KEEP, and)
	APPLY(SET, or)
	APPLY(FLIP, xor)
