package resp

import (
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
)

// redisVersion is the Redis whose answers the server gives.
const redisVersion = "8.8.0"

const (
	anytime      = command.Loading | command.Stale
	sessionFlags = anytime | command.NoScript
	loginFlags   = controlFlags | command.NoAuth
)

func spec(name string, arity int, flags command.Flags, run func(*client, *command.Call) error) command.Spec {
	return command.Spec{Name: name, Arity: arity, Flags: flags, Run: handler(run)}
}

// withKeys marks all the arguments as keys.
func withKeys(s command.Spec) command.Spec {
	s.At = command.KeySpec{First: 1, Last: -1, Step: 1}
	return s
}

func container(name string) command.Spec { return command.Spec{Name: name, Arity: -2} }

func help(name string, lines ...string) command.Spec {
	return command.Spec{Name: name + "|help", Arity: 2, Flags: anytime, Run: command.Help(strings.ToUpper(name), lines...)}
}

var sessionSpecs = []command.Spec{
	spec("hello", -1, loginFlags, (*client).hello),
	spec("auth", -2, loginFlags, (*client).auth),
	spec("reset", 1, loginFlags, (*client).reset),
	spec("quit", -1, loginFlags, (*client).quit),
	spec("ping", -1, command.Fast, (*client).ping),
}

// Without a script engine, which replaces the last two, there are no functions to run.
var functionSpecs = []command.Spec{
	container("function"),
	{Name: "function|flush", Arity: -2, Flags: command.Write | command.NoScript | command.AllKeys, Run: flushFunctions},
	{Name: "function|list", Arity: -2, Flags: command.NoScript, Run: func(call *command.Call) error {
		call.Array(0)
		return nil
	}},
	help("function", "FLUSH [ASYNC|SYNC]", "    Delete every library.", "LIST", "    Return an empty list."),
}

func flushFunctions(call *command.Call) error {
	switch args := call.Args; {
	case len(args) > 3:
		return unknownSubcommand(args)
	case len(args) == 3 && !command.Is(args[2], "sync") && !command.Is(args[2], "async"):
		return command.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	call.OK()
	return call.Session.ChangeLibraries(func(all databases.Libraries) error {
		clear(all)
		return nil
	})
}

func unknownSubcommand(args []string) error {
	return command.Errorf("ERR unknown subcommand or wrong number of arguments for '%.128s'. Try %s HELP.", args[1], strings.ToUpper(args[0]))
}

func (c *client) hello(call *command.Call) error {
	resp3, options := call.RESP3, call.Args[1:]
	if len(options) > 0 {
		version, ok := number.ParseInt(options[0])
		if !ok {
			return command.Error("ERR Protocol version is not an integer or out of range")
		}
		if version != 2 && version != 3 {
			return command.Error("NOPROTO unsupported protocol version")
		}
		resp3, options = version == 3, options[1:]
	}
	var login []string
	name := c.name
	for len(options) > 0 {
		switch {
		case command.Is(options[0], "auth") && len(options) >= 3:
			login, options = options[1:3], options[3:]
		case command.Is(options[0], "setname") && len(options) >= 2:
			if name, options = strings.Clone(options[1]), options[2:]; !isPlain(name) {
				return errClientName
			}
		default:
			return command.Errorf("ERR Syntax error in HELLO option '%s'", options[0])
		}
	}
	if login != nil {
		if err := c.logIn(login[0], login[1]); err != nil {
			return err
		}
	}
	if c.stranger() {
		return command.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time")
	}
	c.name, call.RESP3 = name, resp3
	call.Map(7)
	bulks(call, "server", "redis", "version", redisVersion, "proto")
	call.Int(protocol(resp3))
	call.Bulk("id")
	call.Int(c.id)
	bulks(call, "mode", c.server.mode(), "role", c.server.role(), "modules")
	call.Array(0)
	return nil
}

func bulks(call *command.Call, items ...string) {
	for _, item := range items {
		call.Bulk(item)
	}
}

func protocol(resp3 bool) int64 { return 2 + oneIf(resp3) }

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (c *client) auth(call *command.Call) error {
	user, args := defaultUser, call.Args
	switch {
	case len(args) > 3:
		return command.ErrSyntax
	case len(args) == 3:
		user = args[1]
	case c.server.users.standard.rules.Load().noPassword:
		return command.Error("ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	}
	call.OK()
	return c.logIn(user, args[len(args)-1])
}

func (c *client) logIn(name, password string) error {
	u, r := c.server.users.find(name), new(rules)
	if u != nil {
		r = u.rules.Load()
	}
	switch {
	case r.open() && !c.local:
		return errProtected
	case !r.admits(password):
		known := "(redacted)" // a name that is no user's may be a password in the wrong place
		if u != nil {
			known = u.name
		}
		c.logDenial(denial{known, "auth", "AUTH"}, "toplevel")
		return command.Error("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.user, c.authed = u, true
	return nil
}

func (c *client) forbids(cmd *command.Command, args []string) error { return c.user.forbids(cmd, args) }

func (c *client) reset(call *command.Call) error {
	c.leave()
	c.hears, c.name, c.replies, call.RESP3 = false, "", replyOn, false
	c.user, c.authed = c.server.users.standard, c.needsNoPassword()
	call.Status("RESET")
	return call.Select(0)
}

func (c *client) quit(call *command.Call) error {
	c.quitting = true
	call.OK()
	return nil
}

func (c *client) ping(call *command.Call) error {
	switch text := call.Args[1:]; {
	case len(text) > 1:
		return command.WrongArity("ping")
	case c.subscribed() && !call.RESP3 && call == &c.call:
		call.Strings([]string{"pong", strings.Join(text, "")})
	case len(text) == 1:
		call.Bulk(text[0])
	default:
		call.Status("PONG")
	}
	return nil
}
