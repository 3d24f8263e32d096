package syntax

import (
	"math"

	"github.com/inred-go/inred/script/internal/cmath"
)

// An Op is an operator.
type Op uint8

// The operators. Those up to Neg are arithmetic, and those from Eq to Ge compare.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Mod
	Pow
	Neg
	Not
	Len
	Concat
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	And
	Or
)

const unaryPrecedence = 7

var unaryOps = map[string]Op{"-": Neg, "not": Not, "#": Len}

var binaryOps = map[string]struct {
	op         Op
	precedence int
}{
	"or": {Or, 1}, "and": {And, 2},
	"==": {Eq, 3}, "~=": {Ne, 3}, "<": {Lt, 3}, "<=": {Le, 3}, ">": {Gt, 3}, ">=": {Ge, 3},
	"..": {Concat, 4}, "+": {Add, 5}, "-": {Sub, 5}, "*": {Mul, 6}, "/": {Div, 6}, "%": {Mod, 6}, "^": {Pow, 8},
}

// Apply does arithmetic. Neg ignores y.
func (op Op) Apply(x, y float64) float64 {
	if math.IsNaN(x) && op < Pow {
		return x // of two NaNs C keeps the left one's sign, where Go may swap them
	}
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Mod:
		return x - float64(math.Floor(x/y)*y) // the conversion forbids a fused multiply-add
	case Pow:
		return cmath.Pow(x, y)
	}
	return -x
}

// Bare returns e without its parentheses.
func Bare(e Expr) Expr {
	if p, ok := e.(*Paren); ok {
		return p.X
	}
	return e
}

func paren(e Expr) Expr { return &Paren{X: Bare(e)} }

// Truth reports whether e counts as true, if it is a literal.
func Truth(e Expr) (truth, known bool) {
	switch e := Bare(e).(type) {
	case *Nil:
		return false, true
	case *Bool:
		return e.Value, true
	case *Number, *String:
		return true, true
	}
	return false, false
}

// tested returns e for a place where only its truth matters. A numeral at its end
// becomes true, as Lua makes no constant of it, and the first 0 or -0 that a
// function does make decides the sign of the rest.
func tested(e Expr) Expr {
	switch e := Bare(e).(type) {
	case *Number:
		return &Bool{Value: true}
	case *Logical:
		e.Y = tested(e.Y)
	}
	return e
}

func unary(op Op, x Expr, line int) Expr {
	if n, ok := Bare(x).(*Number); ok && op == Neg {
		return &Number{Value: -n.Value}
	}
	if op == Not {
		if truth, known := Truth(x); known {
			return &Bool{Value: !truth}
		}
		x = tested(x)
	}
	return &Unary{Op: op, X: x, Line: line}
}

func binary(op Op, x, y Expr, line int) Expr {
	if op == And || op == Or {
		if truth, known := Truth(x); known && truth == (op == And) {
			return paren(y)
		}
		if op == And {
			x = tested(x)
		}
		return &Logical{Op: op, X: x, Y: y}
	}
	a, _ := Bare(x).(*Number)
	b, _ := Bare(y).(*Number)
	if op < Neg && a != nil && b != nil && (op != Div || b.Value != 0) {
		if result := op.Apply(a.Value, b.Value); !math.IsNaN(result) {
			return &Number{Value: result}
		}
	}
	return &Binary{Op: op, X: x, Y: y, Line: line}
}
