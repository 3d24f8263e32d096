package script

import (
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/glob"
	"github.com/inred-go/inred/internal/format/rdb"
)

func (e *Engine) functionSpecs() []command.Spec {
	const (
		reads  = command.NoScript | command.AllKeys
		writes = reads | command.Write
		calls  = reads | command.Stale | command.SkipMonitor | command.NoMandatoryKeys
	)
	keys := command.KeySpec{Find: command.Counted(2)}
	specs := []command.Spec{
		{Name: "fcall", Arity: -3, Flags: calls | command.MayReplicate, At: keys, Run: func(c *command.Call) error { return e.serveCall(c, false) }},
		{Name: "fcall_ro", Arity: -3, Flags: calls | command.ReadOnly, At: keys, Run: func(c *command.Call) error { return e.serveCall(c, true) }},
		{Name: "function|load", Arity: -3, Flags: writes | command.DenyOOM, Run: e.serveLibraryLoad},
		{Name: "function|restore", Arity: -3, Flags: writes | command.DenyOOM, Run: e.serveLibraryRestore},
		{Name: "function|delete", Arity: 3, Flags: writes, Run: serveLibraryDelete},
		{Name: "function|list", Arity: -2, Flags: reads, Run: e.serveLibraryList},
		{Name: "function|stats", Arity: 2, Flags: reads | command.AllowBusy, Run: e.serveFunctionStats},
		{Name: "function|dump", Arity: 2, Flags: command.NoScript, Run: func(c *command.Call) error {
			c.Bulk(view.String(rdb.DumpLibraries(c.Session.Set.Libraries().Sources())))
			return nil
		}},
	}
	for i, spec := range specs {
		specs[i].Run = func(c *command.Call) error {
			if c.Session == nil || c.Session.Set != e.runner.set {
				return errOtherStore
			}
			return spec.Run(c)
		}
	}
	return slices.Concat([]command.Spec{{Name: "function", Arity: -2}}, specs, []command.Spec{
		{Name: "function|kill", Arity: 2, Flags: command.NoScript | command.AllowBusy, Run: e.serveKill},
		{Name: "function|help", Arity: 2, Flags: command.Loading | command.Stale, Run: command.Help("FUNCTION",
			"LOAD [REPLACE] <source> | DELETE <library> | FLUSH [ASYNC|SYNC]", "    Add or remove libraries.",
			"LIST [LIBRARYNAME <pattern>] [WITHCODE]", "    Describe libraries.",
			"DUMP | RESTORE <payload> [FLUSH|APPEND|REPLACE]", "    Carry all libraries to another server.",
			"STATS | KILL", "    Describe or stop the running function.",
		)},
	})
}

// withCatalog runs fn while the libraries cannot change. Those from a file that
// fail to load are left out.
func (e *Engine) withCatalog(c *command.Call, fn func(*catalog) error) error {
	return c.Session.Together(keyspace.Read, func() error {
		current, _ := e.catalogOf(c, c.Session.Set.Libraries())
		e.catalog.Store(current)
		return fn(current)
	})
}

func (e *Engine) serveCall(c *command.Call, readOnly bool) error {
	var lines []logLine
	name, rest := c.Args[1], c.Args[3:]
	makeRoom(c)
	err := e.withCatalog(c, func(all *catalog) (err error) {
		f := all.functions[strings.ToLower(name)]
		n, ok := number.ParseInt(c.Args[2])
		switch {
		case f == nil:
			return command.Error("ERR Function not found")
		case !ok:
			return command.Error("ERR Bad number of keys provided")
		case n > int64(len(rest)):
			return command.Error("ERR Number of keys can't be greater than number of args")
		case n < 0:
			return command.Error("ERR Number of keys can't be negative")
		}
		e.invoke(&invocation{f.digest, c.Args, time.Now()})
		defer e.invoke(nil)
		lines, err = e.runner.run(c, &f.compiled, request{function: f.digest, readOnly: readOnly, keys: rest[:n], args: rest[n:]})
		return err
	})
	for _, line := range lines {
		line.write(e.logger, strings.Clone(name))
	}
	return err
}

func (e *Engine) invoke(running *invocation) {
	e.invoking.Lock()
	defer e.invoking.Unlock()
	e.invoked = running
}

// add puts sources among the libraries, if all of them load and no function comes twice.
func (e *Engine) add(c *command.Call, sources []string, flush, replace bool) (name string, _ error) {
	err := c.Session.ChangeLibraries(func(libraries databases.Libraries) error {
		return e.withCatalog(c, func(old *catalog) error {
			if flush {
				clear(libraries)
			}
			// Only the sound ones are checked against, so that no other bars the way.
			sound := databases.Libraries{}
			for _, lib := range old.libraries {
				if libraries[lib.name] != "" {
					sound[lib.name] = lib.source
				}
			}
			for _, source := range sources {
				lib, err := parseLibrary(strings.Clone(source))
				if err != nil {
					return err
				} else if libraries[lib.name] != "" && !replace {
					return refusal("ERR Library '" + lib.name + "' already exists")
				}
				name, libraries[lib.name], sound[lib.name] = lib.name, lib.source, lib.source
			}
			next, err := e.catalogOf(c, &sound)
			if err == nil {
				e.catalog.Store(next)
			}
			return err
		})
	})
	return name, err
}

func (e *Engine) serveLibraryLoad(c *command.Call) error {
	last := len(c.Args) - 1
	for _, option := range c.Args[2:last] {
		if !command.Is(option, "replace") {
			return command.Errorf("ERR Unknown option given: %.128s", option)
		}
	}
	name, err := e.add(c, c.Args[last:], false, last > 2)
	c.Bulk(name)
	return err
}

func (e *Engine) serveLibraryRestore(c *command.Call) error {
	policy := "append"
	if len(c.Args) > 3 {
		policy = strings.ToLower(c.Args[3])
	}
	if len(c.Args) > 4 || !slices.Contains([]string{"append", "flush", "replace"}, policy) {
		return command.Error("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")
	}
	sources, err := rdb.ParseLibraries(view.Bytes(c.Args[2]))
	if err == nil {
		_, err = e.add(c, sources, policy == "flush", policy == "replace")
	}
	c.OK()
	return err
}

func serveLibraryDelete(c *command.Call) error {
	c.OK()
	return c.Session.ChangeLibraries(func(libraries databases.Libraries) error {
		if libraries[c.Args[2]] == "" {
			return command.Error("ERR Library not found")
		}
		delete(libraries, c.Args[2])
		return nil
	})
}

func (e *Engine) serveLibraryList(c *command.Call) error {
	pattern, named, withCode := "*", false, false
	for args := c.Args[2:]; len(args) > 0; args = args[1:] {
		switch {
		case !withCode && command.Is(args[0], "withcode"):
			withCode = true
		case named || !command.Is(args[0], "libraryname"):
			return command.Errorf("ERR Unknown argument %.128s", args[0])
		case len(args) == 1:
			return command.Error("ERR library name argument was not given")
		default:
			args = args[1:]
			pattern, named = strings.ToLower(args[0]), true
		}
	}
	return e.withCatalog(c, func(all *catalog) error {
		chosen := slices.DeleteFunc(slices.Clone(all.libraries), func(l *library) bool { return !glob.Match(pattern, strings.ToLower(l.name)) })
		c.Array(len(chosen))
		for _, lib := range chosen {
			lib.describe(c, withCode)
		}
		return nil
	})
}

func bulks(c *command.Call, items ...string) {
	for _, item := range items {
		c.Bulk(item)
	}
}

func (l *library) describe(c *command.Call, withCode bool) {
	if withCode {
		c.Map(4)
		defer bulks(c, "library_code", l.source)
	} else {
		c.Map(3)
	}
	bulks(c, "library_name", l.name, "engine", "LUA", "functions")
	c.Array(len(l.functions))
	for _, f := range l.functions {
		c.Map(3)
		bulks(c, "name", f.digest, "description")
		if f.description == nil {
			c.Null()
		} else {
			c.Bulk(*f.description)
		}
		c.Bulk("flags")
		c.Set(len(f.flagNames))
		for _, flag := range f.flagNames {
			c.Status(flag)
		}
	}
}

// describeRunning appends the running function, and reports whether there is one.
func (e *Engine) describeRunning(c *command.Call) bool {
	e.invoking.Lock()
	defer e.invoking.Unlock()
	if e.invoked == nil {
		c.Null()
		return false
	}
	c.Map(3)
	bulks(c, "name", e.invoked.name, "command")
	c.Strings(e.invoked.args)
	c.Bulk("duration_ms")
	c.Int(time.Since(e.invoked.started).Milliseconds())
	return true
}

func (e *Engine) serveFunctionStats(c *command.Call) error {
	count := func(all *catalog) error {
		c.Bulk("engines")
		c.Map(1)
		c.Bulk("LUA")
		c.Map(2)
		c.Bulk("libraries_count")
		c.Int(int64(len(all.libraries)))
		c.Bulk("functions_count")
		c.Int(int64(len(all.functions)))
		return nil
	}
	c.Map(2)
	c.Bulk("running_script")
	if e.describeRunning(c) { // which has the turn
		return count(e.catalog.Load())
	}
	return e.withCatalog(c, count)
}
