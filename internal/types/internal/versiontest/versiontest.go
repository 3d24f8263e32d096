// Package versiontest holds a kind's versions to copies, and times them.
package versiontest

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// A Model makes random changes to one value of type T.
type Model[T value.Versioned] struct {
	Value T
	// Change makes a change that depends on r and on what v contains, and returns
	// what it answers.
	Change func(r *rand.Rand, v T) any
	// Contents describes all that a snapshot keeps of v.
	Contents func(v T) any
	// From, if set, makes a value of a plain string.
	From func(data string) T
	// Read, if set, calls the read methods that Contents does not.
	Read func(v T)
}

// A trial is a version and the copy that it must agree with.
type trial[T value.Versioned] struct {
	value.Version
	copy    T
	encoder *rdb.Encoder
	done    bool
}

// Run takes random steps with two overlapping versions. Each change is also made
// to a copy that has none. For the race detector, goroutines read the value
// beside each step that may run beside reads.
func (m Model[T]) Run(t *testing.T, seed uint64, steps int) {
	r := rand.New(rand.NewPCG(seed, 0))
	plain := m.Value.Clone().(T)
	var trials [2]*trial[T]
	restores, encodings := 0, 0
	for step := range steps {
		i := r.IntN(len(trials))
		switch v, op := trials[i], r.IntN(20); {
		case op < 13:
			choice := r.Uint64()
			got := m.Change(rand.New(rand.NewPCG(choice, 1)), m.Value)
			require.Equal(t, m.Change(rand.New(rand.NewPCG(choice, 1)), plain), got, "seed %d, step %d", seed, step)
		case v == nil:
			v = &trial[T]{copy: m.Value.Clone().(T), encoder: rdb.NewEncoder(0)}
			m.besideReads(func() { v.Version = m.Value.Version() })
			if v.Version != nil {
				trials[i] = v
			}
		case op == 13:
			v.Restore()
			restores++
			plain = v.copy.Clone().(T)
			require.Equal(t, v.copy.Encoding(), m.Value.Encoding(), "seed %d, step %d", seed, step)
			require.Equal(t, m.Contents(plain), m.Contents(m.Value), "seed %d, step %d", seed, step)
		case op == 14:
			m.besideReads(v.Release)
			trials[i] = nil
		case op == 16 && i == 1:
			v.Rewind()
			v.done, v.encoder = false, rdb.NewEncoder(0)
		case !v.done && (i == 0 || op == 15): // the second is mostly a transaction's
			m.besideReads(func() { v.done = !v.Encode(v.encoder) })
			if v.done {
				encodings++
				require.Equal(t, m.Contents(v.copy), m.Contents(m.load(t, v.encoder)), "seed %d, step %d", seed, step)
			}
		default:
			require.GreaterOrEqual(t, v.Size(), 0)
		}
	}
	require.Equal(t, m.Contents(plain), m.Contents(m.Value), "seed %d", seed)
	require.Positive(t, min(restores, encodings), "seed %d tried too little", seed)
}

func (m Model[T]) besideReads(fn func()) {
	var readers sync.WaitGroup
	for range racingReaders {
		readers.Go(func() {
			m.Contents(m.Value)
			m.Value.Size()
			m.Value.Encoding()
			m.Value.Clone()
			_ = m.Value.Encode(rdb.NewEncoder(0))
			if m.Read != nil {
				m.Read(m.Value)
			}
		})
	}
	fn()
	readers.Wait()
}

func (m Model[T]) load(t *testing.T, e *rdb.Encoder) T {
	v := parse(t, e)
	if v.Object == nil {
		return m.From(v.Data)
	}
	return v.Object.(T)
}

func parse(t *testing.T, e *rdb.Encoder) rdb.Value {
	v, err := rdb.ParseDump(e.Dump(), value.Decoder(new(value.DefaultLimits())))
	require.NoError(t, err)
	return v
}

// Reload returns what o's bytes load as.
func Reload(t *testing.T, o value.Object) value.Object {
	e := rdb.NewEncoder(0)
	require.NoError(t, o.Encode(e))
	return parse(t, e).Object.(value.Object)
}

// Steps returns n, or fewer under the race detector, whose readers are slow.
func Steps(n int) int { return n / (1 + 2*racingReaders) }
