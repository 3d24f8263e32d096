package differential

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// canonical rewrites the replies of a step so that two right answers are equal.
// It sees one side only, and leaves a reply as it is if it finds it wrong.
func canonical(commands []command, replies []reply) outcome {
	var o outcome
	if len(commands) != len(replies) || slices.ContainsFunc(commands, isIrregular) {
		o.replies = replies
		for _, r := range replies {
			o.answers = append(o.answers, r.String())
		}
		return o
	}
	var queued []command
	for i, cmd := range commands {
		switch r, name := replies[i], cmd.name(); {
		case r.kind == '+' && r.text == "QUEUED":
			queued = append(queued, cmd)
		case name == "exec" && r.isAggregate() && len(r.items) == len(queued):
			o.asked, o.replies, queued = append(o.asked, queued...), append(o.replies, r.items...), nil
		default:
			o.asked, o.replies = append(o.asked, cmd), append(o.replies, r)
		}
	}
	for i, cmd := range o.asked {
		r := o.replies[i]
		if form := formOf(cmd); form != nil && !r.isError() && !r.null && r.kind != '_' {
			r = form(exchange{cmd, r, &o, i})
		}
		o.answers = append(o.answers, r.String())
	}
	return o
}

// isIrregular reports whether a command may leave replies out of step with commands.
func isIrregular(cmd command) bool {
	name := cmd.name()
	return strings.HasSuffix(name, "subscribe") || name == "client|reply"
}

// An exchange is a command and its reply, at a place in a step.
type exchange struct {
	cmd command
	reply
	step  *outcome
	index int
}

// neighbour returns the reply so many places on, where escort put a witness.
func (x exchange) neighbour(offset int) reply {
	if i := x.index + offset; i >= 0 && i < len(x.step.replies) {
		return x.step.replies[i]
	}
	return reply{}
}

type form func(exchange) reply

func formOf(cmd command) form {
	switch name := cmd.name(); name {
	case "time":
		return instant
	case "smembers":
		return membersOrRest
	case "keys", "sinter", "sunion", "sdiff", "hkeys", "hvals", "pubsub|channels", "pubsub|shardchannels":
		return func(x exchange) reply { return sorted(x.reply, 1) }
	case "hgetall", "config|get":
		return func(x exchange) reply { return sorted(x.reply, 2) }
	case "scan", "sscan", "hscan", "zscan":
		return page
	case "spop", "srandmember", "hrandfield", "zrandmember", "randomkey":
		return picks
	case "geosearch", "georadius", "georadius_ro", "georadiusbymember", "georadiusbymember_ro":
		return places
	case "xinfo|stream":
		return func(x exchange) reply { return without(x.reply, "radix-tree-nodes") }
	case "hello":
		return func(x exchange) reply { return without(x.reply, "id", "version", "modules") }
	case "command|info":
		return declarations
	default:
		if describesServer[name] || strings.HasSuffix(name, "|help") {
			return func(x exchange) reply { return note("a reply of type " + string(x.kind)) }
		}
	}
	return nil
}

// describesServer holds the commands whose replies are about the implementation.
var describesServer = wordSet(`dump info command command|count command|list command|docs client|id client|info client|list
	memory|usage memory|stats memory|doctor object|freq object|idletime object|refcount role lastsave acl|genpass acl|log latency|histogram function|dump`)

func instant(x exchange) reply {
	x.step.at = millis(x.reply)
	return note("the time")
}

// sorted orders the items of a reply, which come in groups of some width.
func sorted(r reply, width int) reply {
	groups := slices.Collect(slices.Chunk(r.items, width))
	slices.SortFunc(groups, func(a, b []reply) int {
		if a[0].isAggregate() {
			return strings.Compare(a[0].String(), b[0].String())
		}
		return strings.Compare(a[0].text, b[0].text)
	})
	r.items = slices.Concat(groups...)
	return r
}

// without hides the values of some fields of a map.
func without(r reply, fields ...string) reply {
	r.items = slices.Clone(r.items)
	for i := 0; i+1 < len(r.items); i += 2 {
		if slices.Contains(fields, r.items[i].text) {
			r.items[i+1] = note("any")
		}
	}
	return r
}

// page compares a scan's elements if one call must have found them all.
func page(x exchange) reply {
	name, last := x.cmd.name(), len(x.cmd)-1
	cursor, width := x.cmd.arg(2), 1
	if name == "scan" {
		cursor = x.cmd[1]
	} else if name == "zscan" || (name == "hscan" && !slices.ContainsFunc(x.cmd[3:], isNoValues)) {
		width = 2
	}
	whole := cursor == "0" && strings.EqualFold(x.cmd[last-1], "count") && x.cmd[last] == "100000"
	if len(x.items) != 2 {
		return x.reply
	} else if !whole {
		return note("a page")
	}
	return reply{kind: x.kind, items: []reply{x.items[0], sorted(x.items[1], width)}}
}

func isNoValues(arg string) bool { return strings.EqualFold(arg, "novalues") }

// picks checks a random choice against the whole collection, which comes just
// before it, and after a pop also against what is left.
func picks(x exchange) reply {
	name := x.cmd.name()
	stride, width := 1, 1
	if name == "hrandfield" || name == "zrandmember" {
		stride = 2
		if len(x.cmd) == 4 {
			width = 2
		}
	}
	all := map[string]string{}
	for entry := range slices.Chunk(x.neighbour(-1).leaves(), stride) {
		all[entry[0]] = entry[len(entry)-1]
	}
	chosen := x.leaves()
	for pick := range slices.Chunk(chosen, width) {
		if value, ok := all[pick[0]]; !ok || (width == 2 && value != pick[len(pick)-1]) {
			return x.reply
		}
		if !strings.HasPrefix(x.cmd.arg(2), "-") {
			delete(all, pick[0])
		}
	}
	if rest := x.neighbour(1).leaves(); name == "spop" {
		if len(rest) != len(all) || slices.ContainsFunc(rest, func(m string) bool { _, ok := all[m]; return !ok }) {
			return x.reply
		}
	}
	return note(fmt.Sprint(len(chosen)/width, " picks as ", outline(x.reply)))
}

// outline is a reply with only its types.
func outline(r reply) string {
	var kinds []string
	for _, item := range r.items {
		kinds = append(kinds, outline(item))
	}
	return string(r.kind) + strings.Join(slices.Compact(kinds), "")
}

func membersOrRest(x exchange) reply {
	if x.index > 0 && x.step.asked[x.index-1].name() == "spop" {
		return note(strconv.Itoa(len(x.items)) + " members")
	}
	return sorted(x.reply, 1)
}

func places(x exchange) reply {
	switch {
	case x.isAggregate() && x.cmd.has("any"):
		return note(fmt.Sprint(len(x.items), " places as ", outline(x.reply)))
	case x.cmd.has("asc", "desc", "count"):
		return x.reply
	}
	return sorted(x.reply, 1)
}

// declarations keeps each command's name, arity, flags and key positions.
func declarations(x exchange) reply {
	r := x.reply
	r.items = slices.Clone(r.items)
	for i, item := range r.items {
		r.items[i].items = item.items[:min(6, len(item.items))]
	}
	return r
}
