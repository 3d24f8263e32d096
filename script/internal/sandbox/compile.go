package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// Compiling cannot be interrupted, so its input is bounded.
const (
	maxSource  = 1 << 20
	maxNesting = 1000
	maxEffort  = 1 << 27 // constants compared, since gopher-lua finds each by search
)

// marker starts the string that stands for a Go function until it is linked.
var marker = rand.Text()

// A syntaxError is raised while rewriting.
type syntaxError struct {
	line   int
	reason string
}

// Compile returns a script for Machine.Run. The name is for messages.
func (e *Env) Compile(source, name string) (*lua.LFunction, error) {
	return e.compile(source, name, true)
}

// compile gives a script, unlike a chunk that a script loads, KEYS and ARGV as
// parameters, which are quicker than globals.
func (e *Env) compile(source, name string, isScript bool) (fn *lua.LFunction, err error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("%s:1: chunk is longer than %d bytes", name, maxSource)
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			err = fmt.Errorf("%s:%d: %s", name, cause.line, cause.reason)
		default:
			err = fmt.Errorf("%s:1: %v", name, cause)
		}
	}()
	body, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		panic(describe(err, source))
	}
	r := &rewriter{env: e, isScript: isScript, linked: map[lua.LValue]*lua.LFunction{}}
	proto, err := lua.Compile([]ast.Stmt{&ast.ReturnStmt{Exprs: []ast.Expr{r.chunk(body)}}}, name)
	if err != nil {
		panic(describe(err, source))
	}
	r.link(proto)
	return &lua.LFunction{Env: e.globals, Proto: proto.FunctionPrototypes[0]}, nil
}

func describe(err error, source string) syntaxError {
	var parsing *parse.Error
	var compiling *lua.CompileError
	switch {
	case errors.As(err, &compiling):
		return syntaxError{compiling.Line, compiling.Message}
	case !errors.As(err, &parsing):
		return syntaxError{1, err.Error()}
	}
	line, near := parsing.Pos.Line, Clip(parsing.Token)
	if line == parse.EOF {
		line, near = strings.Count(source, "\n")+1, "<eof>"
	}
	reason := parsing.Message
	if reason == "syntax error" || reason == "parse error" {
		reason = "unexpected symbol"
	}
	return syntaxError{line, reason + " near '" + near + "'"}
}

// link puts Go functions in place of the constants that stand for them.
func (r *rewriter) link(proto *lua.FunctionProto) {
	for i, constant := range proto.Constants {
		if fn := r.linked[constant]; fn != nil {
			proto.Constants[i] = fn
		}
	}
	for _, inner := range proto.FunctionPrototypes {
		r.link(inner)
	}
}
