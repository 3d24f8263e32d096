package released

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/recipes"
)

func load(t *testing.T, file string, now time.Time) *inred.Store {
	s := must(inred.New(optionsAt(now)))
	t.Cleanup(func() { check(s.Close()) })
	must(s.LoadFile(t.Context(), "testdata/"+file, inred.LoadOptions{}))
	return s
}

func copyOf(t *testing.T, log string) string {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/"+log)))
	return dir
}

func open(t *testing.T, dir string, now time.Time) *aof.Store {
	s := must(aof.Open(dir, aof.Options{Store: optionsAt(now)}))
	t.Cleanup(func() { check(s.Close()) })
	require.Zero(t, s.Status().Torn)
	return s
}

func contents() []string {
	return strings.Split(strings.TrimSuffix(string(must(os.ReadFile("testdata/contents.txt"))), "\n"), "\n")
}

// later is when the files are opened, so that a time that is set anew shows.
var later = start.Add(time.Second)

func TestSnapshot(t *testing.T) {
	s := load(t, "dump.rdb", later)
	assert.Equal(t, contents(), describe(s))
	checkUse(t, s)
}

func TestLog(t *testing.T) {
	logged := func(lines []string) []string {
		return slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, seenWord) })
	}
	s := open(t, copyOf(t, "log"), later)
	assert.Equal(t, logged(contents()), logged(describe(s.Store)))
	checkUse(t, s.Store)

	// Today's code goes on with the same files, and then replaces them.
	dir := copyOf(t, "log")
	s = open(t, dir, later)
	check(s.Set("new", "v"))
	check(s.Close())
	s = open(t, dir, later)
	assert.Equal(t, "v", must(s.GetDel("new")))
	check(s.Rewrite(t.Context()))
	check(s.Close())
	s = open(t, dir, later)
	assert.Equal(t, logged(contents()), logged(describe(s.Store)))
	checkUse(t, s.Store)
}

// checkUse asks the packages that own some of the keys what those keys mean.
func checkUse(t *testing.T, s *inred.Store) {
	for _, p := range halves {
		assert.EqualValues(t, 20, must(s.PFCount(p+"sparse")))
		assert.InEpsilon(t, 2500, must(s.PFCount(p+"merged")), 0.02)

		c := users(s, p)
		for _, key := range []string{"lasting", "timed"} {
			assert.Equal(t, admin, must(c.Get(t.Context(), key)))
		}

		locker := must(recipes.NewLocker(s, p+"r:locks"))
		_, err := locker.TryAcquire("held", time.Minute)
		assert.ErrorIs(t, err, recipes.ErrLocked)
		assert.Greater(t, must(locker.TryAcquire("free", time.Minute)).Fence(), start.UnixMicro())

		for _, limiter := range limiters(s, p) {
			assert.Equal(t, recipes.Decision{Allowed: true}, must(limiter.AllowN(client, 3)))
			assert.False(t, must(limiter.Allow(client)).Allowed)
		}

		queue := must(recipes.NewQueue(s, p+"r:jobs", recipes.QueueOptions{}))
		assert.Equal(t, 3, must(queue.Len()))
		assert.Equal(t, "due", must(queue.TryClaim()).Payload)
		_, err = queue.TryClaim()
		assert.ErrorIs(t, err, recipes.ErrNoJob)
	}
}

func TestLeasesAndDelaysEndOnTime(t *testing.T) {
	now := start.Add(time.Minute + time.Millisecond)
	for _, s := range []*inred.Store{load(t, "dump.rdb", now), open(t, copyOf(t, "log"), now).Store} {
		for _, p := range halves {
			must(must(recipes.NewLocker(s, p+"r:locks")).TryAcquire("held", time.Minute))
			queue := must(recipes.NewQueue(s, p+"r:jobs", recipes.QueueOptions{}))
			for _, want := range []recipes.Job{{Payload: "due", Attempt: 1}, {Payload: "claimed", Attempt: 2}, {Payload: "delayed", Attempt: 1}} {
				job := must(queue.TryClaim())
				want.ID = job.ID
				assert.Equal(t, want, job)
			}
		}
	}
}

func TestFilesFromAClockAtTheZeroTime(t *testing.T) {
	now := time.Time{}.Add(time.Minute)
	logged := open(t, copyOf(t, "early"), now).Store
	for _, s := range []*inred.Store{logged, load(t, "early.rdb", now)} {
		for _, key := range []string{"set", "mset", "expire", "getex", "restore"} {
			assert.Equal(t, "v", must(s.Get(key)))
			assert.Equal(t, 59*time.Minute, must(s.TTL(key)), key)
		}
		assert.Equal(t, admin, must(users(s, "").Get(t.Context(), "timed")))
		assert.Equal(t, time.Minute, must(s.XInfoStreamFull("stream", 0)).Groups[0].PendingEntries[0].Idle)
	}
	// That release dropped the field at once, so only its log has it.
	assert.Equal(t, 59*time.Minute, must(logged.HTTL("hash", "timed"))[0].Value)

	for _, s := range []*inred.Store{open(t, copyOf(t, "early"), start).Store, load(t, "early.rdb", start)} {
		assert.ElementsMatch(t, []string{"lasting", "hash", "stream"}, must(s.Keys("*")))
		assert.Equal(t, []string{"lasting"}, must(s.HKeys("hash")))
	}
}
