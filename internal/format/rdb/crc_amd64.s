//go:build !purego

#include "textflag.h"

// LANE carries 16 bytes of state forward and adds the input that lies there.
#define LANE(state, offset) \
	MOVOU     offset(SI), X5   \
	MOVO      state, X6        \
	PCLMULQDQ $0x00, X4, state \
	PCLMULQDQ $0x11, X4, X6    \
	PXOR      X5, state        \
	PXOR      X6, state

// func fold(state *[64]byte, p []byte, keys *[2]uint64)
TEXT ·fold(SB), NOSPLIT, $0-40
	MOVQ  state+0(FP), DI
	MOVQ  p_base+8(FP), SI
	MOVQ  p_len+16(FP), CX
	MOVQ  keys+32(FP), AX
	MOVOU (AX), X4
	MOVOU 0(DI), X0
	MOVOU 16(DI), X1
	MOVOU 32(DI), X2
	MOVOU 48(DI), X3

loop:
	LANE(X0, 0)
	LANE(X1, 16)
	LANE(X2, 32)
	LANE(X3, 48)
	ADDQ $64, SI
	SUBQ $64, CX
	JNZ  loop

	MOVOU X0, 0(DI)
	MOVOU X1, 16(DI)
	MOVOU X2, 32(DI)
	MOVOU X3, 48(DI)
	RET
