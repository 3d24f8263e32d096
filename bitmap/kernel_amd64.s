//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// FIRST_BYTES sets K1 to select the first n bytes of a vector, for n up to 64.
// A masked load or store never touches the bytes it leaves out.
#define FIRST_BYTES(n) \
	MOVQ  $-1, R8   \
	BZHIQ n, R8, R8 \
	KMOVQ R8, K1

// SUM_LANES adds the four words of Y0 into AX.
#define SUM_LANES \
	VEXTRACTI128 $1, Y0, X1    \
	VPADDQ       X1, X0, X0    \
	VPSHUFD      $0x4e, X0, X1 \
	VPADDQ       X1, X0, X0    \
	VMOVQ        X0, AX

// func countAVX512(b []byte) int64
TEXT ·countAVX512(SB), NOSPLIT, $0-32
	MOVQ  b_base+0(FP), SI
	MOVQ  b_len+8(FP), CX
	VPXOR X0, X0, X0
	CMPQ  CX, $512
	JB    vectors

	// Count up to a cache line's edge first, so that no later load spans two.
	MOVQ       SI, DX
	NEGQ       DX
	ANDQ       $63, DX
	FIRST_BYTES(DX)
	VMOVDQU8.Z (SI), K1, Z1
	VPOPCNTQ   Z1, Z1
	ADDQ       DX, SI
	SUBQ       DX, CX

	PCALIGN $64
blocks:
	VPOPCNTQ (SI), Z2
	VPOPCNTQ 64(SI), Z3
	VPOPCNTQ 128(SI), Z4
	VPOPCNTQ 192(SI), Z5
	VPADDQ   Z3, Z2, Z2
	VPADDQ   Z5, Z4, Z4
	VPADDQ   Z2, Z0, Z0
	VPADDQ   Z4, Z1, Z1
	ADDQ     $256, SI
	SUBQ     $256, CX
	CMPQ     CX, $256
	JAE      blocks
	VPADDQ   Z1, Z0, Z0

vectors:
	CMPQ     CX, $64
	JBE      tail
	VPOPCNTQ (SI), Z1
	VPADDQ   Z1, Z0, Z0
	ADDQ     $64, SI
	SUBQ     $64, CX
	JMP      vectors

tail:
	TESTQ      CX, CX
	JZ         done
	FIRST_BYTES(CX)
	VMOVDQU8.Z (SI), K1, Z1
	VPOPCNTQ   Z1, Z1
	VPADDQ     Z1, Z0, Z0

done:
	VEXTRACTI64X4 $1, Z0, Y1
	VPADDQ        Y1, Y0, Y0
	SUM_LANES
	MOVQ          AX, ret+24(FP)
	VZEROUPPER
	RET

// The number of set bits in each value of a nibble.
DATA nibbleCounts<>+0(SB)/8, $0x0302020102010100
DATA nibbleCounts<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleCounts<>(SB), RODATA|NOPTR, $16

// COUNT_BYTES replaces each byte of v with its number of set bits.
#define COUNT_BYTES(v) \
	VPSRLW  $4, v, Y5   \
	VPAND   Y7, v, v    \
	VPAND   Y7, Y5, Y5  \
	VPSHUFB v, Y6, v    \
	VPSHUFB Y5, Y6, Y5  \
	VPADDB  Y5, v, v

// func countAVX2(b []byte) int64
TEXT ·countAVX2(SB), NOSPLIT, $0-32
	MOVQ           b_base+0(FP), SI
	MOVQ           b_len+8(FP), CX
	VBROADCASTI128 nibbleCounts<>(SB), Y6
	MOVL           $0x0f, AX
	VMOVD          AX, X7
	VPBROADCASTB   X7, Y7
	VPXOR          X0, X0, X0
	VPXOR          X8, X8, X8

	PCALIGN $32
blocks:
	VMOVDQU (SI), Y1
	VMOVDQU 32(SI), Y2
	VMOVDQU 64(SI), Y3
	VMOVDQU 96(SI), Y4
	COUNT_BYTES(Y1)
	COUNT_BYTES(Y2)
	COUNT_BYTES(Y3)
	COUNT_BYTES(Y4)
	VPADDB  Y2, Y1, Y1
	VPADDB  Y4, Y3, Y3
	VPADDB  Y3, Y1, Y1
	VPSADBW Y8, Y1, Y1
	VPADDQ  Y1, Y0, Y0
	ADDQ    $128, SI
	SUBQ    $128, CX
	JNZ     blocks

	SUM_LANES
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET

// The two span kernels test one vector, then aligned blocks of four, and then
// single vectors again to find the byte. The last vector may overlap the one
// before it. SI is the next byte and DI the start of the last vector.

// func spanAVX512(b []byte, fill byte) int
TEXT ·spanAVX512(SB), NOSPLIT, $0-40
	MOVQ         b_base+0(FP), SI
	MOVQ         b_len+8(FP), CX
	VPBROADCASTB fill+24(FP), Z0
	LEAQ         -64(SI)(CX*1), DI
	VPCMPB       $4, (SI), Z0, K1
	KORTESTQ     K1, K1
	JNZ          found
	ANDQ         $-64, SI
	ADDQ         $64, SI

blocks:
	LEAQ       192(SI), AX
	CMPQ       AX, DI
	JA         vectors
	VPXORQ     (SI), Z0, Z1
	VPXORQ     64(SI), Z0, Z2
	VPTERNLOGQ $0xf6, 128(SI), Z0, Z1 // Z1 |= Z0 ^ memory
	VPTERNLOGQ $0xf6, 192(SI), Z0, Z2
	VPORQ      Z2, Z1, Z1
	VPTESTMQ   Z1, Z1, K1
	KORTESTW   K1, K1
	JNZ        vectors
	ADDQ       $256, SI
	JMP        blocks

vectors:
	CMPQ     SI, DI
	CMOVQHI  DI, SI
	VPCMPB   $4, (SI), Z0, K1
	KORTESTQ K1, K1
	JNZ      found
	CMPQ     SI, DI
	LEAQ     64(SI), SI
	JNE      vectors
	JMP      done

found:
	KMOVQ K1, AX
	BSFQ  AX, AX
	ADDQ  AX, SI

done:
	SUBQ b_base+0(FP), SI
	MOVQ SI, ret+32(FP)
	VZEROUPPER
	RET

// func spanAVX2(b []byte, fill byte) int
TEXT ·spanAVX2(SB), NOSPLIT, $0-40
	MOVQ         b_base+0(FP), SI
	MOVQ         b_len+8(FP), CX
	VPBROADCASTB fill+24(FP), Y0
	LEAQ         -32(SI)(CX*1), DI
	VPCMPEQB     (SI), Y0, Y1
	VPMOVMSKB    Y1, AX
	INCL         AX
	JNZ          found
	ANDQ         $-32, SI
	ADDQ         $32, SI

blocks:
	LEAQ   96(SI), AX
	CMPQ   AX, DI
	JA     vectors
	VPXOR  (SI), Y0, Y1
	VPXOR  32(SI), Y0, Y2
	VPXOR  64(SI), Y0, Y3
	VPXOR  96(SI), Y0, Y4
	VPOR   Y2, Y1, Y1
	VPOR   Y4, Y3, Y3
	VPOR   Y3, Y1, Y1
	VPTEST Y1, Y1
	JNZ    vectors
	ADDQ   $128, SI
	JMP    blocks

vectors:
	CMPQ      SI, DI
	CMOVQHI   DI, SI
	VPCMPEQB  (SI), Y0, Y1
	VPMOVMSKB Y1, AX
	INCL      AX
	JNZ       found
	CMPQ      SI, DI
	LEAQ      32(SI), SI
	JNE       vectors
	JMP       done

found:
	BSFL AX, AX
	ADDQ AX, SI

done:
	SUBQ b_base+0(FP), SI
	MOVQ SI, ret+32(FP)
	VZEROUPPER
	RET

// In the apply kernels DI is dst, SI is x, DX is y and CX counts the bytes left.
// The and-not instructions negate the operand that is loaded from y.

#define ADVANCE(n) \
	ADDQ n, SI \
	ADDQ n, DX \
	ADDQ n, DI \
	SUBQ n, CX

#define STEP(MOV, OP, at, v) \
	MOV at(DX), v    \
	OP  at(SI), v, v \
	MOV v, at(DI)

#define MASKED_STEP(OP, n) \
	FIRST_BYTES(n)          \
	VMOVDQU8.Z (DX), K1, Z0 \
	VMOVDQU8.Z (SI), K1, Z1 \
	OP         Z1, Z0, Z0   \
	VMOVDQU8   Z0, K1, (DI)

// BX is the number of bytes to do first so that the stores are aligned. A load
// must wait for a masked store to reach the cache, so the end takes plain ones
// as far as it can.
#define APPLY512(OP, blocks, vectors, pairs, word, tail) \
	TESTQ BX, BX                 \
	JZ    blocks                 \
	MASKED_STEP(OP, BX)          \
	ADVANCE(BX)                  \
blocks:                          \
	CMPQ  CX, $256               \
	JB    vectors                \
	STEP(VMOVDQU64, OP, 0, Z0)   \
	STEP(VMOVDQU64, OP, 64, Z1)  \
	STEP(VMOVDQU64, OP, 128, Z2) \
	STEP(VMOVDQU64, OP, 192, Z3) \
	ADVANCE($256)                \
	JMP   blocks                 \
vectors:                         \
	CMPQ  CX, $64                \
	JB    pairs                  \
	STEP(VMOVDQU64, OP, 0, Z0)   \
	ADVANCE($64)                 \
	JMP   vectors                \
pairs:                           \
	CMPQ  CX, $16                \
	JB    word                   \
	STEP(VMOVDQU64, OP, 0, X0)   \
	ADVANCE($16)                 \
	JMP   pairs                  \
word:                            \
	CMPQ  CX, $8                 \
	JB    tail                   \
	VMOVQ (DX), X0               \
	VMOVQ (SI), X1               \
	OP    X1, X0, X0             \
	VMOVQ X0, (DI)               \
	ADVANCE($8)                  \
tail:                            \
	TESTQ CX, CX                 \
	JZ    done                   \
	MASKED_STEP(OP, CX)          \
	JMP   done

// func applyAVX512(op Op, dst, x, y []byte)
TEXT ·applyAVX512(SB), NOSPLIT, $0-80
	MOVBLZX op+0(FP), AX
	MOVQ    dst_base+8(FP), DI
	MOVQ    dst_len+16(FP), CX
	MOVQ    x_base+32(FP), SI
	MOVQ    y_base+56(FP), DX
	XORL    BX, BX
	CMPQ    CX, $512
	JB      choose
	SUBQ    DI, BX
	ANDQ    $63, BX

choose:
	CMPL AX, $const_And
	JE   and
	CMPL AX, $const_Or
	JE   or
	CMPL AX, $const_Xor
	JE   xor
	APPLY512(VPANDNQ, diffBlocks, diffVectors, diffPairs, diffWord, diffTail)

and:
	APPLY512(VPANDQ, andBlocks, andVectors, andPairs, andWord, andTail)

or:
	APPLY512(VPORQ, orBlocks, orVectors, orPairs, orWord, orTail)

xor:
	APPLY512(VPXORQ, xorBlocks, xorVectors, xorPairs, xorWord, xorTail)

done:
	VZEROUPPER
	RET

#define APPLY256(OP, blocks, vectors) \
blocks:                       \
	CMPQ  CX, $128            \
	JB    vectors             \
	STEP(VMOVDQU, OP, 0, Y0)  \
	STEP(VMOVDQU, OP, 32, Y1) \
	STEP(VMOVDQU, OP, 64, Y2) \
	STEP(VMOVDQU, OP, 96, Y3) \
	ADVANCE($128)             \
	JMP   blocks              \
vectors:                      \
	TESTQ CX, CX              \
	JZ    done                \
	STEP(VMOVDQU, OP, 0, Y0)  \
	ADVANCE($32)              \
	JMP   vectors

// func applyAVX2(op Op, dst, x, y []byte)
TEXT ·applyAVX2(SB), NOSPLIT, $0-80
	MOVBLZX op+0(FP), AX
	MOVQ    dst_base+8(FP), DI
	MOVQ    dst_len+16(FP), CX
	MOVQ    x_base+32(FP), SI
	MOVQ    y_base+56(FP), DX
	CMPL    AX, $const_And
	JE      and
	CMPL    AX, $const_Or
	JE      or
	CMPL    AX, $const_Xor
	JE      xor
	APPLY256(VPANDN, diff, diffVectors)
	APPLY256(VPAND, and, andVectors)
	APPLY256(VPOR, or, orVectors)
	APPLY256(VPXOR, xor, xorVectors)

done:
	VZEROUPPER
	RET
