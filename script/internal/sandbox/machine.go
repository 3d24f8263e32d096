package sandbox

import (
	"fmt"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Together these keep Go's stack far from its own limit, which is fatal.
const (
	maxThreads    = 1000
	deepThreads   = 4     // the first few in use get as many frames as Lua allows
	deepFrames    = 20000 // and the rest get shallowFrames
	shallowFrames = 200
	deepSlots     = 1 << 18
	shallowSlots  = 1 << 14
	maxResults    = 7997 // of a library function, as in Lua
)

// A Machine runs scripts, one after another.
type Machine struct {
	// Host is the owner's state, for the functions that it added.
	Host any

	meter
	env           *Env
	keys, argv    lua.LValue
	idle          []*Thread // deep ones
	threads, deep int       // in use
	running       *coroutine
	suspended     map[*coroutine]struct{}
	locals        []any
	scratch       []byte
}

// A Thread is one Lua stack.
type Thread struct {
	*lua.LState
	*Machine
	isDeep bool
}

// A Failure is an error that a script raised, or the reason it was stopped.
type Failure struct {
	Value   lua.LValue // nil if Stopped is not
	Stopped error
	Source  string // where it happened, or empty
	Line    int
}

// NewMachine returns a machine for scripts that e has compiled.
func (e *Env) NewMachine(limits Limits) *Machine {
	return &Machine{env: e, meter: meter{limits: limits}}
}

// Run calls a script and hands its first result to done, which may use the
// thread to reserve memory and raise errors.
func (m *Machine) Run(script *lua.LFunction, keys, argv []string, done func(*Thread, lua.LValue)) *Failure {
	m.reset()
	m.keys, m.argv = stringTable(keys), stringTable(argv)
	t := m.acquire()
	failure := t.protect(func() {
		t.Push(script)
		t.Push(m.keys)
		t.Push(m.argv)
		t.Call(2, 1)
		done(t, t.Get(1))
	})
	m.release(t, failure)
	for co := range m.suspended {
		co.stop()
	}
	m.keys, m.argv, m.locals, m.running = nil, nil, nil, nil
	return failure
}

func stringTable(items []string) *lua.LTable {
	tb := NewTable(len(items), 0)
	for i, s := range items {
		tb.RawSetInt(i+1, lua.LString(s))
	}
	return tb
}

// Local returns the running script's own T, which starts as the zero value.
func Local[T any](t *Thread) *T {
	for _, v := range t.locals {
		if p, ok := v.(*T); ok {
			return p
		}
	}
	p := new(T)
	t.locals = append(t.locals, p)
	return p
}

func (m *Machine) acquire() *Thread {
	m.threads++
	if n := len(m.idle); n > 0 {
		t := m.idle[n-1]
		m.idle = m.idle[:n-1]
		return t
	}
	t := &Thread{Machine: m, isDeep: m.deep < deepThreads}
	options := lua.Options{
		CallStackSize: shallowFrames, MinimizeStackMemory: true, SkipOpenLibs: true,
		RegistrySize: 128, RegistryMaxSize: shallowSlots, RegistryGrowStep: shallowSlots / 16,
	}
	if t.isDeep {
		m.deep++
		options.CallStackSize, options.RegistryMaxSize, options.RegistryGrowStep = deepFrames, deepSlots, deepSlots/64
	}
	t.LState = lua.NewState(options)
	t.Panic = func(l *lua.LState) { t.Throw(lua.LString(reword(l.Get(-1).String()))) }
	t.SetMetatable(lua.LString(""), m.env.stringMeta)
	t.SetContext(t)
	return t
}

func (m *Machine) release(t *Thread, failure *Failure) {
	m.threads--
	switch {
	case !t.isDeep:
	case failure != nil:
		m.deep--
	default:
		t.SetTop(0)
		m.idle = append(m.idle, t)
	}
}

// protect returns what fn raises. After that the thread is only for looking at.
func (t *Thread) protect(fn func()) (failure *Failure) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Failure:
			failure = cause
		default: // gopher-lua reports a full stack this way
			failure = t.failure(lua.LString(t.where(0) + reword(fmt.Sprint(cause))))
		}
	}()
	fn()
	return nil
}

// try calls a function on another thread, and pushes its results on t.
func (t *Thread) try(fn lua.LValue, firstArg, lastArg int) *Failure {
	inner := t.spawn()
	failure := inner.protect(func() {
		inner.Push(fn)
		for i := firstArg; i <= lastArg; i++ {
			inner.Push(t.Get(i))
		}
		inner.Call(inner.GetTop()-1, lua.MultRet)
		inner.XMoveTo(t.LState, inner.GetTop())
	})
	t.release(inner, failure)
	t.passOn(failure)
	return failure
}

func (t *Thread) spawn() *Thread {
	if t.threads >= maxThreads {
		t.Errorf("C stack overflow")
	}
	return t.acquire()
}

// passOn keeps a stop from being caught.
func (t *Thread) passOn(f *Failure) {
	if f != nil && f.Stopped != nil {
		if f.Source == "" {
			f.Source, f.Line = t.position()
		}
		panic(f)
	}
}

// frame returns where the function at a level of the stack is, if it is Lua's.
func (t *Thread) frame(level int) (source string, line int) {
	if frame, ok := t.GetStack(level); ok {
		if _, err := t.GetInfo("Sl", frame, lua.LNil); err == nil && frame.CurrentLine > 0 {
			return frame.Source, frame.CurrentLine
		}
	}
	return "", 0
}

// position returns the line that is running, or that called the running function.
func (t *Thread) position() (source string, line int) {
	const nearest = 3 // a metamethod, an operator, and its user
	for level := 0; level < nearest && source == ""; level++ {
		source, line = t.frame(level)
	}
	return source, line
}

// where starts a message with the position at a level, or the nearest at level 0.
func (t *Thread) where(level int) string {
	source, line := t.frame(level)
	if level == 0 {
		source, line = t.position()
	}
	if source == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d: ", source, line)
}

func (t *Thread) failure(v lua.LValue) *Failure {
	f := &Failure{Value: v}
	f.Source, f.Line = t.position()
	return f
}

// Throw raises a value as an error.
func (t *Thread) Throw(v lua.LValue) { panic(t.failure(v)) }

// Errorf raises a message that starts with the caller's position.
func (t *Thread) Errorf(format string, args ...any) {
	t.Throw(lua.LString(t.where(0) + fmt.Sprintf(format, args...)))
}

// rewordings turn gopher-lua's messages into Lua's.
var rewordings = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`(?s)index a non-table object\((\w+)\).*`), "index a $1 value"},
	{regexp.MustCompile(`cannot perform \w+ operation between (?:number and (\w+)|(\w+) and \w+)`), "attempt to perform arithmetic on a $1$2 value"},
	{regexp.MustCompile(`__unm undefined`), "attempt to perform arithmetic on a value that is no number"},
	{regexp.MustCompile(`__len undefined`), "attempt to get length of a value that has none"},
	{regexp.MustCompile(`call a non-function object`), "call a value that is no function"},
	{regexp.MustCompile(`compare (?:(table) with table|(nil) with nil|(boolean) with boolean|(function) with function)`), "compare two $1$2$3$4 values"},
	{regexp.MustCompile(`(?:registry|lua callstack) overflow`), "stack overflow"},
	{regexp.MustCompile(`too many recursions in`), "loop in"},
}

func reword(message string) string {
	for _, r := range rewordings {
		message = r.from.ReplaceAllString(message, r.to)
	}
	return strings.TrimPrefix(message, " ")
}
