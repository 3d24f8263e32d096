package command

import (
	"fmt"
	"slices"
	"strings"
)

// A Family is a group of commands, under Redis's name for the group.
type Family struct {
	Name  string
	Specs []Spec
}

func families() []Family {
	return []Family{
		{"string", stringSpecs},
		{"generic", slices.Concat(keySpecs, expirySpecs, sortSpecs)},
		{"hash", slices.Concat(hashSpecs, fieldExpirySpecs)},
		{"list", listSpecs},
		{"set", setSpecs},
		{"sorted-set", slices.Concat(sortedSetSpecs, rangeSpecs, combineSpecs)},
		{"stream", slices.Concat(streamSpecs, groupSpecs, referenceSpecs, streamInfoSpecs)},
		{"bitmap", bitmapSpecs},
		{"hyperloglog", hyperLogLogSpecs},
		{"geo", geoSpecs},
		{"bf", bloomSpecs},
		{"cf", cuckooSpecs},
		{"tdigest", tdigestSpecs},
		{"topk", topKSpecs},
		{"cms", countMinSpecs},
		{"sparse", sparseSpecs},
		{"pubsub", pubSubSpecs},
		{"server", slices.Concat(serverSpecs, configSpecs)},
		{"connection", connectionSpecs},
	}
}

// A Command is a Spec in a Table.
type Command struct {
	Spec
	Family string
	ID     int        // its place in All, for keeping counters
	Subs   []*Command // its subcommands

	byWord index
}

// A Table finds commands by name. It never changes, so it can be shared.
type Table struct {
	all    []*Command
	byWord index
}

// NewTable returns this package's commands and those of some more families. A
// later Spec replaces an earlier one of the same name, and keeps its subcommands.
func NewTable(more ...Family) *Table {
	t := &Table{byWord: index{}}
	for _, family := range append(families(), more...) {
		for _, spec := range family.Specs {
			t.add(family.Name, spec)
		}
	}
	return t
}

func (t *Table) add(family string, spec Spec) {
	if spec.At.Find != nil {
		spec.Flags |= MovableKeys
	}
	in, word := t.byWord, spec.Name
	var parent *Command
	if container, sub, ok := strings.Cut(spec.Name, "|"); ok {
		parent = t.byWord[container]
		in, word = parent.byWord, sub
	}
	cmd := in[word]
	if cmd == nil {
		cmd = &Command{ID: len(t.all), byWord: index{}}
		in[word], t.all = cmd, append(t.all, cmd)
		if parent != nil {
			parent.Subs = append(parent.Subs, cmd)
		}
	}
	cmd.Spec, cmd.Family = spec, family
}

// All returns every command and subcommand, in the order of their IDs.
func (t *Table) All() []*Command { return slices.Clone(t.all) }

// Lookup returns the command with a name in any case, such as "GET" or
// "object|encoding", or nil.
func (t *Table) Lookup(name string) *Command {
	container, sub, isSub := strings.Cut(name, "|")
	cmd := t.byWord.find(container)
	if cmd != nil && isSub {
		return cmd.byWord.find(sub)
	}
	return cmd
}

// Resolve returns the command or subcommand that one or more arguments call.
// With an error, it returns the command too if only the arity is wrong.
func (t *Table) Resolve(args []string) (*Command, error) {
	cmd := t.byWord.find(args[0])
	if cmd == nil {
		return nil, unknownCommand(args)
	}
	if len(cmd.Subs) > 0 && len(args) > 1 {
		if cmd = cmd.byWord.find(args[1]); cmd == nil {
			return nil, Errorf("ERR unknown subcommand '%s'. Try %s HELP.", clip(args[1], 128), strings.ToUpper(args[0]))
		}
	}
	if n := len(args); n != cmd.Arity && (cmd.Arity > 0 || n < -cmd.Arity) {
		return cmd, WrongArity(cmd.Name)
	}
	return cmd, nil
}

// Do resolves c.Args and runs the command. An error is also the reply.
func (t *Table) Do(c *Call) error {
	cmd, err := t.Resolve(c.Args)
	if err != nil {
		c.Error(err)
		return err
	}
	return c.Run(cmd)
}

func unknownCommand(args []string) error {
	text := fmt.Sprintf("ERR unknown command '%s'", clip(args[0], 128))
	if len(args) == 1 {
		return Error(text)
	}
	var quoted string
	for _, arg := range args[1:] {
		if len(quoted) >= 128 {
			break
		}
		quoted += "'" + clip(arg, 128-len(quoted)) + "' "
	}
	return Error(text + ", with args beginning with: " + quoted)
}

// whole returns an argument as Redis quotes it in an error: up to its first zero byte.
func whole(arg string) string {
	text, _, _ := strings.Cut(arg, "\x00")
	return text
}

// clip is whole for at most n bytes.
func clip(arg string, n int) string { return whole(arg[:min(n, len(arg))]) }

// index holds commands by their names in lower case.
type index map[string]*Command

func (in index) find(word string) *Command {
	var folded [32]byte
	if len(word) > len(folded) {
		return nil
	}
	for i := range len(word) {
		folded[i] = lower(word[i])
	}
	return in[string(folded[:len(word)])]
}

func lower(b byte) byte {
	if b-'A' < 26 {
		return b + 'a' - 'A'
	}
	return b
}

// Is reports whether an argument is a word, given in lower case, in any case.
func Is(arg, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i := range len(arg) {
		if lower(arg[i]) != word[i] {
			return false
		}
	}
	return true
}
