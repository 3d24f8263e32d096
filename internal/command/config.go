package command

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/evict"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/glob"
	"github.com/inred-go/inred/internal/types/streams"
)

var configSpecs = []Spec{
	{Name: "config", Arity: -2},
	{"config|get", -3, Admin | NoScript | anyTime, noKeys, configGet, "", "O(k)"},
	{"config|set", -4, Admin | NoScript | anyTime | AllKeys, noKeys, configSet, "SetMaxMemory, SetMaxKeys, SetPolicy, SetThresholds", "O(k), plus what it evicts"},
	{"config|resetstat", 2, Admin | NoScript | anyTime | AllKeys, noKeys, configResetStat, "", "O(1)"},
	helpSpec("config",
		"GET <pattern> [<pattern> ...]", "    List the settings that match, with their values.",
		"SET <name> <value> [<name> <value> ...]", "    Change all of these settings, or none.",
		"RESETSTAT", "    Zero the counters of INFO."),
}

// A storeSetting is a Setting that lives in the keyspace, where all that one
// CONFIG SET changes takes effect at one instant.
type storeSetting struct {
	name, alias string
	get         func(*keyspace.Settings) string
	parse       func(string) (func(*keyspace.Settings), error)
}

type settings = keyspace.Settings

var storeSettings = []storeSetting{
	numeric("maxmemory", "", ByteSize, func(s *settings) *int64 { return &s.MaxMemory }),
	numeric("maxkeys", "", wholeNumber, func(s *settings) *int64 { return &s.MaxKeys }),
	{"maxmemory-policy", "", PolicyName, parsePolicy},
	numeric("hash-max-listpack-entries", "hash-max-ziplist-entries", wholeNumber, func(s *settings) *int { return &s.Limits.HashEntries }),
	numeric("hash-max-listpack-value", "hash-max-ziplist-value", ByteSize, func(s *settings) *int { return &s.Limits.HashValue }),
	numeric("set-max-intset-entries", "", wholeNumber, func(s *settings) *int { return &s.Limits.SetIntegers }),
	numeric("set-max-listpack-entries", "", wholeNumber, func(s *settings) *int { return &s.Limits.SetEntries }),
	numeric("set-max-listpack-value", "", wholeNumber, func(s *settings) *int { return &s.Limits.SetValue }),
	numeric("zset-max-listpack-entries", "zset-max-ziplist-entries", wholeNumber, func(s *settings) *int { return &s.Limits.SortedSetEntries }),
	numeric("zset-max-listpack-value", "zset-max-ziplist-value", ByteSize, func(s *settings) *int { return &s.Limits.SortedSetValue }),
	numeric("list-max-listpack-size", "list-max-ziplist-size", Between(math.MinInt32, math.MaxInt32), func(s *settings) *int { return &s.Limits.ListSize }),
	numeric("list-compress-depth", "", Between(0, math.MaxInt32), func(s *settings) *int { return &s.Limits.ListCompressDepth }),
	numeric("stream-node-max-entries", "", wholeNumber, func(s *settings) *int { return &s.Limits.StreamNodeEntries }),
	numeric("stream-node-max-bytes", "", ByteSize, func(s *settings) *int { return &s.Limits.StreamNodeBytes }),
	{"stream-idmp-duration", "", func(*settings) string { return strconv.Itoa(streams.DefaultWindow.Seconds) }, nil},
	{"stream-idmp-maxsize", "", func(*settings) string { return strconv.Itoa(streams.DefaultWindow.Size) }, nil},
	numeric("hll-sparse-max-bytes", "", ByteSize, func(s *settings) *int { return &s.Limits.HLLSparseBytes }),
}

func numeric[T int | int64](name, alias string, parse func(string) (int64, error), field func(*settings) *T) storeSetting {
	return storeSetting{
		name, alias,
		func(s *settings) string { return strconv.FormatInt(int64(*field(s)), 10) },
		func(value string) (func(*settings), error) {
			n, err := parse(value)
			if int64(T(n)) != n {
				n = math.MaxInt
			}
			return func(s *settings) { *field(s) = T(n) }, err
		},
	}
}

// Between returns the parser of a setting that is an integer from low to high.
func Between(low, high int64) func(string) (int64, error) {
	return func(value string) (int64, error) {
		n, ok := number.ParseInt(value)
		if !ok {
			return 0, errors.New("argument couldn't be parsed into an integer")
		} else if n < low || n > high {
			return 0, outside(low, high)
		}
		return n, nil
	}
}

func outside(low, high int64) error {
	return fmt.Errorf("argument must be between %d and %d inclusive", low, high)
}

var wholeNumber = Between(0, math.MaxInt64)

var byteUnits = map[string]uint64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

// ByteSize parses a setting such as "100mb".
func ByteSize(value string) (int64, error) {
	suffix := strings.TrimLeft(value, "0123456789")
	n, err := strconv.ParseUint(strings.TrimSuffix(value, suffix), 10, 64)
	unit, ok := byteUnits[strings.ToLower(suffix)]
	if err != nil || !ok {
		return 0, errors.New("argument must be a memory value")
	} else if n > math.MaxInt64/unit {
		return 0, outside(0, math.MaxInt64)
	}
	return int64(n * unit), nil
}

// PolicyName returns the nearest of Redis's names for the policy that is in force.
func PolicyName(s *keyspace.Settings) string {
	switch {
	case s.Policy == evict.Default && s.MaxMemory == 0 && s.MaxKeys == 0:
		return evict.NoEviction.String()
	case s.Policy == evict.Default || s.Policy == evict.Adaptive:
		return evict.AllKeysLFU.String()
	}
	return s.Policy.String()
}

func parsePolicy(value string) (func(*settings), error) {
	kind, ok := evict.Parse(value)
	if ok {
		return func(s *settings) { s.Policy, s.EvictCopies = kind, false }, nil
	}
	var names []string
	for kind = 0; kind.Valid(); kind++ {
		names = append(names, kind.String())
	}
	return nil, errors.New("argument(s) must be one of the following: " + strings.Join(names, ", "))
}

// settings returns the caller's settings and then the store's, which add their
// changes to a list in place of making them.
func (c *Call) settings(changes *[]func(*settings)) []Setting {
	current := c.scope().Keyspace().Settings()
	all := append(slices.Clip(c.Settings), Setting{Name: "databases", Get: func() string { return strconv.FormatInt(c.databases(), 10) }})
	for _, s := range storeSettings {
		setting := Setting{Name: s.name, Alias: s.alias, Get: func() string { return s.get(&current) }}
		if s.parse != nil {
			setting.Parse = func(value string) (func(), error) {
				change, err := s.parse(value)
				*changes = append(*changes, change)
				return func() {}, err
			}
		}
		all = append(all, setting)
	}
	return all
}

func configGet(c *Call) error {
	var pairs []string
	listed := map[string]bool{"": true}
	all := c.settings(nil)
	for _, pattern := range c.Args[2:] {
		lowered := strings.ToLower(pattern)
		for _, s := range all {
			for _, name := range [...]string{s.Name, s.Alias} {
				if listed[name] || !glob.Match(lowered, name) {
					continue
				}
				if listed[name] = true; name == lowered {
					name = pattern // Redis answers in the case in which it was asked
				}
				pairs = append(pairs, name, s.Get())
			}
		}
	}
	c.Map(len(pairs) / 2)
	c.bulks(pairs)
	return nil
}

func configSet(c *Call) error {
	if len(c.Args)%2 == 1 {
		return ErrSyntax
	}
	refuse := func(name, why string) error {
		return Errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %s", name, why)
	}
	var changes []func(*settings)
	var names []string
	var chosen []Setting
	all := c.settings(&changes)
	for pair := range slices.Chunk(c.Args[2:], 2) {
		name := strings.ToLower(pair[0])
		switch i := slices.IndexFunc(all, func(s Setting) bool { return name != "" && (name == s.Name || name == s.Alias) }); {
		case i < 0:
			return Errorf("ERR Unknown option or number of arguments for CONFIG SET - '%s'", whole(pair[0]))
		case all[i].Parse == nil:
			return refuse(pair[0], "can't set immutable config")
		case slices.Contains(names, name):
			return refuse(pair[0], "duplicate parameter")
		default:
			names, chosen = append(names, name), append(chosen, all[i])
		}
	}
	applies := make([]func(), len(chosen))
	for i, s := range chosen {
		var err error
		if applies[i], err = s.Parse(strings.Clone(c.Args[3+2*i])); err != nil {
			return refuse(names[i], err.Error())
		}
	}
	err := c.configure(func(s *settings) error {
		for _, change := range changes {
			change(s)
		}
		return nil
	})
	for i := 0; err == nil && i < len(applies); i++ {
		applies[i]()
	}
	return c.ok(err)
}

func configResetStat(c *Call) error {
	err := c.resetStats()
	if err == nil && c.OnResetStat != nil {
		c.OnResetStat()
	}
	return c.ok(err)
}
