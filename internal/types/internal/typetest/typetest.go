// Package typetest has what the tests of the types share.
package typetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/test/redistest"
	"github.com/inred-go/inred/ziplist"
)

// Limits are the settings under which no answer may differ.
var Limits = map[string]*value.Limits{
	"off":       {},
	"tiny":      {HashEntries: 8, HashValue: 300, SetIntegers: 12, SetEntries: 6, SetValue: 300},
	"default":   {HashEntries: 512, HashValue: 64, SetIntegers: 512, SetEntries: 128, SetValue: 64},
	"unlimited": {HashEntries: math.MaxInt, HashValue: math.MaxInt, SetIntegers: math.MaxInt, SetEntries: math.MaxInt, SetValue: math.MaxInt},
}

// EdgeTexts sit where an encoding changes. Integers come first, long texts last.
var EdgeTexts = []string{
	"0", "1", "2", "3", "-1", "127", "128", "4095", "-4097", "32767", "32768", "-2147483649",
	"9223372036854775807", "-9223372036854775808",
	"", "a", "b", "01", "-0", "1.5", "9223372036854775808", "\x00\xff",
	strings.Repeat("x", 63), strings.Repeat("x", 64), strings.Repeat("x", 65),
	strings.Repeat("y", 254), strings.Repeat("y", 255), strings.Repeat("y", 256),
}

// DrawTexts returns one to four of the first n EdgeTexts, times each.
func DrawTexts(random *rand.Rand, n, each int) []string {
	texts := make([]string, each*(1+random.IntN(4)))
	for i := range texts {
		texts[i] = EdgeTexts[random.IntN(n)]
	}
	return texts
}

// HeapOf returns the live heap and the total Size of n built objects.
func HeapOf(n int, build func() value.Object) (heap, size int) {
	objects := make([]value.Object, n)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&before)
	for i := range objects {
		objects[i] = build()
		size += objects[i].Size()
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(objects)
	return int(after.HeapAlloc - before.HeapAlloc), size
}

// A Transcript is commands beside our answers, for Redis to check in one go.
type Transcript struct {
	commands [][]string
	answers  []string
}

// Expect adds a command, given in parts, and our answer to it.
func (s *Transcript) Expect(answer any, command ...[]string) {
	s.commands = append(s.commands, slices.Concat(command...))
	s.answers = append(s.answers, fmt.Sprint(answer))
}

// Verify runs the commands on an emptied server, and compares the answers.
func (s *Transcript) Verify(t *testing.T, server *redistest.Server) {
	server.Do("FLUSHALL")
	for i, reply := range server.Pipeline(s.commands) {
		want := reply.Text
		if texts := reply.Strings(); reply.Kind == redistest.Array {
			if name := s.commands[i][0]; name[0] == 'S' || name == "HKEYS" {
				slices.Sort(texts)
			}
			want = fmt.Sprint(texts)
		}
		require.Equal(t, want, s.answers[i], "%q", s.commands[max(i-8, 0):i+1])
	}
}

// StartWithLimits starts a Redis that has these limits for hashes and sets.
func StartWithLimits(t *testing.T, lim *value.Limits) *redistest.Server {
	return redistest.Start(t,
		"--hash-max-listpack-entries", strconv.Itoa(lim.HashEntries), "--hash-max-listpack-value", strconv.Itoa(lim.HashValue),
		"--set-max-listpack-entries", strconv.Itoa(lim.SetEntries), "--set-max-listpack-value", strconv.Itoa(lim.SetValue),
		"--set-max-intset-entries", strconv.Itoa(lim.SetIntegers))
}

// Words returns its arguments.
func Words(texts ...string) []string { return texts }

// ShuffledFields returns n fields in random order, side by side in memory.
func ShuffledFields(n int) []string {
	var text strings.Builder
	for _, i := range rand.Perm(n) {
		fmt.Fprintf(&text, "f%07d ", i)
	}
	return strings.Fields(text.String())
}

// PackedOf returns a listpack of texts.
func PackedOf(texts ...string) (list ziplist.List) {
	for _, text := range texts {
		list.AppendString(text)
	}
	return nocopy.Move(&list)
}
