package dict

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func hashItem(p *item) uint64 { return goodHash(p.key) }

func newItems(n int) []item {
	items := make([]item, n)
	for i := range items {
		items[i].key = i
	}
	return items
}

func tableOf(items []item) *Table[item] {
	t := new(Table[item])
	t.Init(hashItem)
	for i := range items {
		t.Insert(hashItem(&items[i]), &items[i])
	}
	return t
}

func TestTableSizeIsTheHeap(t *testing.T) {
	items := newItems(40_000)
	for _, n := range []int{1, 50, 200, 1000, 20_000} {
		requireSize(t, n, func() *Table[item] {
			table := tableOf(items[:2*n])
			for i := range n {
				table.Delete(goodHash(i), &items[i])
			}
			return table
		})
	}
}

func TestFirstAndBucket(t *testing.T) {
	items := newItems(3000)
	table, first := tableOf(items), 0
	for i := range items {
		require.True(t, slices.Contains(table.Bucket(nil, goodHash(i)), &items[i]))
		if table.First(goodHash(i)) == &items[i] {
			first++
		}
	}
	require.Greater(t, first, len(items)*97/100)
}

func TestStrangersAreNotReplacedOrRemoved(t *testing.T) {
	items := newItems(10)
	table, twin := tableOf(items), items[3]
	require.False(t, table.Replace(goodHash(3), &twin, &twin))
	require.False(t, table.Delete(goodHash(3), &twin))
	require.True(t, slices.Contains(slices.Collect(table.All()), &items[3]))
}

func TestInsertWithinPutsOffGrowing(t *testing.T) {
	items := newItems(segmentBuckets*crowdedLoad + 1)
	table := tableOf(items[:segmentBuckets*growLoad])
	for i := table.Len(); i < len(items); i++ {
		require.Equal(t, shape(segmentBuckets), table.dir.Load().shape())
		table.InsertWithin(goodHash(i), &items[i], 0)
	}
	require.Greater(t, table.dir.Load().shape(), shape(segmentBuckets))
	require.NoError(t, table.check())
}

func TestTableRefusesBadArguments(t *testing.T) {
	table := tableOf(newItems(10))
	for _, n := range []int{-1, math.MaxInt} {
		require.PanicsWithValue(t, "dict: Grow out of range", func() { table.Grow(n) })
	}
	require.Panics(t, func() { table.Insert(0, nil) })
	require.Panics(t, func() { table.Replace(goodHash(0), table.First(goodHash(0)), nil) })
	table.CopyFrom(table)
	require.Len(t, slices.Collect(table.All()), 10)
}

func TestTableRefusesOddAddresses(t *testing.T) {
	var table Table[byte]
	table.Init(func(*byte) uint64 { return 0 })
	bytes := make([]byte, 64)
	table.Insert(0, &bytes[0])
	require.Panics(t, func() { table.Insert(0, &bytes[1]) })
	require.NoError(t, table.check())
}

// Readers hold the table to its two promises: what they find was not out of date
// when they began, and they miss nothing unless a write overlaps.
func TestReadersBesideAWriter(t *testing.T) {
	const lasting = 40
	for _, keys := range []int{200, 6000} {
		table := newTable(goodHash)
		var versions [lasting]atomic.Int64
		var sequence atomic.Int64 // odd during a write
		var done atomic.Bool
		write := func(f func()) {
			sequence.Add(1)
			f()
			sequence.Add(1)
		}
		for key := range lasting {
			table.Set(key, 0)
		}
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				for i := 0; !done.Load(); i++ {
					key := i % lasting
					before, version := sequence.Load(), versions[key].Load()
					value, ok := table.Get(key)
					if (ok && int64(value) < version) || (!ok && before%2 == 0 && before == sequence.Load()) {
						t.Errorf("key %d: got %d, %t; want at least %d", key, value, ok, version)
						return
					}
					hash := goodHash(i % keys)
					table.Seek(hash).Load()
					if slices.Contains(table.Bucket(nil, hash), nil) {
						t.Error("Bucket returned nil")
					}
				}
			})
		}
		for step := range 36_000 {
			key, growing := lasting+step%keys, step/keys%2 == 0
			if growing {
				write(func() { table.Set(key, 0) })
			} else {
				write(func() { table.Delete(key) })
			}
			write(func() { table.Set(step%lasting, step) })
			versions[step%lasting].Store(int64(step))
		}
		done.Store(true)
		readers.Wait()
		require.NoError(t, table.check())
	}
}
