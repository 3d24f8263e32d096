package aof

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

var (
	policies  = []SyncPolicy{SyncAlways, SyncEverySecond, SyncNever}
	firstIncr = incrPart(1).name
	errDisk   = errors.New("injected disk failure")
)

// The names of the files of a log that Open has created.
var (
	usual                  = manifest{prefix: defaultPrefix}
	basePart, incrPart     = usual.basePart, usual.incrPart
	manifestName, ringName = usual.name(), usual.ringName()
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func mustOpen(t testing.TB, dir string, opts Options) *Store {
	t.Helper()
	return openOn(t, osDisk{}, dir, opts)
}

func openOn(t testing.TB, on disk, dir string, opts Options) *Store {
	t.Helper()
	s, err := open(t.Context(), dir, opts, on, false)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func reopen(t testing.TB, s *Store) *Store {
	t.Helper()
	require.NoError(t, s.Close())
	return mustOpen(t, s.dir.root, s.opts)
}

// files returns what a directory holds, except for the lock and the ring.
func files(dir string) map[string]string {
	all := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		if entry.Name() != lockName && entry.Name() != ringName {
			all[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
		}
	}
	return all
}

func writeFiles(dir string, all map[string]string) string {
	for name, content := range all {
		// Some file systems sync a file that is emptied and written again.
		f := must(os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE, 0o600))
		must(f.WriteString(content))
		must(0, errors.Join(f.Truncate(int64(len(content))), f.Close()))
	}
	return dir
}

// advance counts one on in two keys, as one transaction.
func advance(s *Store, name string) (n int64, err error) {
	err = s.Atomic([]string{name, name + ":twin"}, func(tx *inred.Tx) error {
		if n, err = tx.Incr(name); err == nil {
			_, err = tx.RPush(name+":twin", strconv.FormatInt(n, 10))
		}
		return err
	})
	return n, err
}

// reached returns how far advance has come, and checks that no call is half done.
func reached(t testing.TB, s *Store, name string) int64 {
	t.Helper()
	text, _ := s.Get(name)
	n, _ := strconv.ParseInt(text, 10, 64)
	require.EqualValues(t, n, must(s.LLen(name+":twin")))
	if n > 0 {
		require.Equal(t, text, must(s.LIndex(name+":twin", -1)))
	}
	return n
}

// A testDisk asks before each step whether to fail it, and knows what a loss of
// power would leave. It syncs only in its own books, which keeps tests quick.
type testDisk struct {
	mu     sync.Mutex
	ask    func(step string) error
	steps  []string
	synced map[string]int64
}

func (d *testDisk) step(name string) error {
	d.mu.Lock()
	d.steps = append(d.steps, name)
	ask := d.ask
	d.mu.Unlock()
	if ask == nil {
		return nil
	}
	return ask(name)
}

func (d *testDisk) before(ask func(step string) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ask = ask
}

func (d *testDisk) failing(step string) {
	d.before(func(name string) error { return map[string]error{step: errDisk}[name] })
}

func (d *testDisk) count(step string) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(d.steps), func(name string) bool { return name != step }))
}

func (d *testDisk) note(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.synced == nil {
		d.synced = map[string]int64{}
	}
	d.synced[path] = must(os.Stat(path)).Size()
}

func (d *testDisk) losePower() {
	for path, size := range d.synced {
		if err := os.Truncate(path, size); !errors.Is(err, os.ErrNotExist) {
			must(0, err)
		}
	}
}

func (d *testDisk) open(path string) (file, error) {
	if err := d.step("open"); err != nil {
		return nil, err
	}
	f := must(osDisk{}.open(path))
	d.note(path)
	return &testFile{f, d, path}, nil
}

func (d *testDisk) replace(path string, fill func(io.Writer) error) error {
	f := must(os.Create(path + ".1.tmp"))
	if err := errors.Join(d.step("fill"), fill(f), f.Close(), d.step("rename")); err != nil {
		return err
	}
	must(0, os.Rename(f.Name(), path))
	return d.syncDir(filepath.Dir(path))
}

func (d *testDisk) syncDir(string) error { return d.step("sync directory") }

// testRingBytes is small, so that the ring wraps and fills.
const testRingBytes = 1 << 10

func (d *testDisk) mapRing(path string) ([]byte, error) {
	if err := d.step("map"); err != nil {
		return nil, err
	}
	return mapFile(path, ringHeader+testRingBytes)
}

type testFile struct {
	file
	disk *testDisk
	path string
}

// Write fails as on a full disk, halfway.
func (f *testFile) Write(p []byte) (int, error) {
	if err := f.disk.step("write"); err != nil {
		return must(f.file.Write(p[:len(p)/2])), err
	}
	return f.file.Write(p)
}

func (f *testFile) Sync() error {
	err := f.disk.step("sync")
	if err == nil {
		f.disk.note(f.path)
	}
	return err
}
