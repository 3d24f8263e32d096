package syntax

import "fmt"

const (
	maxLevels = 1000
	maxLocals = 200 // in scope in one function
)

type parser struct {
	scanner
	function *Function
	visible  map[string]*Local
	scope    []*Local // in the order of their declaration
	level    int      // of the node being parsed
	deepest  int      // level of anything in that node so far
}

// Parse returns a chunk as a function that takes any arguments, or an *Error.
func Parse(source string) (chunk *Function, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	p := parser{scanner: scanner{rest: source, line: 1}, function: &Function{IsVararg: true}, visible: map[string]*Local{}}
	p.next()
	p.function.Body = p.block()
	p.expect(endToken)
	return p.function, nil
}

func (p *parser) accept(kind string) bool {
	found := p.kind == kind
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.fail("'" + kind + "' expected")
	}
}

// expectClosing expects the token that closes one on an earlier line.
func (p *parser) expectClosing(kind, opening string, line int) {
	if p.kind != kind && p.line != line {
		p.fail(fmt.Sprintf("'%s' expected (to close '%s' at line %d)", kind, opening, line))
	}
	p.expect(kind)
}

func (p *parser) name() string {
	name := p.text
	p.expect(nameToken)
	return name
}

// descend starts a node. It returns the argument for ascend, which ends it.
func (p *parser) descend() (outer int) {
	outer, p.deepest = p.deepest, p.level
	p.level++
	p.deepen()
	return outer
}

func (p *parser) ascend(outer int) {
	p.level--
	p.deepest = max(p.deepest, outer)
}

// deepen counts a new parent over the node so far, as the second + of a+b+c is.
func (p *parser) deepen() {
	if p.deepest++; p.deepest > maxLevels {
		p.failNear("chunk has too many syntax levels", "")
	}
}

// declare brings variables into scope.
func (p *parser) declare(vars ...*Local) {
	f := p.function
	for _, v := range vars {
		v.owner, v.shadows = f, p.visible[v.Name]
		p.visible[v.Name], p.scope = v, append(p.scope, v)
	}
	if f.locals += len(vars); f.locals > maxLocals {
		who := "main function"
		if f.line > 0 {
			who = fmt.Sprint("function at line ", f.line)
		}
		p.failNear(fmt.Sprintf("%s has more than %d local variables", who, maxLocals), "")
	}
}

// forget ends the scope of all but the first n variables.
func (p *parser) forget(n int) {
	for len(p.scope) > n {
		v := p.scope[len(p.scope)-1]
		p.visible[v.Name], p.scope = v.shadows, p.scope[:len(p.scope)-1]
		v.owner.locals--
	}
}

func (p *parser) variable() Expr {
	name := p.name()
	v := p.visible[name]
	if v == nil {
		return &Global{Name: name, Line: p.lastLine}
	}
	v.used, v.Captured = true, v.Captured || v.owner != p.function
	return v
}

func (p *parser) atBlockEnd() bool {
	switch p.kind {
	case "end", "else", "elseif", "until", endToken:
		return true
	}
	return false
}

// statements leaves their variables in scope.
func (p *parser) statements() (block Block) {
	outer := p.descend()
	for last := false; !last && !p.atBlockEnd(); p.accept(";") {
		last = p.kind == "return" || p.kind == "break"
		block = append(block, p.statement())
	}
	p.ascend(outer)
	return block
}

// block parses statements in a new scope that starts with some variables.
func (p *parser) block(vars ...*Local) Block {
	n := len(p.scope)
	p.declare(vars...)
	block := p.statements()
	p.forget(n)
	return block
}

func (p *parser) statement() Stmt {
	line := p.line
	switch {
	case p.accept("if"):
		return p.ifStatement(line)
	case p.accept("while"):
		s := &While{Condition: p.expr(), Line: line}
		p.expect("do")
		s.Body = p.loopBody("while", line)
		return s
	case p.accept("do"):
		block := p.block()
		p.expectClosing("end", "do", line)
		return block
	case p.accept("for"):
		return p.forStatement(line)
	case p.accept("repeat"):
		return p.repeatStatement(line)
	case p.accept("function"):
		return p.functionStatement(line)
	case p.accept("local"):
		return p.localStatement()
	case p.accept("return"):
		if p.atBlockEnd() || p.kind == ";" {
			return &Return{}
		}
		return &Return{Values: p.exprs()}
	case p.accept("break"):
		if p.function.loops == 0 {
			p.fail("no loop to break")
		}
		return &Break{}
	}
	return p.callOrAssignment()
}

func (p *parser) ifStatement(line int) Stmt {
	s := &If{}
	for more := true; more; more = p.accept("elseif") {
		s.Conditions = append(s.Conditions, p.expr())
		p.expect("then")
		s.Bodies = append(s.Bodies, p.block())
	}
	if p.accept("else") {
		s.Else = p.block()
	}
	p.expectClosing("end", "if", line)
	return s
}

func (p *parser) loopBody(keyword string, line int, vars ...*Local) Block {
	p.function.loops++
	body := p.block(vars...)
	p.function.loops--
	p.expectClosing("end", keyword, line)
	return body
}

func (p *parser) repeatStatement(line int) Stmt {
	n := len(p.scope)
	p.function.loops++
	s := &Repeat{Body: p.statements(), Line: line}
	p.function.loops--
	p.expectClosing("until", "repeat", line)
	s.Condition = tested(p.expr())
	p.forget(n)
	return s
}

func (p *parser) forStatement(line int) Stmt {
	vars := p.newVars()
	if len(vars) == 1 && p.accept("=") {
		s := &For{Var: vars[0], Start: p.expr(), Step: &Number{Value: 1}}
		p.expect(",")
		if s.Limit = p.expr(); p.accept(",") {
			s.Step = p.expr()
		}
		p.expect("do")
		s.Line = p.lastLine
		s.Body = p.loopBody("for", line, vars...)
		return s
	}
	if len(vars) == 1 && p.kind != "in" {
		p.fail("'=' or 'in' expected")
	}
	p.expect("in")
	s := &ForIn{Vars: vars, Line: p.line}
	s.Values = p.exprs()
	p.expect("do")
	s.Body = p.loopBody("for", line, vars...)
	return s
}

func (p *parser) newVars() (vars []*Local) {
	for more := true; more; more = p.accept(",") {
		vars = append(vars, &Local{Name: p.name()})
	}
	return vars
}

func (p *parser) functionStatement(line int) Stmt {
	outer := p.descend()
	target, isMethod := p.variable(), false
	for !isMethod && (p.kind == "." || p.kind == ":") {
		isMethod = p.kind == ":"
		p.next()
		p.deepen()
		target = p.field(target)
	}
	p.ascend(outer)
	return &Assign{Targets: []Expr{target}, Values: []Expr{p.functionBody(line, isMethod)}, Line: line}
}

func (p *parser) localStatement() Stmt {
	if p.accept("function") {
		v := &Local{Name: p.name()}
		p.declare(v)
		return &Declare{Vars: []*Local{v}, Values: []Expr{p.functionBody(p.line, false)}, Recursive: true}
	}
	s := &Declare{Vars: p.newVars()}
	if p.accept("=") {
		s.Values = p.exprs()
	}
	p.declare(s.Vars...)
	return s
}

func (p *parser) callOrAssignment() Stmt {
	target := p.suffixed()
	if call, ok := target.(*Call); ok {
		return call
	}
	s := &Assign{}
	for {
		switch target.(type) {
		case *Local, *Global, *Index:
			s.Targets = append(s.Targets, target)
		default:
			p.fail("syntax error")
		}
		if !p.accept(",") {
			break
		}
		target = p.suffixed()
	}
	p.expect("=")
	s.Values = p.exprs()
	s.Line = p.lastLine
	return s
}
