package lua

// An instruction's operands are a, b and c. Below, R is the registers. An
// operand shown as (b) is a register, or if negative the constant ^b. A count
// of "all" stands for the values from there to the top of the stack.
type instruction struct {
	op      opcode
	want    bool // the outcome on which a test jumps
	a, b, c int32
}

const all = -1

type opcode uint8

const (
	// R[a] = (b) op (c), in the order of package syntax's operators.
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opMod
	opPow
	opNeg // here (c) is (b)
	opNot
	opLen
	opConcat // R[a] = R[b] .. ... .. R[c]

	opMove       // R[a] = (b)
	opNil        // b registers from R[a] = nil
	opInput      // R[a] = the machine's input b
	opGetUpvalue // R[a] = upvalue b
	opSetUpvalue // upvalue a = (b)
	opGet        // R[a] = (b)[(c)]
	opSet        // (a)[(b)] = (c)
	opTable      // R[a] = a table with a list of b nils, and room for c entries
	opFill       // R[a][c+1...] = the b values after R[a]
	opClosure    // R[a] = a closure of inner function b
	opClose      // the variables from R[a] on leave the stack, for the closures that use them
	opVarargs    // b registers from R[a] = ...

	opCall     // c registers from R[a] = R[a](the b values after it)
	opTailCall // the same, in place of the running function if the callee is Lua's
	opReturn   // the b values from R[a]

	// These jump to instruction a.
	opJump
	opTest      // if (b) is true, or is not
	opEqual     // if (b) == (c), or not
	opLess      // if (b) < (c), or not
	opLessEqual // if (b) <= (c), or not
	opLoop      // always, and counts c steps
	opForStart  // always, once R[b], R[b+1], R[b+2] are numbers: index, limit, step
	opFor       // if the next index is within the limit; R[b+3] = index; counts c steps
	opForIn     // if the loop at R[b], with c variables, has another round
)

// A Chunk is compiled source. It never changes, so scripts can share it.
type Chunk struct {
	name string
	main *prototype
	size int64 // roughly, of all that it keeps alive
}

// A prototype is a compiled function.
type prototype struct {
	code      []instruction
	notes     []note // one for each instruction
	constants []Value
	inner     []*prototype
	captures  []capture
	params    int
	registers int
	isVararg  bool
	chunk     *Chunk
}

// A capture says where a new closure finds an upvalue: among the registers of
// the function that makes it, or among that one's upvalues.
type capture struct {
	inRegister bool
	index      int32
}

// A note is what a message says about an instruction.
type note struct {
	line     int32
	operands [2]variable // for opConcat, see joined
	joined   []variable
}

// A variable is how the source names an operand, if it does.
type variable struct {
	kind string // local, upvalue, global, field or method
	name string
}
