package aof

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

var long = flag.Bool("long", false, "kill the writing process 200 times under each policy")

const victimDir, victimPolicy, victimExits, victimWriters = "AOF_TEST_VICTIM_DIR", "AOF_TEST_VICTIM_POLICY", "AOF_TEST_VICTIM_EXITS", 4

func TestMain(m *testing.M) {
	dir := os.Getenv(victimDir)
	if dir == "" {
		m.Run()
		return
	}
	opts := Options{RewriteMinBytes: 4 << 10, RewritePercent: 1}
	must(0, opts.Sync.UnmarshalText([]byte(os.Getenv(victimPolicy))))
	s := must(Open(dir, opts))
	if os.Getenv(victimExits) == "" {
		writeUntilKilled(s)
		return
	}
	for range 100 {
		must(s.Incr("n"))
	}
	os.Exit(0)
}

func newVictim(dir string, policy SyncPolicy) *exec.Cmd {
	victim := exec.Command(os.Args[0])
	victim.Env, victim.Stderr = append(os.Environ(), victimDir+"="+dir, victimPolicy+"="+policy.String()), os.Stderr
	return victim
}

func TestAnExitWithoutCloseLosesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, policy := range policies {
		victim := newVictim(dir, policy)
		victim.Env = append(victim.Env, victimExits+"=yes", "GORACE=atexit_sleep_ms=0")
		require.NoError(t, victim.Run())
	}
	assert.Equal(t, "300", must(mustOpen(t, dir, Options{}).Get("n")))
}

// writeUntilKilled prints each write once it is acknowledged.
func writeUntilKilled(s *Store) {
	for i := range victimWriters {
		go func() {
			for {
				fmt.Println(i, must(advance(s, strconv.Itoa(i))))
			}
		}()
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // ends if the test does
}

func TestKillsLoseNothingAcknowledged(t *testing.T) {
	kills := 6
	if *long {
		kills = 200 * len(policies)
	}
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	var acknowledged [victimWriters]int64
	withinRewrite := 0
	for kill := range kills {
		victim := newVictim(dir, policies[kill%len(policies)])
		must(victim.StdinPipe())
		out := bufio.NewReader(must(victim.StdoutPipe()))
		require.NoError(t, victim.Start())
		if kill%10 != 9 { // which may strike during Open
			must(out.Peek(1))
			_, err := Open(dir, Options{})
			require.ErrorIs(t, err, ErrLocked)
		}
		time.AfterFunc(time.Duration(r.Int64N(int64(40*time.Millisecond))), func() { _ = victim.Process.Kill() })
		for line := range strings.Lines(string(must(io.ReadAll(out)))) {
			var i int
			var n int64
			must(fmt.Sscan(line, &i, &n))
			acknowledged[i] = n
		}
		require.Error(t, victim.Wait())
		require.NotEqual(t, 2, victim.ProcessState.ExitCode(), "it panicked")
		if len(files(dir)) > 3 {
			withinRewrite++
		}

		s := mustOpen(t, dir, Options{})
		for i, want := range acknowledged {
			acknowledged[i] = reached(t, s, strconv.Itoa(i))
			require.Contains(t, []int64{want, want + 1}, acknowledged[i], "kill %d", kill)
		}
		if kill%2 == 0 { // so that files of this rewrite do not count for the next kill
			require.NoError(t, s.Rewrite(t.Context()))
		}
		require.NoError(t, s.Close())
	}
	t.Logf("%d kills, %d with a rewrite unfinished; writes: %v", kills, withinRewrite, acknowledged)
	assert.True(t, !*long || withinRewrite > 10)
}

// Each step of the disk fails in turn, once or for good, and then the power may too.
func TestDiskFailuresLoseNothingAcknowledged(t *testing.T) {
	for _, forGood := range []bool{false, true} {
		for failAt := int64(1); ; failAt++ {
			disk, dir := new(testDisk), t.TempDir()
			var steps atomic.Int64
			disk.before(func(string) error {
				if n := steps.Add(1); n == failAt || (forGood && n > failAt) {
					return errDisk
				}
				return nil
			})
			var acknowledged int64
			if s, err := open(t.Context(), dir, Options{Sync: SyncAlways}, disk, false); err == nil {
				for range 3 {
					if n, err := advance(s, "n"); err == nil {
						acknowledged = n
					}
					_ = s.Rewrite(t.Context())
				}
				assert.Equal(t, s.Status().Err != nil, s.Close() != nil)
			}
			if failAt%2 == 0 || forGood {
				disk.losePower()
			}
			s := openOn(t, new(testDisk), dir, Options{})
			require.Contains(t, []int64{acknowledged, acknowledged + 1}, reached(t, s, "n"), "step %d of %v", failAt, disk.steps)
			require.NoError(t, s.Close())
			if steps.Load() < failAt {
				require.EqualValues(t, 3, acknowledged)
				break
			}
		}
	}
}

func TestFailedLogRefusesWrites(t *testing.T) {
	for _, policy := range policies {
		for _, step := range []string{"write", "sync"} {
			disk := new(testDisk)
			s := openOn(t, disk, t.TempDir(), Options{Sync: policy})
			require.NoError(t, s.Set("k", "safe"))
			require.NoError(t, s.Sync())
			disk.failing(step)
			if err := s.Set("other", "v"); policy == SyncAlways {
				require.ErrorIs(t, err, inred.ErrNotDurable)
			}
			require.ErrorIs(t, s.Sync(), errDisk)

			disk.before(nil)
			err := s.Set("k", "refused")
			require.ErrorIs(t, err, inred.ErrLogFailed)
			require.ErrorIs(t, err, errDisk)
			require.ErrorIs(t, s.Rewrite(t.Context()), errDisk)
			require.ErrorIs(t, s.Status().Err, errDisk)
			assert.Equal(t, "safe", must(s.Get("k")))
			require.ErrorIs(t, s.Close(), errDisk)
			assert.Equal(t, "safe", must(reopen(t, s).Get("k")))
		}
	}
}

func TestRealRenameFailureLeavesTheLogWorking(t *testing.T) {
	s := mustOpen(t, t.TempDir(), Options{})
	must(advance(s, "n"))
	require.NoError(t, os.MkdirAll(s.dir.path(basePart(2).name+"/in the way"), 0o700))
	require.Error(t, s.Rewrite(t.Context()))
	must(advance(s, "n"))
	assert.EqualValues(t, 2, reached(t, reopen(t, s), "n"))
}
