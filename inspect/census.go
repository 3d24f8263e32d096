package inspect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/glob"
)

const (
	listed      = 100  // the length of any list in a report
	maxPrefixes = 4096 // that a census tells apart
	maxSegment  = 64   // bytes of a prefix, past the pattern's own
)

// Contents describes the keys that match a pattern. Bytes are those of keys and
// values, without the table that holds them.
type Contents struct {
	Pattern string
	// Time is when the walk got this far.
	Time time.Time
	// Sampled is true if the walk has Examined only some of the store's keys, which
	// are a uniform sample. Sums are then estimates, and Biggest has only keys of the sample.
	Sampled         bool
	Examined, Total int64

	Keys, Bytes int64
	// Types and Prefixes come largest first. A prefix ends at the first colon or slash
	// after the pattern's literal prefix, or else before the first digit. Keys with a
	// rare prefix or none are in a group that has no Name.
	Types, Prefixes []Group
	// TTLs go from "under 1 min" to "no TTL".
	TTLs    []Group
	Biggest []Key
}

// A Group sums some keys.
type Group struct {
	Name        Name
	Keys, Bytes int64
}

func (g *Group) add(keys, bytes int64) { g.Keys, g.Bytes = g.Keys+keys, g.Bytes+bytes }

var (
	ttlNames  = [...]Name{"under 1 min", "under 10 min", "under 1 hour", "under 1 day", "under 1 week", "longer", "no TTL"}
	ttlLimits = [len(ttlNames) - 2]time.Duration{time.Minute, 10 * time.Minute, time.Hour, 24 * time.Hour, 7 * 24 * time.Hour}
)

func ttlClass(ttl time.Duration) int {
	if ttl == 0 {
		return len(ttlNames) - 1
	}
	class := 0
	for class < len(ttlLimits) && ttl >= ttlLimits[class] {
		class++
	}
	return class
}

// A census sums the keys that a walk has come by.
type census struct {
	pattern  pattern
	cursor   uint64
	examined int64
	now      int64 // by the store's clock, in Unix milliseconds

	all      Group
	types    []Group // by value.Kind.ID
	ttls     [len(ttlNames)]Group
	prefixes map[string]*Group
	others   Group
	biggest  []found // the largest first
}

// A found key is one of the biggest.
type found struct {
	Key
	groups [2]*Group // of its TTL and its prefix
	kind   uint8
	// The name is a view that keeps the whole value alive, so it goes once the key is described.
	name *string
}

func newCensus(p pattern) *census { return &census{pattern: p, prefixes: map[string]*Group{}} }

func (c *census) count(k keyspace.KeyFacts) {
	c.examined++
	if c.pattern.glob != "*" && !glob.Match(c.pattern.glob, k.Name) {
		return
	}
	size, kind, ttl := int64(k.Size), k.Kind.ID(), time.Duration(0)
	if k.Deadline != 0 {
		ttl = time.Duration(min(max(k.Deadline-c.now, 1), int64(forever/time.Millisecond))) * time.Millisecond
	}
	for len(c.types) <= int(kind) {
		c.types = append(c.types, Group{Name: Name(value.ByID(uint8(len(c.types))).Name)})
	}
	groups := [...]*Group{&c.ttls[ttlClass(ttl)], c.groupOf(k.Name)}
	for _, g := range [...]*Group{&c.all, &c.types[kind], groups[0], groups[1]} {
		g.add(1, size)
	}
	if len(c.biggest) == listed && size <= c.biggest[listed-1].Bytes {
		return
	}
	at, _ := slices.BinarySearchFunc(c.biggest, size, func(f found, size int64) int { return cmp.Or(cmp.Compare(size, f.Bytes), -1) })
	f := found{Key{Type: inred.Type(k.Kind.Name), Bytes: size, TTL: ttl}, groups, kind, new(k.Name)}
	c.biggest = slices.Insert(c.biggest[:min(len(c.biggest), listed-1)], at, f)
}

func (c *census) groupOf(name string) *Group {
	prefix := prefixOf(name, len(c.pattern.literal))
	g := c.prefixes[prefix]
	switch {
	case g != nil:
		return g
	case prefix == "" || len(c.prefixes) == maxPrefixes: // common ones come early, since the order is random
		return &c.others
	}
	g = &Group{Name: nameOf(prefix)}
	c.prefixes[strings.Clone(prefix)] = g
	return g
}

// prefixOf returns a name up to the end of the segment that starts at from, or "".
func prefixOf(name string, from int) string {
	digit := 0
	for i := from + 1; i < min(len(name), from+maxSegment); i++ {
		c := name[i]
		if c == ':' || c == '/' {
			return name[:i+1]
		}
		if digit == 0 && isDigit(c) && !isDigit(name[from]) {
			digit = i
		}
	}
	return name[:digit]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// contents returns the sums. If the walk is not over they are scaled up to a total of keys.
func (c *census) contents(over bool, total int64) Contents {
	scale := 1.0
	if over {
		total = c.examined
	} else {
		scale = max(ratio(total, c.examined), 1)
	}
	// A key that is much of its group says little of those not seen, so it counts once.
	outliers := map[*Group]Group{}
	out := Contents{Pattern: c.pattern.text, Time: time.Now(), Sampled: !over, Examined: c.examined, Total: total}
	for _, f := range c.biggest {
		out.Biggest = append(out.Biggest, f.Key)
		for _, g := range []*Group{&c.all, &c.types[f.kind], f.groups[0], f.groups[1]} {
			if f.Bytes > g.Bytes/4 {
				outliers[g] = Group{Keys: outliers[g].Keys + 1, Bytes: outliers[g].Bytes + f.Bytes}
			}
		}
	}
	estimate := func(g *Group) Group {
		once := outliers[g]
		return Group{g.Name, once.Keys + int64(scale*float64(g.Keys-once.Keys)), once.Bytes + int64(scale*float64(g.Bytes-once.Bytes))}
	}
	largestFirst := func(a, b Group) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) }

	all := estimate(&c.all)
	out.Keys, out.Bytes = all.Keys, all.Bytes
	for i := range c.types {
		if c.types[i].Keys > 0 {
			out.Types = append(out.Types, estimate(&c.types[i]))
		}
	}
	slices.SortFunc(out.Types, largestFirst)
	for i, name := range ttlNames {
		c.ttls[i].Name = name
		out.TTLs = append(out.TTLs, estimate(&c.ttls[i]))
	}

	others := estimate(&c.others)
	for _, g := range c.prefixes {
		out.Prefixes = append(out.Prefixes, estimate(g))
	}
	slices.SortFunc(out.Prefixes, largestFirst)
	for len(out.Prefixes) >= listed {
		last := out.Prefixes[len(out.Prefixes)-1]
		others.add(last.Keys, last.Bytes)
		out.Prefixes = out.Prefixes[:len(out.Prefixes)-1]
	}
	if others.Keys > 0 {
		out.Prefixes = append(out.Prefixes, others)
		slices.SortFunc(out.Prefixes, largestFirst)
	}
	return out
}

// clone returns a copy that a caller may change.
func (c Contents) clone() Contents {
	c.Types, c.Prefixes, c.TTLs, c.Biggest = slices.Clone(c.Types), slices.Clone(c.Prefixes), slices.Clone(c.TTLs), slices.Clone(c.Biggest)
	for i := range c.Biggest {
		c.Biggest[i].Value = slices.Clone(c.Biggest[i].Value)
	}
	return c
}
