package store_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/sketch/cuckoo"
	"github.com/inred-go/inred/stream"
)

// writeAtRandom reaches the states that made-up arguments seldom do.
func writeAtRandom(s *inred.Store, r *rand.Rand, step int) {
	word := func() string { return numbered("w", r.IntN(12)) }
	id := func() stream.ID { return stream.ID{Ms: uint64(max(step-r.IntN(30), 0))} }
	who, count := pick(r, "ann", "bob"), int64(r.IntN(9))
	expiry := pick(r, inred.Expiry{}, inred.Expiry{Keep: true}, inred.Expiry{Persist: true},
		inred.Expiry{TTL: time.Duration(1+r.IntN(90)) * time.Second}, inred.Expiry{At: time.UnixMilli(1)})
	trim := pick(r, stream.Trim{}, stream.Trim{}, stream.Trim{MaxLen: 8, Approx: r.IntN(2) == 0}, stream.Trim{MinID: id()},
		stream.Trim{MaxLen: 4, Mode: stream.Acked})
	switch r.IntN(22) {
	case 0, 1, 2:
		_, _ = s.XAddArgs("stream", inred.XAddArgs{AddOptions: stream.AddOptions{ID: stream.ID{Ms: uint64(step)}, Trim: trim}}, word(), word())
	case 3:
		_ = s.XGroupCreateMkStream("stream", "stream", stream.Position{After: id()})
	case 4, 5:
		history := pick(r, nil, nil, []inred.Maybe[stream.ID]{{Found: true}})
		_, _ = s.XReadGroup(inred.XReadGroupArgs{Group: "stream", Consumer: who, Keys: []string{"stream"}, History: history, Count: 2, NoAck: count == 0})
	case 6:
		opts := stream.ClaimOptions{Force: r.IntN(2) == 0, JustID: r.IntN(2) == 0, Idle: time.Duration(count) * time.Second, RetryCount: pick(r, nil, &count)}
		_, _ = s.XClaim("stream", "stream", who, opts, id(), id(), id(), id(), id(), id())
	case 7:
		_, _ = s.XAutoClaim("stream", "stream", who, stream.AutoClaimOptions{Count: 2, MinIdle: time.Second, JustID: r.IntN(2) == 0})
	case 8:
		_, _ = s.XDel("stream", id(), id(), id())
		_, _ = s.XAck("stream", "stream", id(), id(), id())
	case 9, 10:
		_, _ = s.HSetEx("hash", 0, expiry, word(), "1", word(), "2.5")
	case 11:
		_, _ = s.HGetEx("hash", expiry, word(), word())
	case 12:
		_, _ = s.HIncrByFloat("hash", word(), 0.1)
		_, _ = s.HIncrBy("hash", word(), 1)
	case 13:
		_, _ = s.PFAdd(pick(r, "sketch", "other sketch"), series(word(), r.IntN(30))...)
		_, _ = s.PFCount("sketch")
		_ = s.TDigestAdd("tdigest", r.NormFloat64(), r.ExpFloat64(), r.Float64(), 1e-320, 1e300)
		_, _ = s.TDigestQuantile("tdigest", 0.5)
	case 14:
		_ = s.TDigestMerge(pick(r, "tdigest", word()), inred.TDigestMergeArgs{}, "tdigest")
		_ = s.PFMerge("sketch", "other sketch")
	case 15:
		options := bloom.Options{Capacity: 5, Rate: r.Float64() / 2, NonScaling: count == 0}
		_, _ = s.BFInsert("bloom", inred.BFInsertArgs{Options: options}, series(word(), 8)...)
		small := cuckoo.Options{Capacity: 8, Bits: pick(r, 8, 16), NonScaling: count == 0}
		_, _ = s.CFInsert(pick(r, "cuckoo", "other cuckoo"), inred.CFInsertArgs{Options: small}, series(word(), 8)...)
	case 16:
		_, _ = s.CFDel("cuckoo", word()+"1")
		if data, err := s.CFScanDump("cuckoo"); err == nil && s.CFCompact("cuckoo") == nil {
			_ = s.CFLoadChunk(word(), data)
		}
		_, _ = s.SAdd("set", word(), word(), word())
		_, _ = s.SPopN("set", 2)
		_, _ = s.TopKAdd("topk", series(word(), 100)...)
		_, _ = s.TopKIncrBy("topk", inred.Increment{Item: word(), By: int64(step % 9)})
		_, _ = s.CMSIncrBy("cms", inred.Increment{Item: word(), By: int64(step)})
		_ = s.CMSMergeWithWeight("cms", []string{"cms", "cms"}, []int64{3, -count})
	case 17:
		_, _ = s.BitField("raw", inred.BitFieldOp{Field: must(bitmap.Signed(1+r.IntN(64), r.Int64N(200))), Incr: true, Value: r.Int64()})
	case 18:
		_, _ = s.GeoAdd("zset", inred.Place{Member: word(), Point: geo.Point{Longitude: r.Float64(), Latitude: r.Float64()}})
		_, _ = s.GeoSearchStore(word(), "zset", inred.GeoQuery{Radius: 1e5}, float64(count%2))
	case 19:
		if payload, err := s.Dump(pick(r, sampleKeys...)); err == nil {
			_ = s.Restore(word(), payload, inred.RestoreArgs{Replace: true, Expiry: expiry})
		}
	case 20:
		_, _ = s.MSetEx(0, expiry, word(), "1", word(), strings.Repeat("x", r.IntN(2000)))
	default:
		_, _ = s.GetEx(word(), expiry)
		_, _ = s.Append(word(), "1")
	}
}

// runScript runs every command in turn, alone or in a transaction, among deeper writes.
func runScript(s *inred.Store, r *rand.Rand, clock *manualClock, names []string, step *int) {
	for _, name := range names {
		if r.IntN(8) == 0 {
			_ = s.AtomicAll(func(tx *inred.Tx) error {
				_, _, _ = callAtRandom(r, tx, name)
				_, _, _ = callAtRandom(r, tx, pick(r, stirring...))
				return nil
			})
		}
		for range 4 {
			_, _, _ = callAtRandom(r, s, name)
			*step++
			writeAtRandom(s, r, *step)
		}
		clock.advance(time.Duration(r.IntN(5000)) * time.Millisecond)
	}
}

func TestReplayRebuildsTheStore(t *testing.T) {
	for seed := range work(4) {
		t.Run(numbered("seed=", seed), func(t *testing.T) {
			t.Parallel()
			r, clock, dir, step := seeded(seed), new(manualClock), t.TempDir(), 0
			opts := aof.Options{Sync: aof.SyncNever, Store: inred.Options{MaxMemory: 1 << 20, Now: clock.now}}
			if seed%2 == 1 {
				opts.Store.MaxKeys, opts.Store.Policy, opts.Store.Thresholds = 14, inred.Adaptive, thresholdsAt(3)
			}
			s := must(aof.Open(dir, opts))
			defer func() { s.Close() }()
			names, evicted := commandNames(), int64(0)
			r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			for part := 0; len(names) > 0; part++ {
				if part%3 == 0 {
					addSamples(s.Store)
				}
				n := min(20, len(names))
				runScript(s.Store, r, clock, names[:n/2], &step)
				if part%4 == 3 {
					require.NoError(t, s.Rewrite(t.Context()))
				}
				runScript(s.Store, r, clock, names[n/2:n], &step)
				want := timeless(s.Store)
				evicted += s.Stats().Evicted
				require.NoError(t, s.Close())
				reopened, err := aof.Open(dir, opts)
				require.NoError(t, err)
				s = reopened
				require.Equal(t, want, timeless(s.Store), "after %v", names[:n])
				require.NoError(t, invariantsOf(s.Store))
				names = names[n:]
			}
			require.Equal(t, seed%2 == 1, evicted > 0)
		})
	}
}
