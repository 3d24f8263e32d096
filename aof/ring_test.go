//go:build unix

package aof

import (
	"bytes"
	"flag"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

var writeRing = flag.String("write-ring", "", "write a directory like testdata/ring to this path")

// remains returns the files that a store would leave if its process died now.
func remains(s *Store) map[string]string {
	all := files(s.dir.root)
	all[ringName] = string(must(os.ReadFile(s.dir.path(ringName))))
	return all
}

func openRemains(t *testing.T, all map[string]string) *Store {
	return openOn(t, new(testDisk), writeFiles(t.TempDir(), all), Options{})
}

// stall holds up writes to files until the function that it returns is called.
func stall(disk *testDisk) (resume func()) {
	release := make(chan struct{})
	disk.before(func(step string) error {
		if step == "write" {
			<-release
		}
		return nil
	})
	return func() { close(release) }
}

// diedInARewrite has made nine calls: five are in the first file, and the ring,
// which has wrapped, holds two more for that file and two for the next.
func diedInARewrite(t *testing.T) (all map[string]string) {
	synctest.Test(t, func(t *testing.T) {
		disk := new(testDisk)
		s := openOn(t, disk, t.TempDir(), Options{})
		advanceBy := func(n int) {
			for range n {
				must(advance(s, "n"))
			}
		}
		advanceBy(5)
		must(0, s.Set("padding", strings.Repeat("v", 300)))
		require.NoError(t, s.Sync())
		defer stall(disk)()
		advanceBy(2)
		s.journal.switchTo(must(s.dir.extend()))
		advanceBy(2)
		all = remains(s)
	})
	return all
}

func TestTheRingContinuesTwoFiles(t *testing.T) {
	if *writeRing != "" {
		writeFiles(*writeRing, diedInARewrite(t))
	}
	stored := files("testdata/ring")
	stored[ringName] = string(must(os.ReadFile(filepath.Join("testdata/ring", ringName))))
	for _, all := range []map[string]string{stored, diedInARewrite(t)} {
		require.Equal(t, 5, strings.Count(all[firstIncr]+all[incrPart(2).name], "EXEC"))
		s := openRemains(t, all)
		assert.EqualValues(t, 9, reached(t, s, "n"))
		assert.Zero(t, s.Status().Torn)
		mended := files(s.dir.root)
		must(advance(s, "n"))
		require.NoError(t, s.Close())
		assert.NoFileExists(t, s.dir.path(ringName))
		assert.EqualValues(t, 10, reached(t, reopen(t, s), "n"))

		// The process may die in any write, also in those of the recovery.
		first, second := mended[firstIncr], mended[incrPart(2).name]
		for n := len(all[firstIncr]); n <= len(first+second); n += 7 {
			cut := maps.Clone(all)
			cut[firstIncr], cut[incrPart(2).name] = first[:min(n, len(first))], second[:max(n-len(first), 0)]
			s := openRemains(t, cut)
			require.EqualValues(t, 9, reached(t, s, "n"), n)
			require.Equal(t, mended, files(s.dir.root))
		}
	}
}

// After a loss of power, any part of the ring may be stale.
func TestADamagedRingLeavesNoHoleInHistory(t *testing.T) {
	all, seen := diedInARewrite(t), map[int64]bool{}
	sound := all[ringName]
	for at := len(ringMagic); at < len(sound); at += 1 + at/ringHeader*4 {
		all[ringName] = sound[:at] + string([]byte{sound[at] ^ 1}) + sound[at+1:]
		seen[reached(t, openRemains(t, all), "n")] = true
	}
	assert.Equal(t, map[int64]bool{5: true, 7: true, 9: true}, seen)

	for _, stale := range []string{"", sound[:100], strings.Repeat("\x00", len(sound))} {
		all[ringName] = stale
		assert.EqualValues(t, 5, reached(t, openRemains(t, all), "n"))
	}
	all[ringName] = strings.Replace(sound, ringMagic, "INRING02", 1)
	_, err := Open(writeFiles(t.TempDir(), all), Options{})
	assert.ErrorIs(t, err, errRingVersion)
}

func TestTheRingIsVoidOnceRedisHasWritten(t *testing.T) {
	all := diedInARewrite(t)
	all[incrPart(2).name] = request("SET", "from", "redis")
	s := openRemains(t, all)
	assert.EqualValues(t, 5, reached(t, s, "n"))
	assert.Equal(t, "redis", must(s.Get("from")))
}

// Calls of all sizes, some past the ring's, meet a disk that stalls and rewrites that switch files.
func TestWhatHasReturnedIsInTheRingOrTheFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, r := new(testDisk), rand.New(rand.NewPCG(1, 2))
		s := openOn(t, disk, t.TempDir(), Options{Sync: SyncNever})
		turn := make(chan struct{})
		disk.before(func(step string) error {
			if step == "write" {
				<-turn
			}
			return nil
		})
		defer close(turn)
		returned := make(chan int, 1000)
		var length, want, waited int
		for range 150 {
			switch n := r.IntN(10); {
			case n < 6:
				size := 1 + r.IntN([]int{10, 10, 200, 2 * testRingBytes}[r.IntN(4)])
				length += size
				go func() { returned <- must(s.Append("k", strings.Repeat("v", size))) }()
			case n < 9:
				poke(turn)
			case s.journal.next == nil:
				s.journal.switchTo(must(s.dir.extend()))
			}
			synctest.Wait()
			for len(returned) > 0 {
				want = max(want, <-returned)
			}
			if want < length {
				waited++
			}
			after := openRemains(t, remains(s))
			require.GreaterOrEqual(t, must(after.StrLen("k")), want)
			require.NoError(t, after.Close())
		}
		assert.Positive(t, waited)
		assert.Greater(t, want, 5*testRingBytes)
	})
}

func TestWritesWaitForTheFileWithoutARing(t *testing.T) {
	for _, fault := range []string{"cannot map", "truncated"} {
		disk := new(testDisk)
		if fault == "cannot map" {
			disk.failing("map")
		}
		s := openOn(t, disk, t.TempDir(), Options{})
		if fault == "truncated" {
			require.NoError(t, os.Truncate(s.dir.path(ringName), 0))
		}
		for n := range 5 {
			must(advance(s, "n"))
			require.Equal(t, n+1, strings.Count(files(s.dir.root)[firstIncr], "EXEC"), fault)
		}
	}
}

func TestTheRingKeepsWhatAFailedDiskDidNotTake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, full := new(testDisk), make(chan error)
		s := openOn(t, disk, t.TempDir(), Options{})
		disk.before(func(string) error { return <-full })
		must(advance(s, "n"))
		must(advance(s, "n"))
		full <- errDisk
		synctest.Wait()
		require.ErrorIs(t, s.Set("k", "v"), inred.ErrLogFailed)
		require.ErrorIs(t, s.Close(), errDisk)
		assert.EqualValues(t, 2, reached(t, openOn(t, new(testDisk), s.dir.root, Options{}), "n"))
	})
}

func FuzzRing(f *testing.F) {
	f.Add(must(os.ReadFile(filepath.Join("testdata/ring", ringName))), []byte("bytes"), uint32(1<<32-2), uint32(1020))
	f.Fuzz(func(t *testing.T, content, added []byte, size, ticket uint32) {
		before := tip{seq: 2, size: int64(size)}
		if left, err := parseLeftovers(content); err == nil {
			require.LessOrEqual(t, len(left.after(before, true)), len(content))
		}

		r := newRing(make([]byte, ringHeader+testRingBytes))
		added = added[:min(len(added), testRingBytes)]
		after := tip{seal{sum: crc32.Checksum(added, castagnoli)}, 2, before.size + int64(len(added)), 0}
		require.NoError(t, r.put(uint64(ticket), added, nil, &after))
		require.True(t, bytes.Equal(added, must(parseLeftovers(r.memory)).after(before, true)))
	})
}
