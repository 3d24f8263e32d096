package syntax

func (p *parser) exprs() (list []Expr) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.expr())
	}
	return list
}

func (p *parser) expr() Expr { return p.operation(1) }

// operation parses operands joined by operators of at least some precedence.
func (p *parser) operation(least int) (x Expr) {
	outer := p.descend()
	if op, ok := unaryOps[p.kind]; ok {
		p.next()
		x = p.operation(unaryPrecedence)
		x = unary(op, x, p.lastLine)
	} else {
		x = p.operand()
	}
	for b := binaryOps[p.kind]; b.precedence >= least; b = binaryOps[p.kind] {
		p.next()
		p.deepen()
		if b.op != Concat && b.op != Pow { // these two group from the right
			b.precedence++
		}
		y := p.operation(b.precedence)
		x = binary(b.op, x, y, p.lastLine)
	}
	p.ascend(outer)
	return x
}

func (p *parser) operand() (x Expr) {
	switch p.kind {
	case "nil":
		x = &Nil{}
	case "true", "false":
		x = &Bool{Value: p.kind == "true"}
	case numberToken:
		x = &Number{Value: p.number}
	case stringToken:
		x = &String{Value: p.value}
	case "...":
		if !p.function.IsVararg {
			p.fail("cannot use '...' outside a vararg function")
		}
		x, p.function.UsesDots = &Varargs{}, true
	case "{":
		return p.table()
	case "function":
		p.next()
		return p.functionBody(p.line, false)
	default:
		return p.suffixed()
	}
	p.next()
	return x
}

// suffixed parses a name or parentheses, and the indexes and calls after it.
func (p *parser) suffixed() (x Expr) {
	switch line := p.line; {
	case p.kind == nameToken:
		x = p.variable()
	case p.accept("("):
		x = paren(p.expr())
		p.expectClosing(")", "(", line)
	default:
		p.fail("unexpected symbol")
	}
	outer := p.descend()
	for ; ; p.deepen() {
		switch {
		case p.accept("."):
			x = p.field(x)
		case p.accept("["):
			key := p.expr()
			p.expect("]")
			x = &Index{Object: x, Key: key, Line: p.lastLine}
		case p.accept(":"):
			x = p.call(x, p.name())
		case p.kind == "(" || p.kind == "{" || p.kind == stringToken:
			x = p.call(x, "")
		default:
			p.ascend(outer)
			return x
		}
	}
}

func (p *parser) field(object Expr) Expr {
	key := &String{Value: p.name()}
	return &Index{Object: object, Key: key, Line: p.lastLine}
}

func (p *parser) call(callee Expr, method string) Expr {
	c := &Call{Callee: callee, Method: method, Line: p.line}
	switch p.kind {
	case "{", stringToken:
		c.Args = []Expr{p.operand()}
	case "(":
		if p.line != p.lastLine {
			p.fail("ambiguous syntax (function call x new statement)")
		}
		if p.next(); p.kind != ")" {
			c.Args = p.exprs()
		}
		p.expectClosing(")", "(", c.Line)
	default:
		p.fail("function arguments expected")
	}
	return c
}

func (p *parser) table() Expr {
	t, line := &Table{}, p.line
	p.next()
	for more := true; more && p.kind != "}"; more = p.accept(",") || p.accept(";") {
		var f Field
		switch {
		case p.accept("["):
			f.Key = p.expr()
			p.expect("]")
			p.expect("=")
		case p.kind == nameToken && p.peek() == "=":
			f.Key = &String{Value: p.name()}
			p.next()
		}
		f.Value = p.expr()
		f.Line = p.lastLine
		t.Fields = append(t.Fields, f)
	}
	p.expectClosing("}", "{", line)
	return t
}

func (p *parser) peek() string {
	ahead := p.scanner
	ahead.next()
	return ahead.kind
}

func (p *parser) functionBody(line int, isMethod bool) *Function {
	f, outer := &Function{line: line}, p.function
	if isMethod {
		f.Params = []*Local{{Name: "self"}}
	}
	p.expect("(")
	for more := p.kind != ")"; more; more = !f.IsVararg && p.accept(",") {
		switch {
		case p.kind == nameToken:
			f.Params = append(f.Params, &Local{Name: p.name()})
		case p.accept("..."):
			f.IsVararg = true
		default:
			p.fail("<name> or '...' expected")
		}
	}
	p.expect(")")
	vars, arg := f.Params, &Local{Name: "arg"}
	if f.IsVararg {
		vars = append(vars, arg)
	}
	p.function = f
	f.Body = p.block(vars...)
	p.function = outer
	if arg.used {
		f.Arg = arg
	}
	p.expectClosing("end", "function", line)
	return f
}
