package script

import (
	"crypto/sha1"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
)

// Commands is for package resp to call. To serve scripts, set resp.Options.Scripts to
// an engine for the server's store.
func (e *Engine) Commands() command.Family {
	eval := func(name, method string, byDigest, readOnly bool) command.Spec {
		flags := command.NoScript | command.Stale | command.SkipMonitor | command.NoMandatoryKeys | command.AllKeys
		if readOnly {
			flags |= command.ReadOnly
		} else {
			flags |= command.MayReplicate
		}
		return command.Spec{
			Name: name, Arity: -3, Flags: flags, At: command.KeySpec{Find: command.Counted(2)},
			Method: "script.Engine." + method, Cost: "that of the script",
			Run: func(c *command.Call) error { return e.serveEval(c, byDigest, readOnly) },
		}
	}
	return command.Family{Name: "scripting", Specs: append(e.functionSpecs(), []command.Spec{
		eval("eval", "Eval", false, false),
		eval("eval_ro", "EvalRO", false, true),
		eval("evalsha", "EvalSha", true, false),
		eval("evalsha_ro", "EvalShaRO", true, true),
		{Name: "script", Arity: -2},
		{Name: "script|load", Arity: 3, Flags: command.NoScript | command.Stale, Run: e.serveLoad, Method: "script.Engine.Load", Cost: "O(n)"},
		{Name: "script|exists", Arity: -3, Flags: command.NoScript, Run: e.serveExists, Method: "script.Engine.Exists", Cost: "O(n)"},
		{Name: "script|flush", Arity: -2, Flags: command.NoScript, Run: e.serveFlush, Method: "script.Engine.Flush", Cost: "O(1)"},
		{Name: "script|kill", Arity: 2, Flags: command.NoScript | command.AllowBusy, Run: e.serveKill, Method: "script.Engine.Kill", Cost: "O(1)"},
		{Name: "script|help", Arity: 2, Flags: command.Loading | command.Stale, Run: command.Help("SCRIPT",
			"EXISTS <sha1> [<sha1> ...]", "    Say which of these scripts are cached.",
			"FLUSH [ASYNC|SYNC]", "    Empty the cache of scripts.",
			"KILL", "    Stop the running script, unless it has written.",
			"LOAD <script>", "    Cache a script without running it.",
		)},
	}...)}
}

func (e *Engine) serveEval(c *command.Call, byDigest, readOnly bool) error {
	rest := c.Args[3:]
	switch n, ok := number.ParseInt(c.Args[2]); {
	case byDigest && len(c.Args[1]) != 2*sha1.Size:
		return errNoScript()
	case !ok:
		return command.ErrNotInteger
	case n > int64(len(rest)):
		return command.Error("ERR Number of keys can't be greater than number of args")
	case n < 0:
		return command.Error("ERR Number of keys can't be negative")
	default:
		return e.eval(c, request{script: c.Args[1], byDigest: byDigest, readOnly: readOnly, keys: rest[:n], args: rest[n:]})
	}
}

func (e *Engine) serveLoad(c *command.Call) error {
	digest, err := e.Load(c.Args[2])
	c.Bulk(digest)
	return err
}

func (e *Engine) serveExists(c *command.Call) error {
	c.Array(len(c.Args) - 2)
	for _, digest := range c.Args[2:] {
		var n int64
		if e.Exists(digest) {
			n = 1
		}
		c.Int(n)
	}
	return nil
}

func (e *Engine) serveFlush(c *command.Call) error {
	if mode := c.Args[2:]; len(mode) > 1 || (len(mode) == 1 && !command.Is(mode[0], "sync") && !command.Is(mode[0], "async")) {
		return command.Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	e.Flush()
	c.OK()
	return nil
}

func (e *Engine) serveKill(c *command.Call) error {
	c.OK()
	return e.Kill()
}
