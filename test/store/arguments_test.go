package store_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/sketch/cuckoo"
	"github.com/inred-go/inred/stream"
)

// These tests find the commands by reflection, so a new one cannot be left out.

// Each sample key is also a member, a field and a group in the others, so that
// a random string is often the right one in any place.
var sampleKeys = []string{"string", "counter", "raw", "hash", "list", "set", "zset", "stream", "topk", "cms", "bloom", "cuckoo", "tdigest", "sketch"}

func addSamples(s *inred.Store) {
	must(0, s.FlushAll())
	must(0, s.SetEx("string", "1.5", time.Hour))
	must(s.IncrBy("counter", 7))
	must(s.SetBit("raw", 20, true))
	must(s.HSet("hash", "hash", "1", "string", "text", "1", "9223372036854775807"))
	must(s.HExpire("hash", time.Hour, 0, "string"))
	must(s.RPush("list", "list", "1", "list", "string"))
	must(s.SAdd("set", "set", "1", "zset"))
	must(s.ZAdd("zset", inred.Z{Member: "zset", Score: 1}, inred.Z{Member: "1", Score: 1}, inred.Z{Member: "set", Score: math.Inf(1)}))
	for i := range uint64(3) {
		must(s.XAddArgs("stream", inred.XAddArgs{AddOptions: stream.AddOptions{ID: stream.ID{Ms: 1, Seq: i}}}, "f", "v"))
	}
	must(0, s.XGroupCreate("stream", "stream", stream.Position{}))
	must(s.XReadGroup(inred.XReadGroupArgs{Group: "stream", Consumer: "stream", Keys: []string{"stream"}, Count: 2}))
	must(s.BFAdd("bloom", "bloom"))
	must(s.CFInsert("cuckoo", inred.CFInsertArgs{Options: cuckoo.Options{Capacity: 4}}, "cuckoo", "1"))
	must(0, s.TDigestCreateWithCompression("tdigest", 2))
	must(0, s.TDigestAdd("tdigest", 1, 2, 3))
	must(s.PFAdd("sketch", "sketch"))
	must(s.PFCount("sketch"))
	must(0, s.TopKReserve("topk", 2))
	must(s.TopKAdd("topk", "topk", "1", "topk"))
	must(0, s.CMSInitByDim("cms", 5, 2))
	must(s.CMSIncrBy("cms", inred.Increment{Item: "cms", By: 2}))
}

// sampleFor returns the key that a command most likely applies to.
func sampleFor(command string) string {
	for _, pair := range [][2]string{
		{"BF", "bloom"}, {"PF", "sketch"}, {"H", "hash"}, {"X", "stream"}, {"Z", "zset"}, {"BZ", "zset"}, {"Geo", "zset"},
		{"TDigest", "tdigest"}, {"CF", "cuckoo"},
		{"TopK", "topk"}, {"CMS", "cms"},
		{"LCS", "string"}, {"L", "list"}, {"BL", "list"}, {"BR", "list"}, {"RP", "list"}, {"Sort", "list"},
		{"Set", "raw"}, {"Str", "raw"}, {"S", "set"}, {"Bit", "raw"}, {"Incr", "counter"}, {"Decr", "counter"},
	} {
		if strings.HasPrefix(command, pair[0]) {
			return pair[1]
		}
	}
	return "string"
}

// commandNames lists the methods of a Tx that end in an error.
func commandNames() (names []string) {
	tx := reflect.TypeFor[*inred.Tx]()
	for i := range tx.NumMethod() {
		if m := tx.Method(i); m.Type.Out(m.Type.NumOut()-1) == reflect.TypeFor[error]() {
			names = append(names, m.Name)
		}
	}
	return names
}

// An arguer makes up arguments, many of them extreme.
type arguer struct {
	*rand.Rand
	likely string
}

func (a arguer) int64() int64 {
	if a.IntN(2) == 0 {
		return pick[int64](a.Rand, 0, 0, 1, 1, 2, -1)
	}
	return pick[int64](a.Rand, math.MinInt64, math.MinInt64+1, math.MaxInt64-1, math.MaxInt64, math.MinInt32, math.MaxInt32, 1<<32-1, 1<<32)
}

func (a arguer) int() int { return int(max(min(a.int64(), math.MaxInt), math.MinInt)) }

func (a arguer) float() float64 {
	return pick(a.Rand, 0, 0, 1, 1, 0.5, -1, 1e-300, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN())
}

func (a arguer) string() string {
	switch a.IntN(6) {
	case 0:
		return pick(a.Rand, sampleKeys...)
	case 1:
		return pick(a.Rand, "", "1", "*", "absent", strings.Repeat("long", 300))
	}
	return a.likely
}

func (a arguer) scoreRange() inred.Range {
	r := pick(a.Rand, inred.ByRank(a.int(), a.int()), inred.ByScore(a.float(), a.float()), inred.ByLex(a.string(), a.string()), inred.ByLexFrom(""))
	for range a.IntN(3) {
		r = pick(a.Rand, r.Reverse(), r.ExcludeMin(), r.ExcludeMax(), r.Limit(a.int(), a.int()), r.After(inred.Z{Member: a.string(), Score: a.float()}))
	}
	return r
}

func (a arguer) fill(v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *context.Context:
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		*p = ctx
	case *time.Time:
		*p = pick(a.Rand, time.Time{}, time.UnixMilli(a.int64()), time.Unix(a.int64(), 0), time.Unix(1_900_000_000, 0))
	case *inred.Range:
		*p = a.scoreRange()
	case *bitmap.Field:
		*p, _ = pick(a.Rand, bitmap.Signed, bitmap.Unsigned)(pick(a.Rand, 1, 63, 64), a.int64())
	default:
		a.fillKind(v)
	}
}

func (a arguer) fillKind(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(a.string())
	case reflect.Bool:
		v.SetBool(a.IntN(2) == 0)
	case reflect.Int:
		v.SetInt(int64(a.int()))
	case reflect.Int64:
		v.SetInt(a.int64())
	case reflect.Uint8:
		v.SetUint(pick[uint64](a.Rand, 0, 0, 0, 1, 2, 3, 4, 8, 16, 255))
	case reflect.Uint64:
		v.SetUint(uint64(a.int64()))
	case reflect.Float64:
		v.SetFloat(a.float())
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		a.fill(v.Elem())
	case reflect.Slice:
		n := pick(a.Rand, 0, 1, 1, 2, 2, 4)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			a.fill(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			// Most mixtures of options are refused, so leave some out.
			if f := v.Field(i); f.CanSet() && (f.Kind() == reflect.String || f.Kind() == reflect.Slice || a.IntN(2) == 0) {
				a.fill(f)
			}
		}
	}
}

// callAtRandom calls a command of a Store or a Tx, and can describe the call
// and its results.
func callAtRandom(r *rand.Rand, receiver any, name string) (call, outcome func() string, err error) {
	method := reflect.ValueOf(receiver).MethodByName(name)
	args := make([]reflect.Value, method.Type().NumIn())
	for i := range args {
		args[i] = reflect.New(method.Type().In(i)).Elem()
		arguer{r, sampleFor(name)}.fill(args[i])
	}
	describe := func(values []reflect.Value) func() string {
		return func() string {
			text := name
			for _, v := range values {
				text += fmt.Sprintf(" %.200s", fmt.Sprintf("%+v", v))
			}
			return text
		}
	}
	call = describe(args)
	defer func() {
		if v := recover(); v != nil {
			panic(fmt.Sprint(call(), ": ", v))
		}
	}()
	invoke := method.Call
	if method.Type().IsVariadic() {
		invoke = method.CallSlice
	}
	results := invoke(args)
	err, _ = results[len(results)-1].Interface().(error)
	return call, describe(results), err
}

// mayFailHalfway reports the errors that, as in Redis, can follow a change: a
// read that finds nothing still creates its consumer, and a filter fills up.
func mayFailHalfway(name string, err error) bool {
	return errors.Is(err, bloom.ErrFull) || errors.Is(err, cuckoo.ErrFull) ||
		(strings.HasPrefix(name, "XReadGroup") && (errors.Is(err, inred.ErrNotFound) || errors.Is(err, context.Canceled)))
}

// Whatever its arguments, a command does not panic, keeps the accounts, changes
// nothing if it fails, and otherwise tells the watchers of what it changes.
func TestEveryCommandAtTheExtremes(t *testing.T) {
	for seed, opts := range []inred.Options{
		{MaxMemory: 1 << 20},
		{MaxMemory: 1 << 20, Thresholds: neverCompact, Policy: inred.AllKeysLFU, OnRemove: func(inred.Removal) {}},
		{MaxMemory: 1 << 20, MaxKeys: len(sampleKeys), Policy: inred.NoEviction},
	} {
		t.Run(numbered("seed=", seed), func(t *testing.T) {
			t.Parallel()
			opts.Now = new(manualClock).now
			s, r := newStore(t, opts), seeded(seed)
			addSamples(s)
			before := contents(s)
			for _, name := range commandNames() {
				for range work(32) {
					watch := must(s.Watch(sampleKeys...))
					call, _, err := callAtRandom(r, s, name)
					noticed := errors.Is(watch.Atomic(nil, func(*inred.Tx) error { return nil }), inred.ErrChanged)
					after := contents(s)
					if broken := invariantsOf(s); broken != nil {
						require.NoError(t, broken, call())
					}
					if maps.Equal(before, after) {
						continue
					}
					if err != nil && !mayFailHalfway(name, err) {
						require.Equal(t, before, after, "%s: %v", call(), err)
					}
					if !noticed && slices.ContainsFunc(sampleKeys, func(key string) bool { return key != "stream" && before[key] != after[key] }) {
						require.Fail(t, "a watcher missed a change", call())
					}
					addSamples(s)
				}
			}
		})
	}
}

// requireRefusal shows that no command succeeds, and that each can give want.
func requireRefusal(t *testing.T, receiver any, want error, except ...string) {
	r := seeded(1)
	for _, name := range commandNames() {
		refused := slices.Contains(except, name)
		for try := 0; !refused && try < 1000; try++ {
			call, _, err := callAtRandom(r, receiver, name)
			if err == nil && call() != name+" []" { // with no keys there is nothing to refuse
				require.Fail(t, "not refused", call())
			}
			refused = errors.Is(err, want)
		}
		require.True(t, refused, name)
	}
}

func TestEveryCommandRefusesAClosedStore(t *testing.T) {
	s := newStore(t, inred.Options{})
	addSamples(s)
	require.NoError(t, s.Close())
	requireRefusal(t, s, inred.ErrClosed, "Restore", "CFLoadChunk")
}

func TestEveryCommandRefusesAKeptTx(t *testing.T) {
	s := newStore(t, inred.Options{})
	addSamples(s)
	var kept *inred.Tx
	require.NoError(t, s.AtomicAll(func(tx *inred.Tx) error { kept = tx; return nil }))
	requireRefusal(t, kept, inred.ErrTxDone, "Publish", "Restore", "CFLoadChunk")
}

func TestEveryCommandRefusesAnUnnamedKey(t *testing.T) {
	s := newStore(t, inred.Options{})
	addSamples(s)
	// So many names lock every shard, so it is the names that refuse.
	require.NoError(t, s.Atomic(series("named", 2000), func(tx *inred.Tx) error {
		requireRefusal(t, tx, inred.ErrKeyNotNamed, "Publish", "Restore", "CFLoadChunk")
		return nil
	}))
}

func TestEveryCommandWorksAsAStep(t *testing.T) {
	clock := new(manualClock)
	alone := newStore(t, inred.Options{MaxMemory: 1 << 20, Now: clock.now})
	stepped := newStore(t, inred.Options{MaxMemory: 1 << 20, Now: clock.now})
	for seed, name := range commandNames() {
		if strings.HasPrefix(name, "SPop") {
			continue
		}
		addSamples(alone)
		addSamples(stepped)
		r1, r2 := seeded(seed), seeded(seed)
		require.NoError(t, stepped.AtomicAll(func(tx *inred.Tx) error {
			for range work(20) {
				call, _, want := callAtRandom(r1, alone, name)
				if _, _, got := callAtRandom(r2, tx, name); (got == nil) != (want == nil) {
					require.Fail(t, "a step and a lone call disagree", "%s: %v, and alone %v", call(), got, want)
				}
			}
			return nil
		}))
		require.Equal(t, contents(alone), contents(stepped), name)
		require.NoError(t, invariantsOf(stepped), name)
	}
}

func TestResultsThatAnArgumentSizesAreRefused(t *testing.T) {
	s := newStore(t, inred.Options{})
	addSamples(s)
	for _, count := range []int{math.MinInt, math.MinInt + 1, -1 << 30} {
		require.ErrorIs(t, errorOf(s.SRandMemberN("set", count)), inred.ErrTooLarge)
		require.ErrorIs(t, errorOf(s.HRandField("hash", count)), inred.ErrTooLarge)
		require.ErrorIs(t, errorOf(s.HRandFieldWithValues("hash", count)), inred.ErrTooLarge)
		require.ErrorIs(t, errorOf(s.ZRandMember("zset", count)), inred.ErrTooLarge)
	}
	for _, offset := range []int64{512 << 20, math.MaxInt64} {
		require.ErrorIs(t, errorOf(s.SetRange("raw", offset, "x")), inred.ErrTooLarge)
	}
	require.ErrorIs(t, errorOf(s.SetBit("raw", 1<<32, true)), inred.ErrOutOfRange)
	require.ErrorContains(t, errorOf(s.SetBit("raw", 1<<32, true)), "inred/sparse")
	require.ErrorIs(t, s.BFReserve("filter", bloom.Options{Capacity: 1e18}), inred.ErrTooLarge)
	keys, next, err := s.Scan(0, inred.ScanArgs{Count: math.MaxInt})
	require.ElementsMatch(t, sampleKeys, must(keys, err))
	require.Zero(t, next)
}

func TestOddFilterOptionsFailOrWork(t *testing.T) {
	s := newStore(t, inred.Options{MaxMemory: 1 << 20})
	for _, rate := range []float64{-1, 0, 1e-300, 0.99, 1, 2, math.NaN()} {
		for _, capacity := range []int64{-1, 0, 1, 3, 1e18} {
			if s.BFReserve("filter", bloom.Options{Rate: rate, Capacity: capacity}) == nil {
				must(s.BFMAdd("filter", series("item", 20)...))
				require.NotContains(t, must(s.BFMExists("filter", series("item", 20)...)), false)
				require.Equal(t, 1, must(s.Del("filter")))
			}
			require.Zero(t, must(s.DBSize()))
		}
	}
}
