package differential

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	long   = flag.Int("long", 0, "compare this many random commands")
	seed   = flag.Uint64("seed", 1, "seed of the random commands")
	faults = flag.Int("faults", 3, "stop after this many different faults")
	record = flag.Bool("record", false, "rewrite the transcripts in testdata from a real Redis")
)

const (
	casesFile  = "testdata/cases.txt"
	randomFile = "testdata/random.txt.gz"
)

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func loadGrammar(t testing.TB) *grammar { return parseGrammar(t, readFile(t, "testdata/grammar.txt")) }

// A trial is a run of random episodes against a live Redis.
type trial struct {
	t       *testing.T
	redis   *redis
	grammar *grammar
	tally   *tally
	faulty  map[string]bool // commands that have been reported
}

func newTrial(t *testing.T) *trial {
	return &trial{t, startRedis(t), loadGrammar(t), newTally(), map[string]bool{}}
}

// round plays a random episode and reads back all its keys. A second episode
// then restores each key from both sides' dumps, and goes on at random.
func (tr *trial) round(seed uint64, length int) []episode {
	g := newGenerator(tr.grammar, seed)
	setup := g.setup()
	first := episode{fmt.Sprintf("Round %d", seed), tr.redis.transcribe(slices.Concat(setup, g.steps(length)))}

	keys := slices.Sorted(slices.Values(tr.redis.client.do("KEYS", "*").leaves()))
	ending := []step{newStep(command{"KEYS", "*"})}
	var dumps []step
	readers := map[string][]step{}
	for _, key := range keys {
		readers[key] = inspect(key, tr.redis.client.do("TYPE", key).text)
		ending = append(append(ending, readers[key]...), newStep(command{"OBJECT", "ENCODING", key}))
		dumps = append(dumps, newStep(command{"DUMP", key}))
	}
	tr.redis.play([]step{newStep(command{"PING"})}) // drops the events of those questions
	first.steps = append(first.steps, tr.redis.play(append(ending, dumps...))...)
	outcomes := tr.judge(first)
	if len(outcomes) < len(first.steps) || g.percent(60) {
		return []episode{first}
	}

	steps := slices.Clone(setup)
	var twins [][2]int // steps that read the same thing from the two dumps
	for i, key := range keys {
		at := len(outcomes) - len(keys) + i
		for _, k := range g.Perm(2) {
			payload := []outcome{first.steps[at].outcome, outcomes[at]}[k].replies[0].text
			steps = append(steps, newStep(command{"RESTORE", key, "0", payload, "REPLACE"}), newStep(command{"OBJECT", "ENCODING", key}))
			steps = append(steps, readers[key]...)
		}
		for j, n := 1, len(readers[key])+2; j <= len(readers[key]); j++ {
			twins = append(twins, [2]int{len(steps) - j, len(steps) - j - n})
		}
	}
	second := episode{first.title + ", restored", tr.redis.transcribe(append(steps, g.steps(length/3)...))}
	if slices.ContainsFunc(second.steps, refusesOwnDump) {
		twins = nil
	}
	for _, pair := range twins {
		a, b := second.steps[pair[0]], second.steps[pair[1]]
		assert.Equal(tr.t, unsignZeros(a.answers[0]), unsignZeros(b.answers[0]), "%s: %s depends on whose dump Redis restored", second.title, a.script())
	}
	tr.judge(second)
	return []episode{first, second}
}

func (tr *trial) judge(e episode) []outcome {
	outcomes, fault := judge(tr.t, e.steps, differences, tr.tally)
	if fault != nil && !tr.faulty[fault.cmd.name()] {
		tr.faulty[fault.cmd.name()] = true
		e.steps, fault = shrink(tr.t, tr.redis, e.steps, fault)
		tr.t.Errorf("this script shows a difference\n%s%s", e, fault)
	}
	return outcomes
}

func TestRandomCommands(t *testing.T) {
	tr, commands := newTrial(t), 50_000
	if *long > 0 {
		commands = *long
	} else if testing.Short() {
		commands = 5_000
	}
	for round := *seed * 1_000_000; tr.tally.commands < commands && len(tr.faulty) < *faults; round++ {
		tr.round(round, 300)
	}
	t.Log(tr.tally)
	assert.Empty(t, tr.tally.overused())
}

func TestRecordedCases(t *testing.T) {
	episodes, err := parseEpisodes(readFile(t, casesFile))
	require.NoError(t, err)
	if *record {
		r := startRedis(t)
		for i, e := range episodes {
			episodes[i].steps = r.transcribe(e.steps)
		}
		require.NoError(t, os.WriteFile(casesFile, []byte(format(episodes)), 0o644))
	}
	n := replay(t, episodes)
	assert.Empty(t, n.excused)
}

func TestRecordedRandomCommands(t *testing.T) {
	if *record {
		var episodes []episode
		for tr := newTrial(t); tr.tally.commands < 16_000; {
			episodes = append(episodes, tr.round(uint64(len(episodes)), 150)...)
		}
		var packed bytes.Buffer
		w, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
		require.NoError(t, err)
		_, err = io.WriteString(w, format(episodes))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		require.NoError(t, os.WriteFile(randomFile, packed.Bytes(), 0o644))
	}
	r, err := gzip.NewReader(strings.NewReader(readFile(t, randomFile)))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	episodes, err := parseEpisodes(string(text))
	require.NoError(t, err)
	n := replay(t, episodes)
	assert.Greater(t, n.commands, 15_000)
	assert.Empty(t, n.overused())
	t.Log(n)
}

func format(episodes []episode) string {
	texts := make([]string, len(episodes))
	for i, e := range episodes {
		texts[i] = e.String()
	}
	return strings.Join(texts, "\n")
}

func replay(t *testing.T, episodes []episode) *tally {
	n := newTally()
	for _, e := range episodes {
		if _, fault := judge(t, e.steps, differences, n); fault != nil {
			t.Errorf("%s, step %d\n%s", e.title, fault.index+1, fault)
		}
	}
	return n
}
