package bitmap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

// A script pairs commands with the replies that this package predicts.
type script struct {
	commands [][]string
	want     []string
}

func (s *script) expect(want any, args ...any) {
	command := make([]string, len(args))
	for i, arg := range args {
		command[i] = fmt.Sprint(arg)
	}
	s.commands, s.want = append(s.commands, command), append(s.want, fmt.Sprint(want))
}

func (s *script) run(t *testing.T) {
	for i, reply := range redistest.Start(t).Pipeline(s.commands) {
		if reply.Kind == redistest.Array {
			reply = reply.Items[0]
		}
		if reply.Text != s.want[i] {
			require.Equal(t, reply.Text, s.want[i], "%q", s.commands[max(i-1, 0):i+1])
		}
	}
}

func TestRangesAgainstRedis(t *testing.T) {
	ends := []int64{math.MinInt64 + 1, -100, -25, -24, -23, -9, -8, -4, -3, -2, -1, 0, 1, 2, 3, 7, 8, 9, 15, 22, 23, 24, 100, math.MaxInt64}
	var s script
	for _, value := range []string{"", "\x00", "\xff", "\x00\x00\x00", "\xff\xff\xff", "\xff\xf0\x00", "\x00\x18\x01", "foo"} {
		b := Bitmap(value)
		s.expect("OK", "SET", "k", value)
		s.expect(b.Count(), "BITCOUNT", "k")
		for _, start := range ends {
			s.expect(b.Pos(false, Range{Start: start, Open: true}), "BITPOS", "k", 0, start)
			s.expect(b.Pos(true, Range{Start: start, Open: true}), "BITPOS", "k", 1, start)
			for _, end := range ends {
				for unit, name := range []string{Bytes: "BYTE", Bits: "BIT"} {
					r := Range{Start: start, End: end, Unit: Unit(unit)}
					s.expect(b.CountRange(r), "BITCOUNT", "k", start, end, name)
					s.expect(b.Pos(false, r), "BITPOS", "k", 0, start, end, name)
					s.expect(b.Pos(true, r), "BITPOS", "k", 1, start, end, name)
				}
			}
		}
	}
	s.run(t)
}

func TestCombineAgainstRedis(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	var s script
	for round := range 200 {
		op, sources := Op(round%8), randomSources(rng, 1+round/8%5)
		got, err := Combine(nil, op, sources...)
		if err != nil {
			continue
		}
		command := []any{"BITOP", opNames[op], "out"}
		for i, source := range sources {
			s.expect("OK", "SET", i, string(source))
			command = append(command, i)
		}
		s.expect(len(got), command...)
		s.expect(string(got), "GET", "out")
	}
	s.run(t)
}

func TestFieldsAgainstRedis(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	reply := func(v int64, ok bool) string {
		if !ok {
			return ""
		}
		return strconv.FormatInt(v, 10)
	}
	var s script
	var b Bitmap
	for round := range 10000 {
		if round%20 == 0 {
			b = b[:0]
			s.expect("OK", "SET", "k", "")
		}
		typ := []string{fmt.Sprint("i", 1+rng.IntN(64)), fmt.Sprint("u", 1+rng.IntN(63)), "i64", "u63"}[rng.IntN(4)]
		offset := []string{fmt.Sprint(rng.IntN(90)), fmt.Sprint("#", rng.IntN(3))}[rng.IntN(2)]
		f, err := ParseField(typ, offset)
		require.NoError(t, err)
		mode, v := Overflow(rng.IntN(3)), edgy(rng)
		name := []string{Wrap: "WRAP", Saturate: "SAT", Fail: "FAIL"}[mode]
		s.expect(b.Field(f), "BITFIELD", "k", "GET", typ, offset)
		if rng.IntN(2) == 0 {
			s.expect(reply(b.AddField(f, v, mode)), "BITFIELD", "k", "OVERFLOW", name, "INCRBY", typ, offset, v)
		} else {
			s.expect(reply(b.SetField(f, v, mode)), "BITFIELD", "k", "OVERFLOW", name, "SET", typ, offset, v)
		}
		s.expect(string(b), "GET", "k")
	}
	s.run(t)
}

func TestParseFieldAgainstRedis(t *testing.T) {
	redis := redistest.Start(t)
	for _, typ := range []string{"", "i", "u", "i0", "i1", "I8", "U8", "u08", "u+8", "i-1", "u63", "u64", "i64", "i65", "x8", "i4294967304"} {
		for _, offset := range []string{"", "#", "0", "#0", "-1", "#-1", "01", "+1", "##1", "4294967295", "4294967296", "#67108863", "#67108864"} {
			var want error
			if text := redis.Do("BITFIELD_RO", "k", "GET", typ, offset).Text; strings.Contains(text, "type") {
				want = ErrFieldType
			} else if strings.Contains(text, "offset") {
				want = ErrOffset
			}
			_, err := ParseField(typ, offset)
			require.Equal(t, want, err, "%q %q", typ, offset)
		}
	}
}
