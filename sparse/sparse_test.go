package sparse

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/test/heaptest"
)

const top = math.MaxUint64

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func newStore(t *testing.T, opts inred.Options) *inred.Store {
	s := must(inred.New(opts))
	t.Cleanup(func() { assert.NoError(t, errors.Join(bridge.Scope(s).Keyspace().Check(), s.Close())) })
	return s
}

func collect(seq iter.Seq2[uint64, error]) []uint64 {
	ids := []uint64{}
	for id, err := range seq {
		ids = append(ids, must(id, err))
	}
	return ids
}

// check returns the first broken invariant, or nil.
func (b *bitmap) check() error {
	count, heap := uint64(0), 0
	for i, p := range b.pages {
		count, heap = count+p.bits.GetCardinality(), heap+p.heap
		if p.bits.IsEmpty() {
			if len(b.pages) > 1 {
				return fmt.Errorf("invariant 1: page %d is empty", i)
			}
		} else if p.start != b.starts[i] || p.start&containerMask != 0 || b.find(p.bits.Minimum()) != i || b.find(p.bits.Maximum()) != i {
			return fmt.Errorf("invariant 2: page %d", i)
		}
		if err := p.bits.Validate(); err != nil {
			return err
		}
	}
	if len(b.pages) == 0 || count != b.count || heap != b.heap {
		return fmt.Errorf("invariant 3: %d members in %d bytes, not %d in %d", count, heap, b.count, b.heap)
	}
	return nil
}

// someID is dense, clustered or scattered, and often at an edge.
func someID(r *rand.Rand) uint64 {
	switch r.IntN(8) {
	case 0:
		return []uint64{0, 1, 65535, 65536, 1<<32 - 1, 1 << 32, 1 << 63, top - 65536, top - 1, top}[r.IntN(10)]
	case 1:
		return r.Uint64N(100_000)
	case 2:
		return 1<<32 - 1<<25 + r.Uint64N(1<<26)
	}
	return r.Uint64N(3000) * (top / 3000)
}

// change makes the same random write to a key and to a plain bitmap.
func change(t *testing.T, r *rand.Rand, s Bitmaps, key string, model *roaring64.Bitmap) {
	ids := make([]uint64, 1+r.IntN(1<<r.IntN(10)))
	for i := range ids {
		ids[i] = someID(r)
	}
	first, before := ids[0], model.GetCardinality()
	last := first + min(r.Uint64N(1<<r.IntN(13)), top-first)
	var n uint64
	switch r.IntN(12) {
	case 0, 1:
		n = -uint64(must(s.Remove(key, ids...)))
		model.AndNot(roaring64.BitmapOf(ids...))
	case 2:
		n = must(s.AddRange(key, first, last))
		model.AddRange(first, last)
		model.Add(last)
	case 3:
		if r.IntN(3) == 0 {
			last = max(first, someID(r))
		}
		n = -must(s.RemoveRange(key, first, last))
		model.RemoveRange(first, last)
		model.Remove(last)
	case 4:
		slices.Sort(ids)
		fallthrough
	default:
		n = uint64(must(s.Add(key, ids...)))
		model.AddMany(ids)
	}
	require.Equal(t, model.GetCardinality(), before+n)
}

func requireHolds(t *testing.T, s Bitmaps, key string, want *roaring64.Bitmap) (pages int) {
	t.Helper()
	require.True(t, want.Equals(must(s.Get(key))), key)
	return must(s.scope.ViewObject(key, nil, func(b *bitmap) (int, error) { return len(b.pages), b.check() }))
}

func TestAgreesWithOnePlainBitmap(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 2)), In(newStore(t, inred.Options{MaxMemory: 64 << 20}))
	keys, models, most := []string{"a", "b"}, []*roaring64.Bitmap{roaring64.New(), roaring64.New()}, 0
	for step := range 400 {
		key, model := keys[step%2], models[step%2]
		change(t, r, s, key, model)
		id, other := someID(r), someID(r)
		require.Equal(t, model.Contains(id), must(s.Contains(key, id)))
		require.Equal(t, model.Rank(id), must(s.Rank(key, id)))
		if step%15 != 14 {
			continue
		}
		most = max(most, requireHolds(t, s, key, model))
		all := model.ToArray()
		between := slices.DeleteFunc(slices.Clone(all), func(x uint64) bool { return x < id || x > other })
		require.True(t, slices.Equal(between, collect(s.Between(key, id, other))))
		require.True(t, slices.Equal(between, must(s.Range(key, id, other, -1))))
		require.True(t, slices.Equal(between[:min(3, len(between))], must(s.Range(key, id, other, 3))))
		require.EqualValues(t, len(between), must(s.CountRange(key, id, other)))
		require.True(t, slices.Equal(all, collect(s.All(key))))
		if i := r.IntN(len(all) + 1); i < len(all) {
			require.Equal(t, []uint64{all[0], all[i], all[len(all)-1]}, []uint64{must(s.Min(key)), must(s.Select(key, uint64(i))), must(s.Max(key))})
		}
		slices.Reverse(all)
		require.True(t, slices.Equal(all, collect(s.Backward(key))))

		op := Op(step / 15 % 4)
		want := operations[op](models[0], models[1])
		require.Equal(t, want.GetCardinality(), must(s.CombineInto("c", op, "a", "b")))
		requireHolds(t, s, "c", want)
		require.True(t, operations[op](want, model).Equals(must(s.Combine(op, "a", "b", key))))
		change(t, r, s, "c", want) // must not reach the sources

		require.NoError(t, s.Import("c", must(s.Export(key))))
		requireHolds(t, s, "c", model)
		require.NoError(t, s.Set("c", model))
		requireHolds(t, s, "c", model)
		must(s.RemoveRange("c", 7, top-7))
	}
	require.Greater(t, most, 10)
}

func TestEdges(t *testing.T) {
	store := newStore(t, inred.Options{MaxMemory: 1 << 20, Policy: inred.NoEviction})
	s := In(store)
	require.NoError(t, store.Set("text", "v"))
	for _, err := range []error{
		errorOf(s.Add("text", 1)), errorOf(s.Contains("text", 1)), errorOf(s.Get("text")), errorOf(s.AddRange("text", 2, 1)),
		errorOf(s.CombineInto("c", Or, "none", "text")), errorOf(s.RemoveRange("text", 1, 2)),
	} {
		assert.ErrorIs(t, err, inred.ErrWrongType)
	}
	for _, err := range s.All("text") {
		assert.ErrorIs(t, err, inred.ErrWrongType)
	}
	assert.ErrorIs(t, errorOf(s.Max("none")), inred.ErrNotFound)
	assert.ErrorIs(t, errorOf(s.Combine(Or)), inred.ErrNoKeys)
	assert.ErrorIs(t, errorOf(s.Combine(AndNot+1, "none")), inred.ErrInvalid)
	assert.ErrorIs(t, errorOf(s.AddRange("a", 0, top)), inred.ErrTooLarge)
	assert.ErrorIs(t, errorOf(s.AddRange("a", 0, 1<<32-1)), inred.ErrOutOfMemory)
	assert.ErrorIs(t, s.Import("a", must(roaring.BitmapOf(1, 2).ToBytes())), inred.ErrCorrupt)
	assert.ErrorIs(t, s.Import("a", append(must(s.Export("none")), 0)), inred.ErrCorrupt)
	assert.Zero(t, must(s.Add("a"))+must(s.Remove("a", 1))+len(must(s.Range("a", 0, top, -1))))
	assert.Zero(t, must(s.AddRange("a", 2, 1))+must(s.CombineInto("a", Or, "none")))
	assert.Equal(t, 1, must(store.DBSize()))

	must(s.AddRange("a", top-1<<27+1, top))
	assert.Equal(t, Type, must(store.Type("a")))
	assert.ErrorIs(t, errorOf(s.Range("a", 0, top, -1)), inred.ErrTooLarge)
	assert.ErrorIs(t, errorOf(s.Select("a", 1<<27)), inred.ErrNotFound)
	must(s.RemoveRange("a", 0, top-2*walkBatch))
	seen := 0
	for id, err := range s.All("a") {
		seen += must(s.Remove("a", must(id, err)))
	}
	assert.Equal(t, []int{2 * walkBatch, 1}, []int{seen, must(store.DBSize())})

	// Scattered members fill the bound, and are refused there.
	r := rand.New(rand.NewPCG(1, 2))
	var err error
	for err == nil {
		_, err = s.Add("a", r.Uint64())
	}
	assert.ErrorIs(t, err, inred.ErrOutOfMemory)
	assert.InEpsilon(t, 1<<20, store.Stats().Bytes, 0.05)
}

func TestSizeFollowsTheHeap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		bitmaps, members int
		id               func(i uint64) uint64
	}{
		"dense":     {1, 600_000, func(i uint64) uint64 { return 9 * i }},
		"clustered": {1, 200_000, func(uint64) uint64 { return r.Uint64N(1 << 26) }},
		"32 bits":   {1, 30_000, func(uint64) uint64 { return r.Uint64N(1 << 32) }},
		"64 bits":   {1, 10_000, func(uint64) uint64 { return r.Uint64() }},
		"in order":  {1, 10_000, func(i uint64) uint64 { return i << 33 }},
		"small":     {1000, 30, func(i uint64) uint64 { return i + i/20*r.Uint64() }},
	} {
		all, before := make([]*bitmap, c.bitmaps), heaptest.Live()
		compare := func() {
			size := 0
			for _, b := range all {
				size += b.Size()
			}
			assert.InEpsilon(t, heaptest.Live()-before, size, 0.3, name)
		}
		for i := range all {
			all[i] = newBitmap()
			for j := range c.members {
				all[i].add(c.id(uint64(j)))
			}
		}
		compare()
		for _, b := range all {
			for i, id := range b.whole().ToArray() {
				if i%4 > 0 {
					b.remove(id)
				}
			}
		}
		compare()
		require.NoError(t, all[0].check())
	}
}

func TestVersionsAgreeWithCopies(t *testing.T) {
	r, s, model := rand.New(rand.NewPCG(3, 4)), In(newStore(t, inred.Options{})), roaring64.New()
	const anchor = 12345678901 // keeps the key's value the same object
	must(s.Add("a", anchor))
	model.Add(anchor)
	b := must(s.scope.ViewObject("a", nil, func(b *bitmap) (*bitmap, error) { return b, nil }))
	var versions [3]value.Version
	var copies [3]*roaring64.Bitmap
	for range 400 {
		change(t, r, s, "a", model)
		switch i, op := r.IntN(3), r.IntN(10); {
		case versions[i] == nil:
			versions[i], copies[i] = b.Version(), model.Clone()
		case op < 2:
			versions[i].Release()
			versions[i] = nil
		case op == 2:
			must(s.scope.Edit("a", kind, 1<<20, nil, func(*keyspace.Key, *bitmap) (bool, error) {
				versions[i].Restore()
				return true, nil
			}))
			model = copies[i].Clone()
			requireHolds(t, s, "a", model)
		case op == 3:
			e := rdb.NewEncoder(0)
			for versions[i].Encode(e) {
				change(t, r, s, "a", model)
			}
			read := must(rdb.ParseDump(e.Dump(), value.Decoder(nil))).Object.(*bitmap)
			require.NoError(t, read.check())
			require.True(t, copies[i].Equals(read.whole()))
		}
	}
}

func TestAWriteThatChangesNothingLeavesASaveWhole(t *testing.T) {
	const far = 1 << 60
	for name, write := range map[string]func(Bitmaps) (int, error){
		"add":    func(s Bitmaps) (int, error) { return s.Add("a", far) },
		"remove": func(s Bitmaps) (int, error) { return s.Remove("a", far+5) },
	} {
		s := In(newStore(t, inred.Options{}))
		for i := range uint64(1000) {
			must(s.Add("a", i<<32))
		}
		must(s.AddRange("a", far, far+100_000))
		must(s.RemoveRange("a", far+1, far+100_000)) // leaves a run that an array would hold in less
		v := must(s.scope.ViewObject("a", nil, func(b *bitmap) (value.Version, error) { return b.Version(), nil }))
		e := rdb.NewEncoder(0)
		for v.Encode(e) {
			require.Zero(t, must(write(s)))
		}
		read, err := rdb.ParseDump(e.Dump(), value.Decoder(nil))
		if assert.NoError(t, err, name) {
			requireHolds(t, s, "a", read.Object.(*bitmap).whole())
		}
	}
}

func TestRollbackCostsWhatChanged(t *testing.T) {
	store, bits := newStore(t, inred.Options{}), roaring64.New()
	for i := range uint64(20_000) {
		bits.Add(i << 32)
	}
	require.NoError(t, In(store).Set("a", bits))
	before, abandoned := heaptest.Allocated(), errors.New("abandoned")
	require.ErrorIs(t, store.Atomic([]string{"a"}, func(tx *inred.Tx) error {
		must(In(tx).Add("a", 5))
		must(In(tx).RemoveRange("a", 1<<40, 1<<46))
		return abandoned
	}), abandoned)
	assert.Less(t, heaptest.Allocated()-before, store.Stats().Bytes/20)
	requireHolds(t, In(store), "a", bits)
}

func TestLogAndSaveRebuildTheBitmaps(t *testing.T) {
	r, dir, model := rand.New(rand.NewPCG(5, 6)), t.TempDir(), roaring64.New()
	opts := aof.Options{Sync: aof.SyncNever}
	store := must(aof.Open(dir, opts))
	for round := range 3 {
		for step := range 30 {
			change(t, r, In(store.Store), "a", model)
			_ = store.Atomic([]string{"a"}, func(tx *inred.Tx) error {
				change(t, r, In(tx), "a", model.Clone())
				return errors.New("abandoned")
			})
			if round == 1 && step == 15 {
				require.NoError(t, store.Rewrite(t.Context()))
			}
		}
		must(In(store.Store).CombineInto("copy", Or, "a"))
		must(store.Expire("a", time.Hour))
		require.NoError(t, store.Close())
		store = must(aof.Open(dir, opts))
		requireHolds(t, In(store.Store), "a", model)
		requireHolds(t, In(store.Store), "copy", model)
		require.Positive(t, must(store.TTL("a")))
	}
	require.NoError(t, store.Close())
}

// Each transaction moves a member, so every reader and every save must count the same.
func TestReadsAndSavesBesideWrites(t *testing.T) {
	const n = 2000
	store, bits := newStore(t, inred.Options{}), roaring64.New()
	for i := range uint64(n) {
		bits.Add(i << 31)
	}
	require.NoError(t, In(store).Set("a", bits))
	var others sync.WaitGroup
	for range 2 {
		others.Go(func() {
			for range 5 {
				var file bytes.Buffer
				must(store.Save(&file))
				loaded := newStore(t, inred.Options{})
				must(loaded.Load(&file))
				assert.EqualValues(t, n, must(In(loaded).Count("a")))
				assert.EqualValues(t, n, must(In(store).Combine(Or, "a", "a")).GetCardinality())
			}
		})
	}
	for i := range uint64(300) {
		require.NoError(t, store.Atomic([]string{"a"}, func(tx *inred.Tx) error {
			return errors.Join(errorOf(In(tx).Remove("a", i*6<<31)), errorOf(In(tx).Add("a", i<<20+1)))
		}))
	}
	others.Wait()
}

// writeFixture made testdata/log: first its snapshot, and again its commands. It
// has the two counting sketches too, so that their kinds need no test binary.
func writeFixture(s *inred.Store, prefix string) {
	b := In(s)
	for i := range uint64(200) {
		must(b.Add(prefix+"sparse", i<<40, top-i))
	}
	must(b.AddRange(prefix+"sparse", 10, 100_000))
	must(b.RemoveRange(prefix+"sparse", 20, 30))
	must(b.Remove(prefix+"sparse", top-3))
	must(b.CombineInto(prefix+"copy", Or, prefix+"sparse"))
	must(0, errors.Join(s.TopKReserve(prefix+"topk", 3), s.CMSInitByProb(prefix+"cms", 0.1, 0.2)))
	for i := range int64(100) {
		item := inred.Increment{Item: fmt.Sprint(i * i % 211), By: i % 5}
		must(s.TopKAdd(prefix+"topk", fmt.Sprint(i), "often"))
		must(s.TopKIncrBy(prefix+"topk", item))
		must(s.CMSIncrBy(prefix+"cms", item))
	}
	must(0, s.CMSMergeWithWeight(prefix+"cms", []string{prefix + "cms"}, []int64{3}))
}

func TestFixture(t *testing.T) {
	dir, want := t.TempDir(), newStore(t, inred.Options{})
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/log")))
	got := must(aof.Open(dir, aof.Options{}))
	defer got.Close()
	for _, prefix := range []string{"saved ", "logged "} {
		writeFixture(want, prefix)
		for _, key := range []string{prefix + "sparse", prefix + "copy"} {
			requireHolds(t, In(got.Store), key, must(In(want).Get(key)))
		}
		for _, key := range []string{prefix + "topk", prefix + "cms"} {
			assert.Equal(t, must(want.Dump(key)), must(got.Dump(key)), key)
		}
	}
}

func TestPagesMustAscend(t *testing.T) {
	page := func(id uint64) []byte { return must(roaring64.BitmapOf(id).ToPortableBytes()) }
	assert.ErrorContains(t, errorOf(readPages(slices.Concat([]byte{1}, page(5), page(6)))), "out of order")
	assert.ErrorContains(t, errorOf(readPages(slices.Concat([]byte{2}, page(5)))), "version")
}

func FuzzDecode(f *testing.F) {
	bits := roaring64.BitmapOf(1, 5, 1<<16, 1<<40, top)
	f.Add(must(bits.ToPortableBytes()))
	bits.AddRange(60_000, 300_000)
	f.Add(must(bits.ToPortableBytes()))
	f.Add(slices.Concat(must(roaring64.BitmapOf(1).ToPortableBytes()), must(roaring64.BitmapOf(1<<16).ToPortableBytes())))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = parse(data)
		b, err := readPages(append([]byte{formatVersion}, data...))
		if err != nil {
			return
		}
		require.NoError(t, b.check())
		exported := must(b.whole().ToPortableBytes())
		require.True(t, b.whole().Equals(must(parse(bytes.Clone(exported))).whole()))
		require.Zero(t, combine(Xor, b, copyOf(b.whole())).count)
		b.add(70_000)
		b.editRange(3, 65_537, removeRange)
		require.NoError(t, b.check())
	})
}
