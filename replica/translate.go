package replica

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
)

// A step is what one of the primary's commands means for the kept keys.
type step struct {
	effect  effect
	cmd     *command.Command
	args    []string
	keys    []string // that it reads or writes
	written []string
	after   position // where its transaction starts
	runs    bool     // as last planned
}

// An effect is the way in which a step bears on keys whose value is not known here.
type effect uint8

const (
	derives  effect = iota // what it writes depends on all its keys
	deletes                // its keys, whatever they held
	flushes                // every key
	retimes                // its key, which stays skipped if it was
	obscures               // it cannot be repeated here
	foreign                // nor can this, and a skipped key stays so
)

// A rule says how a command is followed.
type rule struct {
	effect effect
	writes func(keys []string) []string // nil if it may write them all
	// narrow, if set, is for a command of which only some keys are kept. It returns
	// one that does the same to those, or nil if that takes the others' values.
	narrow func(args []string, keeps func(string) bool) []string
	// translate, if set, replaces the usual handling. It is called in every database.
	translate func(f *follower, cmd *command.Command, args []string) error
}

// makeRules returns the rule of each command in a table, by its ID.
func makeRules(table *command.Table) []rule {
	first := func(keys []string) []string { return keys[:1] }
	rest := func(keys []string) []string { return keys[1:] }
	rules := make([]rule, len(table.All()))
	for names, r := range map[string]rule{
		"del unlink": {effect: deletes, narrow: narrowDel},
		"expire pexpire expireat pexpireat persist": {effect: retimes},
		"mset msetnx":     {narrow: narrowMSet},
		"msetex":          {narrow: narrowMSetEx},
		"rename renamenx": {narrow: narrowRename},
		"smove":           {narrow: narrowSMove},
		"lmove rpoplpush": {narrow: narrowLMove},
		"sunionstore sinterstore sdiffstore zunionstore zinterstore zdiffstore zrangestore bitop pfmerge": {writes: first},
		// These depend on the server's locale, its order of ties and its rounding.
		"geosearchstore":                   {effect: obscures, writes: first},
		"sort georadius georadiusbymember": {effect: obscures, writes: rest},

		"copy":             {writes: rest, translate: (*follower).translateCopy},
		"move":             {translate: (*follower).translateMove},
		"swapdb":           {translate: (*follower).translateSwap},
		"flushdb flushall": {translate: (*follower).translateFlush},
		"publish spublish": {translate: (*follower).translatePublish},
	} {
		for name := range strings.FieldsSeq(names) {
			rules[table.Lookup(name).ID] = r
		}
	}
	return rules
}

// translate adds the step, if any, for one of the primary's commands.
func (f *follower) translate(args []string) error {
	cmd, err := f.table.Resolve(args)
	if err != nil || cmd.Flags&command.Module != 0 { // our sketches have other layouts than the modules'
		return f.translateForeign(args)
	}
	if special := f.rules[cmd.ID].translate; special != nil {
		return special(f, cmd, args)
	}
	return f.translatePlain(cmd, args)
}

func (f *follower) inOurDB() bool { return f.db == f.replica.opts.DB }

func (f *follower) isOurDB(arg string) bool {
	db, ok := number.ParseInt(arg)
	return ok && db == int64(f.replica.opts.DB)
}

func (f *follower) add(s step) {
	start := len(f.words)
	f.words = append(f.words, s.args...)
	s.args, s.after = f.words[start:], f.read
	f.steps = append(f.steps, s)
}

// translatePlain is for a command that uses only the selected database.
func (f *follower) translatePlain(cmd *command.Command, args []string) error {
	if !f.inOurDB() {
		return nil
	}
	start := len(f.words)
	f.words = cmd.AppendKeys(f.words, args)
	keys, rule, opts := f.words[start:], &f.rules[cmd.ID], &f.replica.opts
	written := keys
	if rule.writes != nil {
		written = rule.writes(keys)
	}
	switch {
	case !slices.ContainsFunc(written, opts.keeps):
		f.words = f.words[:start]
		return nil
	case len(keys) == 1 || !slices.ContainsFunc(keys, func(key string) bool { return !opts.keeps(key) }):
		f.add(step{effect: rule.effect, cmd: cmd, args: args, keys: keys, written: written})
		return nil
	case rule.narrow != nil:
		if narrower := rule.narrow(args, opts.keeps); narrower != nil {
			return f.translate(narrower)
		}
	}
	f.addUnrepeatable(obscures, written...)
	return nil
}

func (f *follower) addUnrepeatable(e effect, keys ...string) {
	kept := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !f.replica.opts.keeps(key) })
	if len(kept) > 0 {
		f.add(step{effect: e, written: kept})
	}
}

func (f *follower) translateCopy(cmd *command.Command, args []string) error {
	toOurs := f.inOurDB()
	for i := 3; i+1 < len(args); i++ {
		if command.Is(args[i], "db") {
			toOurs = f.isOurDB(args[i+1])
		}
	}
	if toOurs && f.inOurDB() {
		return f.translatePlain(cmd, []string{"COPY", args[1], args[2], "REPLACE"}) // the primary sends only what took effect
	}
	if toOurs {
		f.addUnrepeatable(obscures, args[2])
	}
	return nil
}

func (f *follower) translateMove(_ *command.Command, args []string) error {
	if f.isOurDB(args[2]) {
		f.addUnrepeatable(obscures, args[1])
	}
	return f.translate([]string{"DEL", args[1]})
}

func (f *follower) translateSwap(_ *command.Command, args []string) error {
	if f.isOurDB(args[1]) != f.isOurDB(args[2]) {
		return fmt.Errorf("%w after SWAPDB", errNeedsCopy)
	}
	return nil
}

func (f *follower) translateFlush(cmd *command.Command, args []string) error {
	if cmd.Name == "flushall" || f.inOurDB() {
		f.add(step{effect: flushes, cmd: cmd, args: args[:1]})
	}
	return nil
}

func (f *follower) translatePublish(cmd *command.Command, args []string) error {
	f.add(step{cmd: cmd, args: args})
	return nil
}

func narrowDel(args []string, keeps func(string) bool) []string {
	return appendKept([]string{"DEL"}, args[1:], 1, keeps)
}

func narrowMSet(args []string, keeps func(string) bool) []string {
	return appendKept([]string{"MSET"}, args[1:], 2, keeps)
}

func narrowMSetEx(args []string, keeps func(string) bool) []string {
	n, _ := strconv.Atoi(args[1]) // it has keys, so this is their number
	pairs := appendKept(nil, args[2:2+2*n], 2, keeps)
	return slices.Concat([]string{"MSETEX", strconv.Itoa(len(pairs) / 2)}, pairs, args[2+2*n:])
}

// appendKept appends the groups of arguments that start with a kept key.
func appendKept(dst, args []string, width int, keeps func(string) bool) []string {
	for group := range slices.Chunk(args, width) {
		if keeps(group[0]) {
			dst = append(dst, group...)
		}
	}
	return dst
}

func narrowRename(args []string, keeps func(string) bool) []string {
	if keeps(args[1]) {
		return []string{"DEL", args[1]}
	}
	return nil
}

func narrowSMove(args []string, keeps func(string) bool) []string {
	if keeps(args[1]) {
		return []string{"SREM", args[1], args[3]}
	}
	return []string{"SADD", args[2], args[3]}
}

func narrowLMove(args []string, keeps func(string) bool) []string {
	switch {
	case !keeps(args[1]):
		return nil
	case len(args) > 3 && command.Is(args[3], "left"):
		return []string{"LPOP", args[1]}
	}
	return []string{"RPOP", args[1]}
}
