//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// This is FromScore and ruler.to for four scores, with the same operations in
// the same order. DX is the numbers, Y14 marks the lanes that need more than
// the short series, and Y15 is scratch.

#define WITH(OP, number, in, out) \
	VBROADCASTSD number, Y15 \
	OP           Y15, in, out

// SQUEEZE is one step of squeeze, on Y0 and Y1.
#define SQUEEZE(shift, i) \
	VPBROADCASTQ (numbers_masks+8*i)(DX), Y15 \
	VPSRLQ       $shift, Y0, Y2               \
	VPSRLQ       $shift, Y1, Y3               \
	VPOR         Y2, Y0, Y0                   \
	VPOR         Y3, Y1, Y1                   \
	VPAND        Y15, Y0, Y0                  \
	VPAND        Y15, Y1, Y1

// CENTRE turns steps into the radians of their middle.
#define CENTRE(size, limit, v) \
	VPOR   Y13, v, v                         \
	VSUBPD Y13, v, v                         \
	WITH(VADDPD, numbers_one(DX), v, Y2)     \
	WITH(VMULPD, size(DX), v, v)             \
	VMULPD Y15, Y2, Y2                       \
	WITH(VSUBPD, limit(DX), v, v)            \
	VSUBPD Y15, Y2, Y2                       \
	VADDPD Y2, v, v                          \
	VMULPD Y12, v, v                         \
	WITH(VMULPD, numbers_radian(DX), v, v)

// PAIR is line for terms i and i+1.
#define PAIR(terms, i, x, out) \
	WITH(VMULPD, (8*i+8)(terms), x, out) \
	WITH(VADDPD, (8*i)(terms), out, out)

// LINE leaves a + b*x in b.
#define LINE(a, b, x) \
	VMULPD x, b, b \
	VADDPD a, b, b

// SERIES leaves the sine or arcsine of x in out.
#define SERIES(terms, x, out) \
	VMULPD x, x, Y2                 \
	VCMPPD $5, Y11, Y2, Y3          \
	VORPD  Y3, Y14, Y14             \
	PAIR(terms, 1, Y2, out)         \
	VMULPD Y2, out, out             \
	WITH(VADDPD, (terms), out, out) \
	VMULPD x, Y2, Y2                \
	LINE(x, out, Y2)

// func measureAVX2(r *ruler, scores []float64, n *numbers)
TEXT ·measureAVX2(SB), NOSPLIT, $0-40
	MOVQ         r+0(FP), AX
	MOVQ         scores_base+8(FP), SI
	MOVQ         scores_len+16(FP), CX
	MOVQ         n+32(FP), DX
	LEAQ         ·sinTerms(SB), R8
	LEAQ         ·asinTerms(SB), R9
	VBROADCASTSD numbers_scores(DX), Y13
	VBROADCASTSD numbers_half(DX), Y12
	VBROADCASTSD numbers_smallSquared(DX), Y11
	VXORPD       Y10, Y10, Y10

loop:
	VROUNDPD $9, (SI), Y1      // down
	VCMPPD   $5, Y13, Y1, Y14  // not less
	VCMPPD   $1, Y10, Y1, Y2   // less
	VORPD    Y2, Y14, Y14
	VADDPD   Y13, Y1, Y1
	VPSRLQ   $1, Y1, Y0
	WITH(VPAND, numbers_masks(DX), Y0, Y0)
	VPAND    Y15, Y1, Y1
	SQUEEZE(1, 1)
	SQUEEZE(2, 2)
	SQUEEZE(4, 3)
	SQUEEZE(8, 4)
	SQUEEZE(16, 5)
	CENTRE(numbers_sizeX, numbers_limitX, Y0)
	CENTRE(numbers_sizeY, numbers_limitY, Y1)

	// Y8 is v and Y9 is u.
	WITH(VSUBPD, ruler_x(AX), Y0, Y0)
	VMULPD Y12, Y0, Y0
	SERIES(R8, Y0, Y8)
	VCMPPD $0, Y10, Y8, Y2 // equal
	VORPD  Y2, Y14, Y14
	WITH(VSUBPD, ruler_y(AX), Y1, Y0)
	VMULPD Y12, Y0, Y0
	SERIES(R8, Y0, Y9)

	// The cosine: Y0 to Y3 are t, t2, t4 and t8.
	VPSLLQ       $1, Y1, Y1
	VPSRLQ       $1, Y1, Y1
	VBROADCASTSD numbers_halfPi(DX), Y0
	VSUBPD       Y1, Y0, Y0
	WITH(VADDPD, numbers_halfPiRest(DX), Y0, Y0)
	VMULPD       Y0, Y0, Y1
	VMULPD       Y1, Y1, Y2
	VMULPD       Y2, Y2, Y3
	PAIR(R8, 0, Y1, Y4)
	PAIR(R8, 2, Y1, Y5)
	LINE(Y4, Y5, Y2)
	PAIR(R8, 4, Y1, Y4)
	PAIR(R8, 6, Y1, Y6)
	LINE(Y4, Y6, Y2)
	PAIR(R8, 8, Y1, Y7)
	LINE(Y6, Y7, Y3)
	LINE(Y5, Y7, Y3)
	VMULPD       Y0, Y1, Y1
	LINE(Y0, Y7, Y1)

	WITH(VMULPD, ruler_cosine(AX), Y7, Y7)
	VMULPD  Y8, Y7, Y7
	VMULPD  Y8, Y7, Y7
	LINE(Y7, Y9, Y9)
	VSQRTPD Y9, Y0
	SERIES(R9, Y0, Y1)
	WITH(VMULPD, numbers_diameter(DX), Y1, Y1)
	VORPD   Y14, Y1, Y1 // all ones is a NaN
	VMOVUPD Y1, (SI)
	ADDQ    $32, SI
	SUBQ    $4, CX
	JNZ     loop
	VZEROUPPER
	RET
