package store_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

// registers are the values of the keys under test. Zero is a missing key.
type registers [3]int

// A registerCall runs on a store, or on a model, and gives the same answer.
type registerCall struct {
	onStore func(s *inred.Store) registers
	onModel func(m *registers) registers
}

func numberIn(text string, err error) int {
	if errors.Is(err, inred.ErrNotFound) {
		return 0
	}
	return must(strconv.Atoi(must(text, err)))
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func randomCall(r *rand.Rand, keys []string) registerCall {
	order, n := r.Perm(len(keys)), 1000*(1+r.IntN(1000))
	i, j := order[0], order[1]
	a, b, text := keys[i], keys[j], strconv.Itoa(n)
	get := registerCall{
		func(s *inred.Store) registers { return registers{numberIn(s.Get(a))} },
		func(m *registers) registers { return registers{m[i]} },
	}
	mget := registerCall{
		func(s *inred.Store) (got registers) {
			for k, v := range must(s.MGet(keys...)) {
				got[k], _ = strconv.Atoi(v.Value)
			}
			return got
		},
		func(m *registers) registers { return *m },
	}
	return pick(r, get, get, get, mget, mget, registerCall{
		func(s *inred.Store) registers { return registers{must(s.Exists(a))} },
		func(m *registers) registers { return registers{oneIf(m[i] != 0)} },
	}, registerCall{
		func(s *inred.Store) registers { return must(registers{}, s.SetEx(a, text, time.Hour)) },
		func(m *registers) (none registers) { m[i] = n; return none },
	}, registerCall{
		func(s *inred.Store) registers { return registers{oneIf(must(s.SetNX(a, text, 0)))} },
		func(m *registers) (stored registers) {
			if m[i] == 0 {
				m[i], stored[0] = n, 1
			}
			return stored
		},
	}, registerCall{
		func(s *inred.Store) registers { return registers{int(must(s.Incr(a)))} },
		func(m *registers) registers { m[i]++; return registers{m[i]} },
	}, registerCall{
		func(s *inred.Store) registers { return must(registers{}, s.MSet(a, text, b, text)) },
		func(m *registers) (none registers) { m[i], m[j] = n, n; return none },
	}, registerCall{
		func(s *inred.Store) registers { return registers{must(s.Del(a, b))} },
		func(m *registers) (deleted registers) {
			deleted[0], m[i], m[j] = oneIf(m[i] != 0)+oneIf(m[j] != 0), 0, 0
			return deleted
		},
	}, registerCall{
		func(s *inred.Store) registers { return registers{oneIf(s.Rename(a, b) == nil)} },
		func(m *registers) (moved registers) {
			if m[i] != 0 {
				m[i], m[j], moved[0] = 0, m[i], 1
			}
			return moved
		},
	}, registerCall{
		func(s *inred.Store) (old registers) {
			must(0, s.Atomic([]string{a, b}, func(tx *inred.Tx) error {
				old[0] = numberIn(tx.GetDel(a))
				must(tx.IncrBy(b, 500))
				runtime.Gosched() // let the readers in while it is half done
				return errors.Join(tx.Set(a, text), errorOf(tx.DecrBy(b, 499)))
			}))
			return old
		},
		func(m *registers) (old registers) {
			old[0], m[i], m[j] = m[i], n, m[j]+1
			return old
		},
	})
}

// A holder keeps a register in one kind of collection.
type holder struct {
	get func(c commands, key string) int
	add func(c commands, key string, n int)
}

// commands are those that a Store and a Tx share.
type commands interface {
	HGet(key, field string) (string, error)
	HIncrBy(key, field string, delta int64) (int64, error)
	ZScore(key, member string) (float64, error)
	ZIncrBy(key string, delta float64, member string) (float64, error)
	LLen(key string) (int, error)
	RPush(key string, values ...string) (int, error)
}

// The registers are a hash's field, a member's score and a list's length.
var holders = [len(registers{})]holder{{
	func(c commands, key string) int { return numberIn(c.HGet(key, "n")) },
	func(c commands, key string, n int) { must(c.HIncrBy(key, "n", int64(n))) },
}, {
	func(c commands, key string) int { return int(must(c.ZScore(key, "n"))) },
	func(c commands, key string, n int) { must(c.ZIncrBy(key, float64(n), "n")) },
}, {
	func(c commands, key string) int { return must(c.LLen(key)) - 1 },
	func(c commands, key string, n int) { must(c.RPush(key, series("v", n)...)) },
}}

func randomCollectionCall(r *rand.Rand, keys []string) registerCall {
	order, n := r.Perm(len(keys)), 1+r.IntN(3)
	i, j, outcome := order[0], order[1], pick(r, nil, errAbandon)
	get := registerCall{
		func(s *inred.Store) registers { return registers{holders[i].get(s, keys[i])} },
		func(m *registers) registers { return registers{m[i]} },
	}
	return pick(r, get, get, registerCall{
		func(s *inred.Store) (none registers) { holders[i].add(s, keys[i], n); return none },
		func(m *registers) (none registers) { m[i] += n; return none },
	}, registerCall{
		func(s *inred.Store) (seen registers) {
			_ = s.Atomic([]string{keys[i], keys[j]}, func(tx *inred.Tx) error {
				holders[i].add(tx, keys[i], n)
				runtime.Gosched()
				holders[j].add(tx, keys[j], n)
				seen = registers{holders[i].get(tx, keys[i]), holders[j].get(tx, keys[j])}
				return outcome
			})
			return seen
		},
		func(m *registers) registers {
			seen := registers{m[i] + n, m[j] + n}
			if outcome == nil {
				m[i], m[j] = seen[0], seen[1]
			}
			return seen
		},
	})
}

func TestCollectionsHoldsAndRollbacksAreLinearizable(t *testing.T) {
	for name, thresholds := range map[string]inred.Thresholds{"flat": {}, "large": thresholdsAt(-1)} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t, inred.Options{Thresholds: thresholds})
			defer meanwhile(func(int) { must(s.Save(io.Discard)) })()
			for round := range work(100) {
				keys := series(numbered("register", round), len(registers{}))
				must(s.HSet(keys[0], "n", "0"))
				must(s.ZAdd(keys[1], inred.Z{Member: "n"}))
				must(s.RPush(keys[2], "first"))
				require.True(t, porcupine.CheckOperations(registerModel(false), record(s, keys, round, randomCollectionCall)), "round %d", round)
				must(s.Del(keys...))
			}
		})
	}
}

// record makes calls from several goroutines, and returns their history.
func record(s *inred.Store, keys []string, seed int, randomCall func(*rand.Rand, []string) registerCall) (history []porcupine.Operation) {
	const clients, calls = 4, 25
	var instant atomic.Int64
	var mu sync.Mutex
	together(clients, func(client int) {
		r, own := seeded(seed*clients+client), make([]porcupine.Operation, calls)
		for i := range own {
			own[i] = porcupine.Operation{ClientId: client, Input: randomCall(r, keys)}
		}
		for i := range own {
			own[i].Call = instant.Add(1)
			own[i].Output = own[i].Input.(registerCall).onStore(s)
			own[i].Return = instant.Add(1)
		}
		mu.Lock()
		defer mu.Unlock()
		history = append(history, own...)
	})
	return history
}

// registerModel allows, if evictable, that any keys vanish before any call.
func registerModel(evictable bool) porcupine.Model {
	model := porcupine.NondeterministicModel{
		Init: func() []any { return []any{registers{}} },
		Step: func(state, input, output any) (next []any) {
			for lost := range 1 + 7*oneIf(evictable) {
				m := state.(registers)
				for i := range m {
					m[i] *= 1 - lost>>i&1
				}
				if input.(registerCall).onModel(&m) == output {
					next = append(next, m)
				}
			}
			return next
		},
	}
	return model.ToModel()
}

func TestCallsAreLinearizable(t *testing.T) {
	for name, opts := range map[string]inred.Options{
		"while tables resize":        {},
		"while others are evicted":   {MaxKeys: 500, Pinned: []string{"register"}},
		"while they too are evicted": {MaxKeys: 8, Policy: inred.AllKeysRandom},
	} {
		t.Run(name, func(t *testing.T) {
			s, others := newStore(t, opts), series("other", 2000)
			defer meanwhile(func(round int) {
				for _, key := range others[round*50%len(others):][:50] {
					if round*50/len(others)%2 == 0 {
						must(0, s.Set(key, "v"))
					} else {
						must(s.Del(key))
					}
				}
			})()
			for round := range work(100) {
				keys := series(numbered("register", round), len(registers{}))
				history := record(s, keys, round, randomCall)
				require.True(t, porcupine.CheckOperations(registerModel(opts.MaxKeys == 8), history), "round %d", round)
				must(s.Del(keys...))
			}
		})
	}
}

// The history above is short, so this gives readers far more chances to look
// while their key's bucket is being split or joined.
func TestAKeyThatStaysIsNeverMissed(t *testing.T) {
	s, lasting, others := newStore(t, inred.Options{}), series("lasting", 200), series("other", 3000)
	setAll(t, s, lasting, 0)
	defer meanwhile(func(int) {
		for _, key := range lasting {
			if got, err := s.Get(key); got != key {
				t.Error(key, got, err)
			}
		}
		for i, got := range must(s.MGet(lasting...)) {
			if got.Value != lasting[i] {
				t.Error(lasting[i], got)
			}
		}
	})()
	for range work(40) {
		setAll(t, s, others, 0)
		setAll(t, s, lasting, time.Hour)
		for _, key := range others {
			must(s.Del(key))
		}
	}
}
