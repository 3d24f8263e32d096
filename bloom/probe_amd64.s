//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA ones<>+0(SB)/8, $1
GLOBL ones<>(SB), RODATA|NOPTR, $8

// Registers that all kernels share:
//
//	R8  the words       R11  63 in every byte    AX  the hash
//	R9  their number    R12  the constant golden BX  the picks
//	R10 the rounds      Y7   1 in every lane     DX  the block's first word
//	R13 rounds left
#define FIELDS(filter) \
	MOVQ    Filter_words(filter), R8; \
	MOVQ    (Filter_words+8)(filter), R9; \
	MOVBLZX (Filter_layout+layout_rounds)(filter), R10

#define CONSTANTS \
	MOVQ         $0x3f3f3f3f3f3f3f3f, R11; \
	MOVQ         $const_golden, R12; \
	VPBROADCASTQ ones<>(SB), Y7

#define SETUP(filter) \
	FIELDS(filter); \
	CONSTANTS

#define STIR(from, to) \
	MOVQ  from, to; \
	SHRQ  $32, to; \
	XORQ  from, to; \
	IMULQ R12, to

#define LOCATE \
	STIR(AX, BX); \
	MULQ R9; \
	ANDQ $-8, DX

// MISSING leaves the picked bits in Y0 and Y1, and those not yet set in Y2.
#define MISSING \
	MOVQ      BX, AX; \
	ANDQ      R11, AX; \
	VMOVQ     AX, X0; \
	VPSRLQ    $32, X0, X1; \
	VPMOVZXBQ X0, Y0; \
	VPMOVZXBQ X1, Y1; \
	VPSLLVQ   Y0, Y7, Y0; \
	VPSLLVQ   Y1, Y7, Y1; \
	VMOVDQU   (R8)(DX*8), Y4; \
	VMOVDQU   32(R8)(DX*8), Y5; \
	VPANDN    Y0, Y4, Y2; \
	VPANDN    Y1, Y5, Y3; \
	VPOR      Y3, Y2, Y2

// NEXT goes on to done after the last round, and else back to round.
#define NEXT(round, done) \
	DECL R13; \
	JZ   done; \
	STIR(BX, AX); \
	JMP  round

// ADD sets the bits of the hash in AX, and clears ZF if any was missing.
#define ADD \
	MOVL  R10, R13; \
	VPXOR X6, X6, X6; \
round: \
	LOCATE; \
	MISSING; \
	VPOR    Y2, Y6, Y6; \
	VPOR    Y0, Y4, Y4; \
	VPOR    Y1, Y5, Y5; \
	VMOVDQU Y4, (R8)(DX*8); \
	VMOVDQU Y5, 32(R8)(DX*8); \
	NEXT(round, done); \
done: \
	VPTEST Y6, Y6

// CONTAINS clears ZF if any bit of the hash in AX is missing. With one round
// it takes no branch that waits for memory.
#define CONTAINS \
	MOVL R10, R13; \
round: \
	LOCATE; \
	MISSING; \
	DECL   R13; \
	JZ     done; \
	STIR(BX, AX); \
	VPTEST Y2, Y2; \
	JZ     round; \
done: \
	VPTEST Y2, Y2

// PREFETCH asks for every block of the R14 hashes at SI.
#define PREFETCH \
	XORL CX, CX; \
key: \
	MOVQ (SI)(CX*8), AX; \
	MOVL R10, R13; \
fetch: \
	LOCATE; \
	PREFETCHT0 (R8)(DX*8); \
	NEXT(fetch, fetched); \
fetched: \
	INCQ CX; \
	CMPQ CX, R14; \
	JLT  key

// EACH runs probe on each of the R14 hashes at SI, with the answers going to DI.
#define EACH(probe, set) \
	PREFETCH; \
	XORL CX, CX; \
each: \
	MOVQ (SI)(CX*8), AX; \
	probe; \
	set  (DI)(CX*1); \
	INCQ CX; \
	CMPQ CX, R14; \
	JLT  each

// func addAVX2(f *Filter, h uint64) bool
TEXT ·addAVX2(SB), NOSPLIT, $0-17
	MOVQ  f+0(FP), CX
	MOVQ  h+8(FP), AX
	SETUP(CX)
	ADD
	SETNE ret+16(FP)
	VZEROUPPER
	RET

// func containsAVX2(f *Filter, h uint64) bool
TEXT ·containsAVX2(SB), NOSPLIT, $0-17
	MOVQ  f+0(FP), CX
	MOVQ  h+8(FP), AX
	SETUP(CX)
	CONTAINS
	SETEQ ret+16(FP)
	VZEROUPPER
	RET

// func anyContainsAVX2(layers []layer, h uint64) bool
TEXT ·anyContainsAVX2(SB), NOSPLIT, $0-33
	MOVQ layers_base+0(FP), CX
	MOVQ layers_len+8(FP), SI
	XORL DI, DI
	CONSTANTS

next:
	MOVQ  h+24(FP), AX
	FIELDS(CX) // a layer starts with its Filter
	CONTAINS
	SETEQ AX
	ORL   AX, DI
	ADDQ  $layer__size, CX
	DECQ  SI
	JNZ   next
	MOVB  DI, ret+32(FP)
	VZEROUPPER
	RET

// func addAllAVX2(f *Filter, hashes []uint64, answers *bool)
TEXT ·addAllAVX2(SB), NOSPLIT, $0-40
	MOVQ f+0(FP), CX
	MOVQ hashes_base+8(FP), SI
	MOVQ hashes_len+16(FP), R14
	MOVQ answers+32(FP), DI
	SETUP(CX)
	EACH(ADD, SETNE)
	VZEROUPPER
	RET

// func containsAllAVX2(f *Filter, hashes []uint64, answers *bool)
TEXT ·containsAllAVX2(SB), NOSPLIT, $0-40
	MOVQ f+0(FP), CX
	MOVQ hashes_base+8(FP), SI
	MOVQ hashes_len+16(FP), R14
	MOVQ answers+32(FP), DI
	SETUP(CX)
	EACH(CONTAINS, SETEQ)
	VZEROUPPER
	RET
