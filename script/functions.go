package script

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/script/internal/lua"
)

// A library is the functions that one source registers. Nothing lasts in the
// interpreter, so each call runs the source again, and then the function.
type library struct {
	name, source string
	chunk        *lua.Chunk
	functions    []*function
}

type function struct {
	compiled    // whose digest is the function's name
	description *string
	flagNames   []string
	callback    lua.Value // only during the run that registered it
}

// A catalog is the compiled form of a set's libraries. It never changes.
type catalog struct {
	of        *databases.Libraries
	libraries []*library           // in order of name
	functions map[string]*function // by name in lower case
}

// An invocation is a running FCALL, as FUNCTION STATS tells of it.
type invocation struct {
	name    string
	args    []string
	started time.Time
}

const badName = "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"

func isName(s string) bool {
	return s != "" && strings.Trim(s, "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func parseLibrary(source string) (_ *library, err error) {
	line, _, whole := strings.Cut(source, "\n")
	if !strings.HasPrefix(source, "#!") {
		return nil, refusal("ERR Missing library metadata")
	} else if !whole {
		return nil, refusal("ERR Invalid library metadata")
	}
	lib, words, named := &library{source: source}, strings.Fields(line), false
	for _, word := range words[1:] {
		key, name, ok := strings.Cut(word, "=")
		if !ok || !strings.EqualFold(key, "name") {
			return nil, refusal("ERR Invalid metadata value given: " + lua.Clip(word))
		} else if named {
			return nil, refusal("ERR Invalid metadata value, name argument was given multiple times")
		}
		lib.name, named = name, true
	}
	switch engine := words[0][len("#!"):]; {
	case !named:
		return nil, refusal("ERR Library name was not given")
	case !isName(lib.name):
		return nil, refusal("ERR " + badName)
	case !strings.EqualFold(engine, "lua"):
		return nil, refusal("ERR Engine '" + lua.Clip(engine) + "' not found")
	}
	if lib.chunk, err = libraryEnvironment().Compile(source[len(line):], "user_function"); err != nil {
		return nil, refusal("ERR Error compiling function: " + err.Error())
	}
	return lib, nil
}

// loadLibrary compiles a source, and runs it to learn its functions.
func (e *Engine) loadLibrary(c *command.Call, source string) (*library, error) {
	lib, err := parseLibrary(source)
	if err != nil {
		return nil, err
	}
	if _, err := e.runner.run(c, &compiled{chunk: lib.chunk}, request{readOnly: true, library: lib}); err != nil {
		text, _, _ := strings.Cut(command.Text(err), " script: ")
		return nil, refusal("ERR Error registering functions: " + text)
	}
	if len(lib.functions) == 0 {
		return nil, refusal("ERR No functions registered")
	}
	return lib, nil
}

// catalogOf compiles what is new among some libraries. It needs the databases' turn.
// With an error it also returns the catalog of the libraries that are sound.
func (e *Engine) catalogOf(c *command.Call, libraries *databases.Libraries) (_ *catalog, failure error) {
	known := e.catalog.Load()
	if known.of == libraries {
		return known, nil
	}
	next := &catalog{of: libraries, functions: map[string]*function{}}
	for _, source := range libraries.Sources() {
		var lib *library
		var err error
		if i := slices.IndexFunc(known.libraries, func(l *library) bool { return l.source == source }); i >= 0 {
			lib = known.libraries[i]
		} else if lib, err = e.loadLibrary(c, source); err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		next.libraries = append(next.libraries, lib)
		for _, f := range lib.functions {
			name := strings.ToLower(f.digest)
			if next.functions[name] != nil {
				failure = cmp.Or(failure, refusal("ERR Function "+f.digest+" already exists"))
			}
			next.functions[name] = f
		}
	}
	return next, failure
}

// registerFunction is redis.register_function.
func registerFunction(t *lua.Thread) int {
	r := t.Host.(*runner)
	require(t, r.loading, "redis.register_function can only be called on FUNCTION LOAD command")
	require(t, t.Top() == 1 || t.Top() == 2, "wrong number of arguments to redis.register_function")
	f, name := &function{callback: t.Get(2)}, t.Get(1)
	if t.Top() == 1 {
		require(t, name.Table() != nil, "calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).")
		name = f.readOptions(t, name.Table())
	}
	text, _ := name.Str()
	require(t, isName(text), badName)
	require(t, f.callback.Function() != nil, "callback argument given to redis.register_function must be a function")
	require(t, !slices.ContainsFunc(r.registered, func(other *function) bool { return strings.EqualFold(other.digest, text) }),
		"Function already exists in the library")
	const size = 256
	t.Retain(size)
	t.Step(len(r.registered))
	f.digest, f.flags = strings.Clone(text), flags{true, slices.Contains(f.flagNames, "no-writes"), slices.Contains(f.flagNames, "allow-oom")}
	r.registered = append(r.registered, f)
	return 0
}

var functionFlags = []string{"no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"}

// readOptions reads the named arguments of redis.register_function, and returns the name.
func (f *function) readOptions(t *lua.Thread, options *lua.Table) (name lua.Value) {
	for key, v := range t.All(options) {
		switch option, _ := key.Str(); strings.ToLower(option) {
		case "function_name":
			name = v
		case "callback":
			f.callback = v
		case "description":
			text, ok := v.Str()
			require(t, ok, "description argument given to redis.register_function must be a string")
			f.description = new(strings.Clone(text))
		case "flags":
			require(t, v.Table() != nil, "flags argument to redis.register_function must be a table representing function flags")
			given := map[string]bool{}
			for _, flag := range t.All(v.Table()) {
				text, _ := flag.Str()
				require(t, slices.Contains(functionFlags, text), "unknown flag given")
				given[text] = true
			}
			f.flagNames = slices.DeleteFunc(slices.Clone(functionFlags), func(flag string) bool { return !given[flag] })
		default:
			require(t, false, "unknown argument given to redis.register_function")
		}
	}
	return name
}

// afterRegistering follows the run of a library's source.
func (r *runner) afterRegistering(t *lua.Thread, req request) {
	r.loading = false
	if lib := req.library; lib != nil {
		for _, f := range r.registered {
			f.chunk, f.callback = lib.chunk, lua.Nil
		}
		lib.functions = r.registered
		return
	}
	i := slices.IndexFunc(r.registered, func(f *function) bool { return f.digest == req.function })
	require(t, i >= 0, "Function not found")
	finish(t, t.Apply(r.registered[i].callback, t.Input(0), t.Input(1)))
}
