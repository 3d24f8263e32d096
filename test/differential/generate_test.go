package differential

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

var (
	dataSections = []string{"strings", "bitmaps", "hyperloglogs", "hashes", "lists", "sets", "sortedsets", "places", "streams", "sorting"}

	setsDeadline = wordSet(`set setex psetex getex msetex increx expire pexpire expireat pexpireat restore
		hexpire hpexpire hexpireat hpexpireat hgetex hsetex`)
	usesTime = wordSet(`time ttl pttl httl hpttl eval eval_ro evalsha evalsha_ro xadd xreadgroup xclaim xautoclaim xpending
		xgroup|createconsumer xinfo|stream xinfo|consumers`)
	blocks = wordSet("blpop brpop brpoplpush blmove blmpop bzpopmin bzpopmax bzmpop xread xreadgroup")
)

func readsClock(cmd command) bool { return setsDeadline[cmd.name()] || usesTime[cmd.name()] }

// A generator writes one episode.
type generator struct {
	*rand.Rand
	grammar *grammar
	themes  []string // the sections that it dwells on, so that collections grow
}

func newGenerator(g *grammar, seed uint64) *generator {
	gen := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), grammar: g}
	for range 1 + gen.IntN(3) {
		gen.themes = append(gen.themes, dataSections[gen.IntN(len(dataSections))])
	}
	return gen
}

func (g *generator) percent(p int) bool { return g.IntN(100) < p }

func (g *generator) expand(t term) command {
	x := expansion{Rand: g.Rand}
	t(&x)
	return x.args
}

func (g *generator) value(name string) command { return g.expand(g.grammar.values["<"+name+">"]) }

// setup chooses the protocol, the events and the thresholds.
func (g *generator) setup() []step {
	steps := []step{newStep(g.value("hello")), newStep(g.value("listen"))}
	if g.percent(65) {
		steps = append(steps, newStep(g.value("thresholds")))
	}
	return steps
}

func (g *generator) steps(n int) (steps []step) {
	for len(steps) < n {
		switch roll := g.IntN(1000); {
		case roll < 3:
			steps = append(steps, g.expiry()...)
		case roll < 23:
			steps = append(steps, g.verbatim("connections"))
		case roll < 53:
			steps = append(steps, g.transaction())
		case roll < 73:
			steps = append(steps, g.script())
		case roll < 78:
			if cmd, garbled := g.command(); !garbled {
				steps = append(steps, newStep(append(command{"COMMAND", "GETKEYS"}, cmd...)))
			}
		default:
			cmd, garbled := g.command()
			steps = append(steps, g.alone(cmd, garbled))
			if len(cmd) > 1 && g.percent(15) {
				steps = append(steps, newStep(command{"OBJECT", "ENCODING", cmd[1]}))
			}
		}
	}
	return steps
}

// verbatim expands a rule that is a whole step.
func (g *generator) verbatim(section string) step {
	s := newStep(nil)
	for _, arg := range g.expand(g.grammar.sections[section].expand) {
		if last := len(s.commands) - 1; arg == ";" {
			s.commands = append(s.commands, nil)
		} else {
			s.commands[last] = append(s.commands[last], arg)
		}
	}
	return s
}

// expiry lets a key or some fields die, and leaves them for later steps to find.
func (g *generator) expiry() []step {
	doom := g.verbatim("dying")
	steps := []step{doom, newStep(command{"DEBUG", "SLEEP", "0.002"}, command{"TIME"})}
	if cmd := doom.commands[0]; cmd.name() == "hpexpire" {
		// Until something looks at a dead field, Redis goes on counting it.
		steps = append(steps, newStep(slices.Concat(command{"HMGET", cmd[1]}, cmd[5:])))
	}
	return steps
}

func (g *generator) command() (cmd command, garbled bool) {
	section := g.themes[g.IntN(len(g.themes))]
	if g.percent(12) {
		section = "keys"
	} else if g.percent(5) {
		section = dataSections[g.IntN(len(dataSections))]
	}
	rules := g.grammar.sections[section]
	rule := rules[g.IntN(len(rules))]
	if cmd, garbled = g.expand(rule), g.percent(15); garbled {
		for range 1 + g.IntN(4)/3 {
			cmd = g.garble(cmd, g.expand(rule))
		}
	}
	if tooCostly(cmd) || storesByChance(cmd) {
		return g.command()
	}
	return cmd, garbled
}

// garble makes one mistake in a command, perhaps with parts of another like it.
func (g *generator) garble(cmd, other command) command {
	if len(cmd) == 1 {
		return append(cmd, g.value("junk")...)
	}
	i, j := 1+g.IntN(len(cmd)-1), 1+g.IntN(len(cmd)-1)
	switch g.IntN(9) {
	case 0:
		return cmd[:i]
	case 1:
		return slices.Delete(cmd, i, i+1)
	case 2:
		return slices.Insert(cmd, i+1, g.value("junk")...)
	case 3:
		cmd[i], cmd[j] = cmd[j], cmd[i]
		return cmd
	case 4:
		return append(cmd, other[min(i, len(other)):]...)
	case 5:
		return slices.Insert(cmd, j+1, other[min(i, len(other)):min(i+2, len(other))]...)
	}
	return slices.Replace(cmd, i, i+1, g.value("junk")...)
}

// tooCostly reports whether a number in a command could ask Redis for gigabytes.
func tooCostly(cmd command) bool {
	var low, high int64
	switch cmd.name() {
	case "setbit", "bitfield", "setrange":
		low, high = 200_000, math.MaxUint32
	case "xautoclaim":
		low, high = 1_000_000, 1<<59
	case "srandmember", "hrandfield", "zrandmember":
		low, high = -math.MaxInt64, -1000
	default:
		return false
	}
	return slices.ContainsFunc(cmd, func(arg string) bool {
		n, err := strconv.ParseInt(strings.TrimPrefix(arg, "#"), 10, 64)
		return err == nil && low <= n && n <= high
	})
}

// storesByChance reports whether two right servers might store different results.
func storesByChance(cmd command) bool {
	return (cmd.name() == "sort" && cmd.has("by") && cmd.has("alpha") && cmd.has("store")) || (stores(cmd) && cmd.has("any"))
}

// escort surrounds a command with those that make it checkable and repeatable.
func escort(cmd command, garbled bool) []command {
	key := cmd.arg(1)
	switch name := cmd.name(); {
	case name == "spop": // the copy puts both sides back in step
		members := command{"SMEMBERS", key}
		return []command{{"COPY", key, "spare", "REPLACE"}, members, cmd, members, {"PEXPIRETIME", key}, {"RENAME", "spare", key}}
	case name == "srandmember":
		return []command{{"SMEMBERS", key}, cmd}
	case name == "hrandfield":
		return []command{{"HGETALL", key}, cmd}
	case name == "zrandmember":
		return []command{{"ZRANGE", key, "0", "-1", "WITHSCORES"}, cmd}
	case name == "randomkey":
		return []command{{"KEYS", "*"}, cmd}
	case stores(cmd):
		commands := []command{cmd, {"ZRANGE", destination(cmd), "0", "-1", "WITHSCORES"}}
		if cmd.has("storedist") {
			commands = append(commands, command{"DEL", destination(cmd)})
		}
		return commands
	case garbled && setsDeadline[name]: // the deadline might be near
		return []command{cmd, {"PEXPIRETIME", key}, append(command{"DEL", key}, cmd[1:]...)}
	}
	return []command{cmd}
}

func (g *generator) alone(cmd command, garbled bool) step {
	commands, name := escort(cmd, garbled), cmd.name()
	// In a transaction nothing waits. Outside one, the grammar's timeouts are 1 ms.
	mayWait := blocks[name] && (name[0] == 'b' || cmd.has("block"))
	if (garbled && setsDeadline[name]) || (mayWait && (garbled || g.percent(90))) {
		commands = transaction(commands...)
	}
	return newStep(commands...)
}

func (g *generator) transaction() step {
	var before, queued []command
	if g.percent(50) {
		cmd, _ := g.command()
		watched := cmd.arg(1 + g.IntN(3)/2)
		before = append(before, append(command{"WATCH", watched}, g.value("key")...))
		if !readsClock(cmd) && !blocks[cmd.name()] {
			before = append(before, escort(cmd, false)...)
		}
		if g.percent(10) {
			before = append(before, command{"UNWATCH"})
		}
	}
	for range g.IntN(5) {
		queued = append(queued, escort(g.command())...)
	}
	if g.percent(10) {
		queued = append(queued, g.value("misplaced"))
	}
	commands := slices.Concat(before, transaction(queued...))
	if g.percent(5) {
		commands[len(commands)-1] = command{"DISCARD"}
	}
	return newStep(commands...)
}

// script wraps commands that have one right answer in Lua.
func (g *generator) script() step {
	var source strings.Builder
	var args command
	fmt.Fprintf(&source, "redis.setresp(%d) return {", 2+g.IntN(2))
	for n := 1 + g.IntN(3); n > 0; {
		cmd, garbled := g.command()
		if name := cmd.name(); formOf(cmd) != nil || len(escort(cmd, garbled)) > 1 || mayDiffer[name] {
			continue
		}
		call := []string{"pcall", "pcall", "call"}[g.IntN(3)]
		fmt.Fprintf(&source, "redis.%s(unpack(ARGV,%d,%d)),", call, len(args)+1, len(args)+len(cmd))
		args = append(args, cmd...)
		n--
	}
	verb := []string{"EVAL", "EVAL_RO"}[g.IntN(8)/7]
	return newStep(slices.Concat(command{verb, source.String() + "}", "0"}, args))
}

// inspect returns steps that read all of a key, given its type.
func inspect(key, kind string) []step {
	steps := []step{newStep(command{"TYPE", key}), newStep(command{"PEXPIRETIME", key})}
	for _, cmd := range map[string][]command{
		"string": {{"GET", key}},
		"list":   {{"LRANGE", key, "0", "-1"}},
		"set":    {{"SMEMBERS", key}},
		"zset":   {{"ZRANGE", key, "0", "-1", "WITHSCORES"}},
		"hash":   {{"HGETALL", key}, {"HPEXPIRETIME", key, "FIELDS", "8", "a", "b", "c", "d", "e", "1", "2", ""}},
		"stream": {{"XRANGE", key, "-", "+"}, {"XINFO", "GROUPS", key}, {"XPENDING", key, "g1"}, {"XPENDING", key, "g2"}},
	}[kind] {
		steps = append(steps, newStep(cmd))
	}
	return steps
}
