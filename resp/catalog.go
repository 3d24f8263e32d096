package resp

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/format/glob"
)

var catalogSpecs = []command.Spec{
	{Name: "command", Arity: -1, Flags: anytime, Run: func(call *command.Call) error { return describeCommands(call, nil) }},
	{Name: "command|info", Arity: -2, Flags: anytime, Run: func(call *command.Call) error { return describeCommands(call, call.Args[2:]) }},
	{Name: "command|count", Arity: 2, Flags: anytime, Run: func(call *command.Call) error {
		call.Int(int64(len(named(call.Table, nil))))
		return nil
	}},
	{Name: "command|list", Arity: -2, Flags: anytime, Run: listCommands},
	{Name: "command|getkeys", Arity: -3, Flags: anytime, Run: getKeys},
	{Name: "command|getkeysandflags", Arity: -3, Flags: anytime, Run: getKeys},
	help("command",
		"(no subcommand) | INFO [<name> ...]", "    Describe commands.",
		"COUNT", "    Count the commands.",
		"LIST [FILTERBY (PATTERN|ACLCAT|MODULE) <value>]", "    Name the commands.",
		"(GETKEYS|GETKEYSANDFLAGS) <command> [<arg> ...]", "    Return the keys among a command's arguments."),
}

// named returns the commands with these names, nil for those unknown, or else all.
func named(table *command.Table, names []string) []*command.Command {
	if len(names) == 0 {
		return slices.DeleteFunc(table.All(), func(cmd *command.Command) bool { return strings.Contains(cmd.Name, "|") })
	}
	cmds := make([]*command.Command, len(names))
	for i, name := range names {
		cmds[i] = table.Lookup(name)
	}
	return cmds
}

func describeCommands(call *command.Call, names []string) error {
	writeCommands(call, named(call.Table, names))
	return nil
}

func writeCommands(call *command.Call, cmds []*command.Command) {
	call.Array(len(cmds))
	for _, cmd := range cmds {
		if cmd == nil {
			call.Null()
			continue
		}
		call.Array(10)
		call.Bulk(cmd.Name)
		call.Int(int64(cmd.Arity))
		statuses(call, "", cmd.Flags.Names())
		for _, place := range []int{cmd.At.First, cmd.At.Last, cmd.At.Step} {
			call.Int(int64(place))
		}
		statuses(call, "@", categories(cmd))
		call.Set(0) // tips
		call.Set(0) // key specifications
		writeCommands(call, cmd.Subs)
	}
}

func statuses(call *command.Call, prefix string, words []string) {
	call.Set(len(words))
	for _, word := range words {
		call.Status(prefix + word)
	}
}

// categories returns the ACL categories that follow from a command's flags and family.
func categories(cmd *command.Command) []string {
	var names []string
	add := func(name string, applies bool) {
		if applies {
			names = append(names, name)
		}
	}
	add("read", cmd.Flags&command.ReadOnly != 0)
	add("write", cmd.Flags&command.Write != 0)
	family := strings.NewReplacer("generic", "keyspace", "sorted-set", "sortedset", "transactions", "transaction").Replace(cmd.Family)
	add(family, family != "server" && family != "cluster")
	add("admin", cmd.Flags&command.Admin != 0)
	add("fast", cmd.Flags&command.Fast != 0)
	add("slow", cmd.Flags&command.Fast == 0)
	add("blocking", cmd.Flags&command.Blocking != 0)
	add("dangerous", cmd.Flags&command.Admin != 0)
	return names
}

func listCommands(call *command.Call) error {
	matches := func(*command.Command) bool { return true }
	if args := call.Args[2:]; len(args) > 0 {
		if len(args) != 3 || !command.Is(args[0], "filterby") {
			return command.ErrSyntax
		}
		switch value := strings.ToLower(args[2]); strings.ToLower(args[1]) {
		case "pattern":
			matches = func(cmd *command.Command) bool { return glob.Match(value, cmd.Name) }
		case "aclcat":
			matches = func(cmd *command.Command) bool { return slices.Contains(categories(cmd), value) }
		case "module":
			matches = func(*command.Command) bool { return false }
		default:
			return command.ErrSyntax
		}
	}
	var names []string
	for _, cmd := range call.Table.All() {
		if matches(cmd) {
			names = append(names, cmd.Name)
		}
	}
	call.Strings(names)
	return nil
}

func getKeys(call *command.Call) error {
	args := call.Args[2:]
	cmd, err := call.Table.Resolve(args)
	switch {
	case cmd == nil:
		return command.Error("ERR Invalid command specified")
	case (cmd.At.First == 0 && cmd.At.Find == nil) || cmd.Flags&command.PubSub != 0:
		return command.Error("ERR The command has no key arguments")
	case err != nil:
		return command.Error("ERR Invalid number of arguments specified for command")
	}
	keys := cmd.Keys(args)
	if len(keys) == 0 && cmd.Flags&command.NoMandatoryKeys == 0 {
		return command.Error("ERR Invalid arguments specified for command")
	}
	if command.Is(call.Args[1], "getkeys") {
		call.Strings(keys)
	} else {
		writeKeyFlags(call, cmd, args, keys)
	}
	return nil
}
