package sandbox

import (
	"fmt"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// A rewriter changes a syntax tree as the package comment describes. It also
// steers around the forms that gopher-lua compiles wrongly.
type rewriter struct {
	env      *Env
	isScript bool
	linked   map[lua.LValue]*lua.LFunction

	locals    map[string][]localKind // by name, the innermost last
	declared  []string               // in order, for leaving a block
	functions int                    // open at this point
	constants map[string]struct{}    // of the innermost
	varargs   bool                   // the chunk itself uses "..."
	depth     int
	effort    int
}

type localKind uint8

const (
	global localKind = iota
	variable
	parameter
	injected // KEYS or ARGV, which stands in for a global
)

func at[N ast.PositionHolder](line int, node N) N {
	node.SetLine(line)
	node.SetLastLine(line)
	return node
}

func (r *rewriter) declare(kind localKind, names ...string) {
	for _, name := range names {
		r.locals[name] = append(r.locals[name], kind)
	}
	r.declared = append(r.declared, names...)
}

func (r *rewriter) kindOf(name string) localKind {
	if kinds := r.locals[name]; len(kinds) > 0 {
		return kinds[len(kinds)-1]
	}
	return global
}

// forget ends the scope of all but the first n locals.
func (r *rewriter) forget(n int) {
	for _, name := range r.declared[n:] {
		r.locals[name] = r.locals[name][:len(r.locals[name])-1]
	}
	r.declared = r.declared[:n]
}

// descend bounds the recursion here and in the compiler. Undo it with r.depth--.
func (r *rewriter) descend(line int) {
	if r.depth++; r.depth > maxNesting {
		panic(syntaxError{line, "chunk has too many syntax levels"})
	}
}

func (r *rewriter) chunk(body []ast.Stmt) *ast.FunctionExpr {
	fn := at(1, &ast.FunctionExpr{ParList: &ast.ParList{}})
	r.locals, r.constants, r.functions = map[string][]localKind{}, map[string]struct{}{}, 1
	if r.isScript {
		fn.ParList.Names = []string{"KEYS", "ARGV"}
		r.declare(injected, fn.ParList.Names...)
	}
	fn.Stmts = r.block(body)
	fn.ParList.HasVargs = r.varargs
	return fn
}

// block rewrites statements in a scope that starts with some variables.
func (r *rewriter) block(stmts []ast.Stmt, variables ...string) []ast.Stmt {
	defer r.forget(len(r.declared))
	r.declare(variable, variables...)
	return r.statements(stmts)
}

func (r *rewriter) statements(stmts []ast.Stmt) []ast.Stmt {
	for i, stmt := range stmts {
		r.descend(stmt.Line())
		stmts[i] = r.statement(stmt)
		r.depth--
	}
	return stmts
}

func (r *rewriter) statement(stmt ast.Stmt) ast.Stmt {
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		return r.assignment(s.Line(), s.Lhs, s.Rhs)
	case *ast.FuncDefStmt:
		target := s.Name.Func
		if target == nil {
			target = at(s.Line(), &ast.AttrGetExpr{Object: s.Name.Receiver, Key: &ast.StringExpr{Value: s.Name.Method}})
			s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
		}
		return r.assignment(s.Line(), []ast.Expr{target}, []ast.Expr{s.Func})
	case *ast.LocalAssignStmt:
		r.local(s)
	case *ast.FuncCallStmt:
		s.Expr = r.invocation(s.Expr.(*ast.FuncCallExpr), r.env.unused)
	case *ast.ReturnStmt:
		if call, ok := only(s.Exprs).(*ast.FuncCallExpr); ok && r.isScript && r.functions == 1 {
			s.Exprs[0] = r.invocation(call, r.env.returned)
		} else {
			r.expressions(s.Exprs)
		}
	case *ast.DoBlockStmt:
		r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition = r.expression(s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *ast.WhileStmt:
		s.Condition = r.expression(s.Condition)
		r.block(s.Stmts)
	case *ast.RepeatStmt:
		defer r.forget(len(r.declared)) // the condition sees the body's locals
		r.statements(s.Stmts)
		s.Condition = r.expression(s.Condition)
	case *ast.NumberForStmt:
		s.Init, s.Limit, s.Step = r.bound(s.Init, "initial value"), r.bound(s.Limit, "limit"), r.bound(s.Step, "step")
		r.block(s.Stmts, s.Name)
	case *ast.GenericForStmt:
		r.expressions(s.Exprs)
		r.block(s.Stmts, s.Names...)
	case *ast.GotoStmt, *ast.LabelStmt:
		panic(syntaxError{s.Line(), "unexpected symbol near 'goto'"}) // it came with Lua 5.2
	}
	return stmt
}

func only(exprs []ast.Expr) ast.Expr {
	if len(exprs) != 1 {
		return nil
	}
	return exprs[0]
}

func (r *rewriter) local(s *ast.LocalAssignStmt) {
	if s.LastLine() != 0 { // the parser sets it only for "local function"
		r.declare(variable, s.Names...)
		r.expressions(s.Exprs)
		return
	}
	if _, ok := only(s.Exprs).(*ast.FunctionExpr); ok { // keep it from seeing its own name
		s.Exprs = append(s.Exprs, at(s.Line(), &ast.NilExpr{}))
	}
	r.expressions(s.Exprs)
	r.declare(variable, s.Names...)
}

func (r *rewriter) bound(e ast.Expr, name string) ast.Expr {
	switch e.(type) {
	case nil:
		return nil
	case *ast.NumberExpr:
		return r.expression(e)
	}
	return r.operator(e.Line(), boundOp, r.expression(e), r.text(e.Line(), name))
}

// assignment evaluates tables and keys, then values, then stores from the right.
func (r *rewriter) assignment(line int, targets, values []ast.Expr) ast.Stmt {
	r.expressions(values)
	if len(targets) == 1 && len(values) == 1 {
		if table, key := r.field(targets[0]); table != nil {
			return at(line, &ast.FuncCallStmt{Expr: r.operator(line, assignOp, table, key, values[0])})
		}
		// A call that is assigned straight to a parameter overwrites other locals.
		if r.kindOf(targets[0].(*ast.IdentExpr).Value) != parameter {
			return at(line, &ast.AssignStmt{Lhs: targets, Rhs: values})
		}
	}
	places, results := at(line, &ast.LocalAssignStmt{}), at(line, &ast.LocalAssignStmt{Exprs: values})
	temporary := func(in *ast.LocalAssignStmt) ast.Expr {
		name := fmt.Sprintf("(%d)", len(places.Names)+len(results.Names))
		in.Names = append(in.Names, name)
		return at(line, &ast.IdentExpr{Value: name})
	}
	var stores []ast.Stmt
	for _, target := range targets {
		if table, key := r.field(target); table != nil {
			places.Exprs = append(places.Exprs, single(table), single(key))
			store := r.operator(line, assignOp, temporary(places), temporary(places), temporary(results))
			stores = append(stores, at(line, &ast.FuncCallStmt{Expr: store}))
		} else {
			stores = append(stores, at(line, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{temporary(results)}}))
		}
	}
	stores = append(stores, results)
	if len(places.Names) > 0 {
		stores = append(stores, places)
	}
	slices.Reverse(stores)
	return at(line, &ast.DoBlockStmt{Stmts: stores})
}

// field returns the table and key that a target names, or nil if it is a local.
func (r *rewriter) field(target ast.Expr) (table, key ast.Expr) {
	if e, ok := target.(*ast.AttrGetExpr); ok {
		return r.expression(e.Object), r.expression(e.Key)
	}
	name := target.(*ast.IdentExpr).Value
	if kind := r.kindOf(name); kind == variable || kind == parameter {
		return nil, nil
	}
	return r.operator(target.Line(), globalsOp), r.text(target.Line(), name)
}

func (r *rewriter) expressions(exprs []ast.Expr) {
	for i, e := range exprs {
		exprs[i] = r.expression(e)
	}
}

func (r *rewriter) expression(expr ast.Expr) ast.Expr {
	line := expr.Line()
	r.descend(line)
	defer func() { r.depth-- }()
	switch e := expr.(type) {
	case *ast.StringExpr:
		r.constant(line, e.Value)
	case *ast.NumberExpr:
		f, ok := ParseNumber(e.Value)
		if !ok {
			panic(syntaxError{line, "malformed number near '" + Clip(e.Value) + "'"})
		}
		return r.numeral(line, f)
	case *ast.IdentExpr:
		if r.kindOf(e.Value) == global {
			r.constant(line, e.Value)
		}
	case *ast.Comma3Expr:
		r.varargs = r.varargs || r.functions == 1
	case *ast.AttrGetExpr:
		e.Object, e.Key = r.expression(e.Object), r.expression(e.Key)
		if !isPlainKey(e.Key) {
			return r.operator(line, indexOp, e.Object, e.Key)
		}
	case *ast.TableExpr:
		return r.constructor(e)
	case *ast.FuncCallExpr:
		return r.invocation(e, nil)
	case *ast.StringConcatOpExpr:
		var parts []ast.Expr
		for ok := true; ok; e, ok = expr.(*ast.StringConcatOpExpr) {
			parts, expr = append(parts, e.Lhs), e.Rhs
		}
		parts = append(parts, expr)
		r.expressions(parts)
		return r.operator(line, concatOp, parts...)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.ArithmeticOpExpr:
		r.spend(line, r.depth+len(r.constants)) // folding revisits operands, and makes constants
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.UnaryMinusOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryLenOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.FunctionExpr:
		r.function(e)
	}
	return expr
}

// isPlainKey reports whether a key is never sparse.
func isPlainKey(key ast.Expr) bool {
	switch key := key.(type) {
	case *ast.StringExpr:
		return true
	case *ast.NumberExpr:
		return key.Value == "1"
	}
	return false
}

func (r *rewriter) function(e *ast.FunctionExpr) {
	defer r.forget(len(r.declared))
	outer := r.constants
	r.constants = map[string]struct{}{}
	r.functions++
	r.declare(parameter, e.ParList.Names...)
	if e.ParList.HasVargs {
		r.declare(variable, "arg")
	}
	r.statements(e.Stmts)
	r.functions--
	r.constants = outer
}

// invocation binds a call of a library function now, since none can change.
func (r *rewriter) invocation(e *ast.FuncCallExpr, variants map[*lua.LFunction]*lua.LFunction) ast.Expr {
	r.expressions(e.Args)
	if e.Func == nil {
		r.constant(e.Line(), e.Method)
		e.Receiver = r.expression(e.Receiver)
	} else if fn, ok := r.builtin(e.Func, 1).(*lua.LFunction); !ok {
		e.Func = r.expression(e.Func)
	} else if variant := variants[fn]; variant != nil {
		e.Func = r.reference(e.Line(), variant)
	} else {
		e.Func = r.reference(e.Line(), fn)
	}
	return e
}

// builtin returns what a global with at most so many dots names, or nil.
func (r *rewriter) builtin(expr ast.Expr, dots int) lua.LValue {
	switch e := expr.(type) {
	case *ast.IdentExpr:
		if r.kindOf(e.Value) == global {
			return r.env.globals.RawGetString(e.Value)
		}
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok && dots > 0 {
			if library, ok := r.builtin(e.Object, dots-1).(*lua.LTable); ok {
				return library.RawGetString(key.Value)
			}
		}
	}
	return nil
}

// constructor gives the elements of a long list keys, because gopher-lua
// misplaces some of them when it stores them in more than one go.
func (r *rewriter) constructor(e *ast.TableExpr) ast.Expr {
	line := e.Line()
	var listed []*ast.Field
	var sparse bool
	for _, f := range e.Fields {
		if f.Value = r.expression(f.Value); f.Key == nil {
			listed = append(listed, f)
			continue
		}
		f.Key, f.Value = r.expression(f.Key), single(f.Value)
		if _, ok := f.Key.(*ast.StringExpr); !ok {
			f.Key, sparse = r.operator(line, keyOp, f.Key), true
		}
	}
	if !sparse && len(listed) < lua.FieldsPerFlush {
		return e
	}
	var rest ast.Expr
	if last := len(e.Fields) - 1; e.Fields[last].Key == nil {
		rest, e.Fields, listed = e.Fields[last].Value, e.Fields[:last], listed[:len(listed)-1]
	}
	for i, f := range listed {
		f.Key, f.Value = r.numeral(line, float64(i+1)), single(f.Value)
	}
	finish := r.operator(line, finishOp, e, r.numeral(line, float64(len(listed))))
	if rest != nil {
		finish.Args = append(finish.Args, rest)
	}
	return finish
}

// single keeps an expression to one value.
func single(expr ast.Expr) ast.Expr {
	switch e := expr.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return expr
}

func (r *rewriter) operator(line int, fn *lua.LFunction, operands ...ast.Expr) *ast.FuncCallExpr {
	for _, e := range operands {
		single(e)
	}
	return at(line, &ast.FuncCallExpr{Func: r.reference(line, fn), Args: operands, AdjustRet: true})
}

func (r *rewriter) reference(line int, fn *lua.LFunction) ast.Expr {
	name := fmt.Sprintf("%s%p", marker, fn)
	r.linked[lua.LString(name)] = fn
	return r.text(line, name)
}

func (r *rewriter) text(line int, s string) ast.Expr {
	r.constant(line, s)
	return at(line, &ast.StringExpr{Value: s})
}

func (r *rewriter) numeral(line int, f float64) ast.Expr {
	digits := strconv.FormatFloat(f, 'g', -1, 64)
	r.constant(line, digits)
	return at(line, &ast.NumberExpr{Value: digits})
}

func (r *rewriter) constant(line int, spelling string) {
	r.constants[spelling] = struct{}{}
	r.spend(line, len(r.constants))
}

func (r *rewriter) spend(line, effort int) {
	if r.effort += effort; r.effort > maxEffort {
		panic(syntaxError{line, "constant table overflow"})
	}
}
