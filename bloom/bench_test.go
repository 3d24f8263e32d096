package bloom

import (
	"encoding"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math/bits"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops.Run(b) }
func TestOps(t *testing.T)      { require.NoError(t, ops.Check()) }

type step = benchtest.Step

// A sample holds n keys in each form. The baseline for keys is a map, which is
// exact and some twenty times larger; for whole filters it is a loop over words.
type sample struct {
	keys     []string
	probes   []string // half are keys, and half are in no form
	filter   *Filter
	scalable *Scalable // grown to four layers
	set      map[string]struct{}
	mu       sync.RWMutex
}

const batch = 50

func newSample(n int) *sample {
	s := &sample{keys: benchtest.Texts("short", n), set: map[string]struct{}{}}
	s.filter, _ = New(n, 0.01)
	s.scalable, _ = NewScalable(Options{Capacity: int64(n / 10)})
	s.filter.AddBatch(nil, s.keys)
	_, _ = s.scalable.AddBatch(nil, s.keys)
	for _, key := range s.keys {
		s.set[key] = struct{}{}
	}
	for i, key := range benchtest.Texts("short", 2*n) {
		if i < n || !s.filter.ContainsString(key) && !s.scalable.ContainsString(key) {
			s.probes = append(s.probes, key)
		}
	}
	// Both lists are read in order, so that only the lookups miss the cache.
	for i := range s.probes {
		j := benchtest.Pick(i, i+1)
		s.probes[i], s.probes[j] = s.probes[j], s.probes[i]
	}
	text := []byte{}
	for _, probe := range s.probes {
		text = append(text, probe...)
	}
	for i, probe := range s.probes {
		s.probes[i], text = view.String(text[:len(probe)]), text[len(probe):]
	}
	return s
}

// Rows leave a sample with the keys that it had, so they can share it.
var samples = map[int]*sample{}

func row(op string, setup func(s *sample) (_, _ step)) benchtest.Row {
	return benchtest.Row{Op: op, Setup: func(n int) (_, _ step) {
		if samples[n] == nil {
			samples[n] = newSample(n)
		}
		return setup(samples[n])
	}}
}

func (s *sample) add(key string) bool {
	n := len(s.set)
	s.set[key] = struct{}{}
	return len(s.set) > n
}

func (s *sample) contains(key string) bool { _, ok := s.set[key]; return ok }

func (s *sample) addLocked(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(key)
}

func (s *sample) containsLocked(key string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.contains(key)
}

func each[K string | []byte](keys []string, as func(string) K, f func(K) bool) step {
	at := 0
	return func(int) int {
		if at++; at == len(keys) {
			at = 0
		}
		return benchtest.Bit(f(as(keys[at])))
	}
}

func text(key string) string { return key }

func inBatches(keys []string, f func([]bool, []string) []bool) step {
	answers := make([]bool, batch)
	return func(i int) int { return slices.Index(f(answers[:0], keys[i%(len(keys)/batch)*batch:][:batch]), true) }
}

func oneByOne(f func(string) bool) func([]bool, []string) []bool {
	return func(dst []bool, keys []string) []bool {
		for _, key := range keys {
			dst = append(dst, f(key))
		}
		return dst
	}
}

func first[T any](v T, _ error) T { return v }

func wordsOf(s *Scalable) (words []uint64) {
	for _, l := range s.layers {
		words = append(words, l.words...)
	}
	return words
}

func appendWords(b []byte, words []uint64) []byte {
	b, _ = binary.Append(b, le, words)
	return le.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func appending(from encoding.BinaryAppender, words []uint64) (_, _ step) {
	var a, b []byte
	return func(int) int { a, _ = from.AppendBinary(a[:0]); return benchtest.Bit(len(a) > 8*len(words)) },
		func(int) int { b = appendWords(b[:0], words); return benchtest.Bit(len(b) > 8*len(words)) }
}

func roundTrip(from encoding.BinaryMarshaler, to encoding.BinaryUnmarshaler, words []uint64) (_, _ step) {
	return func(int) int { return benchtest.Bit(to.UnmarshalBinary(first(from.MarshalBinary())) == nil) },
		func(int) int {
			b := appendWords(make([]byte, 0, 8*len(words)+4), words)
			words = make([]uint64, len(words))
			n, _ := binary.Decode(b, le, words)
			return benchtest.Bit(crc32.ChecksumIEEE(b[:n]) == le.Uint32(b[n:]))
		}
}

// near is the digest of a count that an exact set must agree with.
func (s *sample) near(count int) int {
	return benchtest.Bit(count > len(s.keys)*9/10 && count < len(s.keys)*11/10)
}

func (s *sample) refill(int) int {
	set := map[string]struct{}{}
	for _, key := range s.keys {
		set[key] = struct{}{}
	}
	return s.near(len(set))
}

var ops = benchtest.Table{
	Package: "bloom",
	Forms:   formRows,
	Types:   []any{new(Filter), new(Scalable), new(Options)},
	Exempt: []string{
		"Bits", "Size", "Scalable.Cap", "Scalable.Layers", "Scalable.Options", "Scalable.Size",
		"Scalable.SizeAfter", "Options.SizeAfter", // they plan a layer, as growing does
	},
	Sizes: []int{1000, 500_000},
	Rows: []benchtest.Row{
		row("Add", func(s *sample) (_, _ step) { return each(s.keys, view.Bytes, s.filter.Add), each(s.keys, text, s.add) }),
		row("AddString", func(s *sample) (_, _ step) { return each(s.keys, text, s.filter.AddString), each(s.keys, text, s.add) }),
		row("AddAtomic", func(s *sample) (_, _ step) {
			return each(s.keys, view.Bytes, s.filter.AddAtomic), each(s.keys, text, s.addLocked)
		}),
		row("AddStringAtomic", func(s *sample) (_, _ step) {
			return each(s.keys, text, s.filter.AddStringAtomic), each(s.keys, text, s.addLocked)
		}),
		row("AddBatch", func(s *sample) (_, _ step) {
			return inBatches(s.keys, s.filter.AddBatch), inBatches(s.keys, oneByOne(s.add))
		}),
		row("Contains", func(s *sample) (_, _ step) {
			return each(s.probes, view.Bytes, s.filter.Contains), each(s.probes, text, s.contains)
		}),
		row("ContainsString", func(s *sample) (_, _ step) {
			return each(s.probes, text, s.filter.ContainsString), each(s.probes, text, s.contains)
		}),
		row("ContainsAtomic", func(s *sample) (_, _ step) {
			return each(s.probes, view.Bytes, s.filter.ContainsAtomic), each(s.probes, text, s.containsLocked)
		}),
		row("ContainsStringAtomic", func(s *sample) (_, _ step) {
			return each(s.probes, text, s.filter.ContainsStringAtomic), each(s.probes, text, s.containsLocked)
		}),
		row("ContainsBatch", func(s *sample) (_, _ step) {
			return inBatches(s.probes, s.filter.ContainsBatch), inBatches(s.probes, oneByOne(s.contains))
		}),
		row("Len", func(s *sample) (_, _ step) {
			return func(int) int { return s.near(s.filter.Len()) }, func(int) int {
				set := 0
				for _, w := range s.filter.words {
					set += bits.OnesCount64(w)
				}
				return benchtest.Bit(set > 0)
			}
		}),
		row("Clear+Merge", func(s *sample) (_, _ step) {
			f, words := s.filter.Clone(), slices.Clone(s.filter.words)
			return func(i int) int { f.Clear(); _ = f.Merge(s.filter); return int(f.words[i&7]) }, func(i int) int {
				clear(words)
				for i, w := range s.filter.words {
					words[i] |= w
				}
				return int(words[i&7])
			}
		}),
		row("Clone", func(s *sample) (_, _ step) {
			return func(int) int { return len(s.filter.Clone().words) }, func(int) int { return len(slices.Clone(s.filter.words)) }
		}),
		row("AppendBinary", func(s *sample) (_, _ step) { return appending(s.filter, s.filter.words) }),
		row("MarshalBinary+UnmarshalBinary", func(s *sample) (_, _ step) { return roundTrip(s.filter, new(Filter), s.filter.words) }),
		row("New", func(s *sample) (_, _ step) {
			var set map[string]struct{}
			return func(int) int { return benchtest.Bit(first(New(len(s.keys), 0.01)) != nil) },
				func(int) int { set = make(map[string]struct{}, len(s.keys)); return benchtest.Bit(set != nil) }
		}),

		row("Scalable.Add", func(s *sample) (_, _ step) {
			return each(s.keys, view.Bytes, func(key []byte) bool { return first(s.scalable.Add(key)) }), each(s.keys, text, s.add)
		}),
		row("Scalable.Clear+Scalable.AddString+Scalable.Len", func(s *sample) (_, _ step) {
			var grown Scalable
			return func(int) int {
				grown.Clear()
				for _, key := range s.keys {
					_, _ = grown.AddString(key)
				}
				return s.near(grown.Len())
			}, s.refill
		}),
		row("Scalable.AddBatch", func(s *sample) (_, _ step) {
			add := func(dst []bool, keys []string) []bool { return first(s.scalable.AddBatch(dst, keys)) }
			return inBatches(s.keys, add), inBatches(s.keys, oneByOne(s.add))
		}),
		row("Scalable.Contains", func(s *sample) (_, _ step) {
			return each(s.probes, view.Bytes, s.scalable.Contains), each(s.probes, text, s.contains)
		}),
		row("Scalable.ContainsString", func(s *sample) (_, _ step) {
			return each(s.probes, text, s.scalable.ContainsString), each(s.probes, text, s.contains)
		}),
		row("Scalable.ContainsBatch", func(s *sample) (_, _ step) {
			return inBatches(s.probes, s.scalable.ContainsBatch), inBatches(s.probes, oneByOne(s.contains))
		}),
		row("Scalable.Clone", func(s *sample) (_, _ step) {
			return func(int) int { return s.near(s.scalable.Clone().Len()) }, func(int) int { return s.near(len(maps.Clone(s.set))) }
		}),
		row("Scalable.Checkpoint", func(s *sample) (_, _ step) {
			return func(i int) int {
					c := s.scalable.Checkpoint()
					_, _ = s.scalable.AddString(s.probes[i%len(s.probes)])
					c.Restore()
					c.Release()
					return s.near(s.scalable.Len())
				}, func(i int) int {
					if key, before := s.probes[i%len(s.probes)], len(s.set); s.add(key) && len(s.set) > before {
						delete(s.set, key)
					}
					return s.near(len(s.set))
				}
		}),
		row("Scalable.AppendBinary", func(s *sample) (_, _ step) { return appending(s.scalable, wordsOf(s.scalable)) }),
		row("Scalable.MarshalBinary+Scalable.UnmarshalBinary", func(s *sample) (_, _ step) {
			return roundTrip(s.scalable, new(Scalable), wordsOf(s.scalable))
		}),
	},
}

var formRows = slices.Concat(
	benchtest.Forms("", false, func(n int) (*Filter, []byte) {
		f, _ := New(n, 0.01)
		return f, make([]byte, f.Size())
	}),
	benchtest.Forms("Scalable.", false, func(n int) (*Scalable, []byte) {
		s, _ := NewScalable(Options{Capacity: int64(n)})
		return s, make([]byte, s.Size())
	}))
