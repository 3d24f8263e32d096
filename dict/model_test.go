package dict

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/hashing"
)

// A subject is either table as a map of integers, so that both meet one model.
type subject interface {
	Get(key int) (int, bool)
	Set(key, value int) bool
	Delete(key int) bool
	Scan(cursor uint64, visit func(key, value int)) uint64
	Random() (key, value int, ok bool)
	Grow(n int)
	Clear()
	Len() int
	Size() int
	contents() map[int]int
	clone() subject
	check() error
}

type dictSubject struct{ *Dict[int, int] }

func (d dictSubject) contents() map[int]int { return maps.Collect(d.All()) }

func (d dictSubject) clone() subject { return dictSubject{d.Clone()} }

type item struct{ key, value int }

type tableSubject struct {
	Table[item]
	hashKey func(int) uint64
}

func newTable(hash func(int) uint64) *tableSubject {
	t := &tableSubject{hashKey: hash}
	t.Init(func(p *item) uint64 { return hash(p.key) })
	return t
}

func (t *tableSubject) find(key int) *item {
	return t.Find(t.hashKey(key), func(p *item) bool { return p.key == key })
}

func (t *tableSubject) Get(key int) (int, bool) {
	if p := t.find(key); p != nil {
		return p.value, true
	}
	return 0, false
}

func (t *tableSubject) Set(key, value int) bool {
	p := &item{key, value}
	if t.Replace(t.hashKey(key), t.find(key), p) {
		return false
	}
	t.Insert(t.hashKey(key), p)
	return true
}

func (t *tableSubject) Delete(key int) bool { return t.Table.Delete(t.hashKey(key), t.find(key)) }

func (t *tableSubject) Scan(cursor uint64, visit func(key, value int)) uint64 {
	items, next := t.Table.Scan(nil, cursor)
	for _, p := range items {
		visit(p.key, p.value)
	}
	return next
}

func (t *tableSubject) Random() (key, value int, ok bool) {
	if p := t.Table.Random(); p != nil {
		return p.key, p.value, true
	}
	return 0, 0, false
}

func (t *tableSubject) contents() map[int]int {
	m := map[int]int{}
	for p := range t.All() {
		m[p.key] = p.value
	}
	return m
}

func (t *tableSubject) clone() subject {
	c := &tableSubject{hashKey: t.hashKey}
	c.CopyFrom(&t.Table)
	return c
}

const golden = 0x9e3779b97f4a7c15

func goodHash(key int) uint64 { return rand.NewPCG(uint64(key), 1).Uint64() }

// newDict fixes the seed. A factor of zero makes every hash zero.
func newDict(factor uint64) *Dict[int, int] {
	return &Dict[int, int]{hasher: hasher[int]{seed: hashing.Fixed(factor), kind: integerKeys}}
}

var subjects = []struct {
	name string
	make func() subject
	keys int // as many as it handles quickly
}{
	{"Dict", func() subject { return dictSubject{newDict(golden)} }, 5000},
	{"Dict/constant", func() subject { return dictSubject{newDict(0)} }, 1000},
	{"Table", func() subject { return newTable(goodHash) }, 5000},
	{"Table/constant", func() subject { return newTable(func(int) uint64 { return 0 }) }, 1000},
	{"Table/clumped", func() subject { return newTable(func(key int) uint64 { return goodHash(key % 97) }) }, 2000},
}

func eachSubject(t *testing.T, test func(t *testing.T, s subject, keys int)) {
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) { test(t, s.make(), s.keys) })
	}
}

// A model follows a subject and one scan of it that is always under way.
type model struct {
	t      *testing.T
	s      subject
	want   map[int]int
	cursor uint64
	owed   map[int]bool // present since the scan began, and not seen yet
	seen   map[int]bool
}

func newModel(t *testing.T, s subject) *model {
	return &model{t: t, s: s, want: map[int]int{}, owed: map[int]bool{}, seen: map[int]bool{}}
}

func (m *model) set(key, value int) {
	old, had := m.want[key]
	if got, ok := m.s.Get(key); got != old || ok != had || m.s.Set(key, value) == had {
		m.t.Fatalf("set %d: had %d, %t; want %d, %t", key, got, ok, old, had)
	}
	m.want[key] = value
}

func (m *model) delete(key int) {
	if _, had := m.want[key]; m.s.Delete(key) != had {
		m.t.Fatalf("delete %d: want %t", key, had)
	}
	delete(m.want, key)
	delete(m.owed, key)
}

func (m *model) visit(key, value int) {
	if want, ok := m.want[key]; !ok || value != want || m.seen[key] {
		m.t.Fatalf("visited %d=%d: want %d, %t, seen before: %t", key, value, want, ok, m.seen[key])
	}
	m.seen[key] = true
	delete(m.owed, key)
}

func (m *model) beginWalk() {
	clear(m.seen)
	for key := range m.want {
		m.owed[key] = true
	}
}

func (m *model) scan() {
	if m.cursor == 0 {
		m.beginWalk()
	}
	if m.cursor = m.s.Scan(m.cursor, m.visit); m.cursor == 0 {
		require.Empty(m.t, m.owed, "the scan skipped keys")
	}
}

func (m *model) verify() {
	require.NoError(m.t, m.s.check())
	require.Equal(m.t, len(m.want), m.s.Len())
	require.True(m.t, maps.Equal(m.want, m.s.contents()))
}

func TestModel(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject, keys int) {
		m, r := newModel(t, s), rand.New(rand.NewPCG(1, 2))
		for _, percentSet := range []int{95, 2, 60, 0} {
			for step := range 3 * keys {
				if r.IntN(100) < percentSet {
					m.set(r.IntN(keys), step)
				} else {
					m.delete(r.IntN(keys))
				}
				if step%8 == 0 {
					m.scan()
				}
				if step%(keys/3) == 0 {
					m.verify()
				}
			}
			old, want := m.s, maps.Clone(m.want)
			m.s = old.clone()
			m.set(0, -1)
			m.delete(1)
			m.verify()
			require.True(t, maps.Equal(want, old.contents()), "a clone shares memory")
		}
	})
}

func TestScanAcrossSuddenResizes(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject, keys int) {
		m, r := newModel(t, s), rand.New(rand.NewPCG(3, 4))
		for range 6 {
			for key := range keys / 2 {
				m.set(key, key)
			}
			for range 1 + r.IntN(keys/8) {
				m.scan()
			}
			for key := 1 + r.IntN(keys/16); key < keys/2; key++ {
				m.delete(key)
			}
			for range 1 + r.IntN(8) {
				m.scan()
			}
		}
		for m.cursor != 0 {
			m.scan()
		}
	})
}

func TestEmptySlotIsNotTheZeroKey(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject, _ int) {
		s.Set(1, 1)
		_, ok := s.Get(0)
		require.False(t, ok)
		require.False(t, s.Delete(0))
	})
}

func TestScanEndsFromAnyCursor(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject, _ int) {
		m := newModel(t, s)
		for key := range 100 {
			m.set(key, key)
		}
		for _, cursor := range []uint64{1 << 32, 1 << 63, math.MaxUint64, golden} {
			clear(m.seen)
			for steps := 0; cursor != 0; steps++ {
				require.Less(t, steps, 100)
				cursor = s.Scan(cursor, m.visit)
			}
		}
	})
}

func TestRandomIsFair(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject, _ int) {
		_, _, ok := s.Random()
		require.False(t, ok)
		const keys, each = 200, 100
		for key := range 2 * keys {
			s.Set(key, -key)
		}
		for key := range keys {
			s.Delete(keys + key)
		}
		var counts [keys]float64
		for range keys * each {
			key, value, ok := s.Random()
			if !ok || value != -key {
				t.Fatalf("got %d, %d, %t", key, value, ok)
			}
			counts[key]++
		}
		chiSquare := 0.0
		for _, n := range counts {
			chiSquare += (n - each) * (n - each) / each
		}
		// The mean is 199, and a fair draw passes 360 less than once in 10^10.
		require.Less(t, chiSquare, 360.0)
		require.Positive(t, slices.Min(counts[:]))
	})
}

func TestSizeReturnsToItsStart(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject, keys int) {
		s.Grow(keys)
		for key := range keys {
			s.Set(key, key)
		}
		for key := range keys {
			s.Delete(key)
		}
		require.NoError(t, s.check())
		require.Less(t, s.Size(), 512)
	})
}

func FuzzTables(f *testing.F) {
	f.Add([]byte("\x01\x00\x01\x40\x04\x03\x03\x10\x04\x09\x05\x7f\x02\x05\x06\x00\x00\x09\x04\xff\x07\x00\x01\x02"))
	f.Fuzz(func(t *testing.T, ops []byte) {
		eachSubject(t, func(t *testing.T, s subject, _ int) {
			m := newModel(t, s)
			for i := 0; i+1 < min(len(ops), 100); i += 2 {
				m.apply(ops[i]%8, int(ops[i+1]), i)
				m.verify()
			}
		})
	})
}

func (m *model) apply(op byte, arg, value int) {
	switch op {
	case 0, 1:
		for key := range 1 + 40*int(op) {
			m.set(arg+key, value)
		}
	case 2, 3:
		for key := range 1 + 60*int(op-2) {
			m.delete(arg + key)
		}
	case 4:
		for range arg%16 + 1 {
			m.scan()
		}
	case 5:
		m.s.Grow(arg)
	case 6:
		m.s = m.s.clone()
	case 7:
		m.s.Clear()
		clear(m.want)
		clear(m.owed)
	}
}

func TestAllUnderWrites(t *testing.T) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			d, r := newDict(golden*seed), rand.New(rand.NewPCG(seed, 0))
			m := newModel(t, dictSubject{d})
			for key := range r.IntN(300) {
				m.set(key, key)
			}
			m.beginWalk()
			// Some walks mostly grow, some mostly shrink, and some are cleared.
			ops := [][]byte{{0, 1}, {2, 2, 2, 3}, {0, 1, 2, 3, 5}, {0, 2, 2, 2, 2, 1, 1, 7}}[seed%4]
			for key, value := range d.All() {
				m.visit(key, value)
				m.apply(ops[r.IntN(len(ops))], r.IntN(300), r.Int())
			}
			require.Empty(t, m.owed)
			m.verify()
		})
	}
}
