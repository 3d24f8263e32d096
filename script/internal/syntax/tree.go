// Package syntax parses Lua 5.1 into a tree, with names resolved and constant
// operations done. Its messages are those of the Lua in Redis.
//
// # Invariants
//
//  1. A tree is at most maxLevels deep, so that a walk of it may recurse.
//  2. Every use of a local variable points to the one Local that declares it.
//  3. Parsing takes time and memory in proportion to the source.
package syntax

// An Expr is one of the types from Nil to Logical. Where one has a Line, it is
// the line to blame if the operation fails.
type Expr interface{ isExpr() }

type expr struct{}

func (expr) isExpr() {}

// The expressions.
type (
	// Nil is nil.
	Nil struct{ expr }
	// Bool is true or false.
	Bool struct {
		expr
		Value bool
	}
	// Number is a numeral, or the result of arithmetic on numerals.
	Number struct {
		expr
		Value float64
	}
	// String is a literal, or the name of a field.
	String struct {
		expr
		Value string
	}
	// Varargs is "...".
	Varargs struct{ expr }
	// Local is a local variable or a parameter.
	Local struct {
		expr
		Name     string
		Captured bool // by an inner function
		used     bool
		owner    *Function
		shadows  *Local
	}
	// Global is a name that no local variable has.
	Global struct {
		expr
		Name string
		Line int
	}
	// Index is Object[Key].
	Index struct {
		expr
		Object, Key Expr
		Line        int
	}
	// Call is Callee(Args), or Callee:Method(Args).
	Call struct {
		expr
		Callee Expr
		Method string
		Args   []Expr
		Line   int
	}
	// Paren is the first value of X, and cannot be assigned to.
	Paren struct {
		expr
		X Expr
	}
	// Function is a function's definition, or a whole chunk.
	Function struct {
		expr
		Params   []*Local
		IsVararg bool
		Arg      *Local // the variable "arg" of Lua 5.0, if the body names it
		UsesDots bool   // which leaves Arg nil
		Body     Block
		line     int
		locals   int // in scope
		loops    int // around the statement being parsed
	}
	// Table is a constructor.
	Table struct {
		expr
		Fields []Field
	}
	// Unary is Neg, Not or Len of X.
	Unary struct {
		expr
		Op   Op
		X    Expr
		Line int
	}
	// Binary is arithmetic, a comparison or a concatenation.
	Binary struct {
		expr
		Op   Op
		X, Y Expr
		Line int
	}
	// Logical is And or Or.
	Logical struct {
		expr
		Op   Op
		X, Y Expr
	}
)

// A Field of a constructor has no Key if it is an element of the list.
type Field struct {
	Key, Value Expr
	Line       int
}

// A Stmt is a *Call, a Block, or one of the types from Declare to Break.
type Stmt interface{ isStmt() }

type stmt struct{}

func (stmt) isStmt()  {}
func (*Call) isStmt() {}
func (Block) isStmt() {}

// A Block is statements that share a scope.
type Block []Stmt

// The statements.
type (
	// Declare is "local Vars = Values".
	Declare struct {
		stmt
		Vars      []*Local
		Values    []Expr
		Recursive bool // as in "local function": the value sees the variable
	}
	// Assign is "Targets = Values".
	Assign struct {
		stmt
		Targets, Values []Expr
		Line            int
	}
	// If runs the first of Bodies whose condition holds, or Else.
	If struct {
		stmt
		Conditions []Expr
		Bodies     []Block
		Else       Block
	}
	// While is "while Condition do Body end".
	While struct {
		stmt
		Condition Expr
		Body      Block
		Line      int
	}
	// Repeat is "repeat Body until Condition".
	Repeat struct {
		stmt
		Body      Block
		Condition Expr
		Line      int
	}
	// For is "for Var = Start, Limit, Step do Body end".
	For struct {
		stmt
		Var                *Local
		Start, Limit, Step Expr
		Body               Block
		Line               int
	}
	// ForIn is "for Vars in Values do Body end".
	ForIn struct {
		stmt
		Vars   []*Local
		Values []Expr
		Body   Block
		Line   int
	}
	// Return is "return Values".
	Return struct {
		stmt
		Values []Expr
	}
	// Break leaves the innermost loop.
	Break struct{ stmt }
)
