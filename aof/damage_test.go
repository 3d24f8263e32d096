package aof

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

func request(args ...string) string {
	text := fmt.Sprintf("*%d\r\n", len(args))
	for _, arg := range args {
		text += fmt.Sprintf("$%d\r\n%s\r\n", len(arg), arg)
	}
	return text
}

// logOf returns the files of a log that has no base.
func logOf(incrs ...string) map[string]string {
	all, m := map[string]string{}, usual
	for _, commands := range incrs {
		m = m.extended()
		all[incrPart(m.lastIncr()).name] = commands
	}
	var text strings.Builder
	must(0, m.write(&text))
	all[manifestName] = text.String()
	return all
}

// sampleLog has three transactions, and a value that looks like a log.
func sampleLog(t testing.TB) string {
	dir := t.TempDir()
	s := openOn(t, new(testDisk), dir, Options{Sync: SyncAlways})
	must(advance(s, "n"))
	must(0, s.Set("k", "\r\n#SUM:00000000:00000000\r\n*1\r\n"))
	must(advance(s, "n"))
	must(advance(s, "n"))
	require.NoError(t, s.Close())
	return files(dir)[firstIncr]
}

func requireDamage(t *testing.T, dir string, all map[string]string, file string) *DamageError {
	t.Helper()
	_, err := Open(writeFiles(dir, all), Options{})
	var damage *DamageError
	require.ErrorAs(t, err, &damage, "%q", all)
	require.Equal(t, filepath.Join(dir, file), damage.File)
	require.Contains(t, err.Error(), fmt.Sprint(file, " at offset ", damage.Offset))
	require.Equal(t, all, files(dir), "nothing is altered")
	return damage
}

func TestCutAtEveryByte(t *testing.T) {
	log, dir := sampleLog(t), t.TempDir()
	for n := range len(log) + 1 {
		s := openOn(t, new(testDisk), writeFiles(dir, logOf(log[:n])), Options{Sync: SyncAlways})
		want := int64(strings.Count(log[:n], "EXEC\r\n"))
		require.Equal(t, want, reached(t, s, "n"), n)
		kept := files(dir)[firstIncr]
		if require.True(t, strings.HasPrefix(log, kept)); len(kept) < n {
			require.Equal(t, Tail{filepath.Join(dir, firstIncr), int64(len(kept)), int64(n - len(kept))}, s.Status().Torn)
		}
		must(advance(s, "n"))
		require.NoError(t, s.Close())
		s = openOn(t, new(testDisk), dir, Options{})
		require.Equal(t, want+1, reached(t, s, "n"), n)
		require.Zero(t, s.Status().Torn)
		require.NoError(t, s.Close())
	}
}

func TestTailsThatAPowerFailureLeaves(t *testing.T) {
	log := sampleLog(t)
	for _, all := range []map[string]string{
		logOf(log + strings.Repeat("\x00", 100)),
		logOf(log + strings.Repeat("\x00", 100_000)),
		logOf(log + request("SET", "k", "value")[:20] + strings.Repeat("\x00", 100)),
		logOf(log+"*3\r\n$3\r\nSE", ""), // a rewrite had just begun
	} {
		s := mustOpen(t, writeFiles(t.TempDir(), all), Options{})
		assert.EqualValues(t, len(log), s.Status().Torn.Offset)
		must(advance(s, "n"))
		assert.EqualValues(t, 4, reached(t, reopen(t, s), "n"))
	}
}

func TestDamageAtEveryByte(t *testing.T) {
	log, dir := sampleLog(t), t.TempDir()
	for at := range strings.LastIndex(log, markStart) {
		for _, damaged := range []string{
			log[:at] + string(log[at]^1) + log[at+1:],
			log[:at] + "99999" + log[at:],
		} {
			damage := requireDamage(t, dir, logOf(damaged), firstIncr)
			require.LessOrEqual(t, damage.Offset, int64(at+5))
			require.Greater(t, damage.Offset, int64(at-150))
		}
	}
}

func TestCuttingAtTheDamageMendsTheLog(t *testing.T) {
	log, dir := strings.Replace(sampleLog(t), "\r\n3\r\n", "\r\n4\r\n", 1), t.TempDir()
	damage := requireDamage(t, dir, logOf(log), firstIncr)
	assert.EqualValues(t, 2, reached(t, mustOpen(t, writeFiles(dir, logOf(log[:damage.Offset])), Options{}), "n"))
}

func TestCommandsThatHaveNoPlace(t *testing.T) {
	set := request("SET", "k", "v")
	for _, bad := range []string{
		request("NOSUCH"), request("EVAL", "return 1", "0"), request("BLPOP", "l", "0"), request("SWAPDB", "0", "16"),
		request("SET", "k"), request("SELECT", "x"), request("EXEC"), request("LPUSH", "k", "v"), request(""),
		"*1\r\n$x\r\n" + set,
	} {
		assert.EqualValues(t, len(set), requireDamage(t, t.TempDir(), logOf(set+bad), firstIncr).Offset, bad)
	}
	require.ErrorIs(t, requireDamage(t, t.TempDir(), logOf(request("SELECT", "16")+set), firstIncr), inred.ErrUnsupported)
	_ = requireDamage(t, t.TempDir(), logOf(set[:9], set), firstIncr)
	_ = requireDamage(t, t.TempDir(), logOf(request("MULTI")+set, request("EXEC")), firstIncr)
}

func TestDamagedDirectories(t *testing.T) {
	s := mustOpen(t, t.TempDir(), Options{})
	must(advance(s, "n"))
	require.NoError(t, s.Rewrite(t.Context()))
	must(advance(s, "n"))
	require.NoError(t, s.Close())
	sound, base, incr := files(s.dir.root), basePart(2).name, incrPart(2).name
	with := func(name, content string) map[string]string {
		all := maps.Clone(sound)
		all[name] = content
		return all
	}
	for name := range sound {
		all := maps.Clone(sound)
		delete(all, name)
		_ = requireDamage(t, t.TempDir(), all, name)
	}
	for _, damaged := range []string{"", sound[base][:20], strings.Replace(sound[base], "twin", "twig", 1)} {
		require.ErrorIs(t, requireDamage(t, t.TempDir(), with(base, damaged), base), inred.ErrCorrupt)
	}
	text, dir := sound[manifestName], t.TempDir()
	for n := range len(text) {
		_ = requireDamage(t, dir, with(manifestName, text[:n]), manifestName)
	}
	for _, line := range []string{"file ../x seq 3 type i", "file " + incr + " seq 3 type i", "file x seq 1 type i", "file x seq 3 type b", "file x seq 3 type q"} {
		assert.EqualValues(t, len(text), requireDamage(t, dir, with(manifestName, text+line+"\n"), manifestName).Offset)
	}

	all := with("notes.txt", "not ours")
	all[basePart(3).name], all[firstIncr], all[manifestName+".7.tmp"] = "unfinished", "replaced", ""
	assert.EqualValues(t, 2, reached(t, mustOpen(t, writeFiles(dir, all), Options{}), "n"))
	assert.Equal(t, with("notes.txt", "not ours"), files(dir))
}

func FuzzScan(f *testing.F) {
	f.Add([]byte(sampleLog(f)))
	f.Add([]byte("#TS:1\r\n" + request("SELECT", "0") + request("DEL", "k") + "*999999999\r\n$999999999\r\n"))
	table()
	f.Fuzz(func(t *testing.T, log []byte) {
		scan := func(log []byte) (extent, error) {
			return (&source{ReaderAt: bytes.NewReader(log), size: int64(len(log))}).scan(t.Context(), extent{})
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		sound, err := scan(log)
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2<<20+200*len(log)))
		if damage := new(DamageError); errors.As(err, &damage) {
			require.Less(t, damage.Offset, int64(len(log)))
			return
		}
		require.NoError(t, err)

		// What is kept can be written on to.
		more := []byte(request("SELECT", "0") + request("DEL", "k"))
		sound.cover(more)
		file := sound.appendMark(slices.Concat(log[:sound.size], more))
		again, err := scan(file)
		require.NoError(t, err)
		require.EqualValues(t, len(file), again.size)
	})
}

func FuzzManifest(f *testing.F) {
	f.Add("# note\nfile a seq 1 type b\nfile b seq 1 type h\nfile c seq 2 type i startoffset 2\n")
	f.Add(`file "caf\xc3\xa9 \"1\".aof" seq 1 type i` + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parseManifest("", text)
		if err != nil {
			return
		}
		var written strings.Builder
		must(0, m.write(&written))
		require.True(t, slices.Equal(m.parts(), must(parseManifest("", written.String())).parts()))
	})
}
