package script_test

import (
	"flag"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/script"
	"github.com/inred-go/inred/test/redistest"
)

var (
	programCount = flag.Int("programs", 500, "how many generated programs to compare with Redis")
	firstProgram = flag.Int("first", 0, "the seed of the first of them")
)

func TestProgramsAgainstRedis(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis leaves the sign of a NaN to the processor")
	}
	const batchSize = 100
	server := redistest.Start(t)
	_, e := newEngine(t, inred.Options{}, script.Options{})
	var finished, values, differing int
	for first, end := *firstProgram, *firstProgram+*programCount; first < end; first += batchSize {
		batch := make([][]string, min(batchSize, end-first))
		for i := range batch {
			batch[i] = []string{"EVAL", program(uint64(first + i)), "0"}
		}
		for i, want := range server.Pipeline(batch) {
			source := batch[i][1]
			got, err := e.Eval(source, nil)
			if err != nil {
				got.Text = err.Error()
			} else {
				finished, values = finished+1, values+strings.Count(got.Text, "|")+1
			}
			if got.Text != want.Text || (err != nil) != (want.Kind == redistest.Error) || strings.Contains(got.Text, "Error compiling") {
				theirs, ours := fromFirstDifference(want.Text, got.Text)
				t.Errorf("seed %d\nRedis: %.200q\nours:  %.200q\n%s", first+i, theirs, ours, strings.TrimPrefix(source, prelude))
				differing++
				require.Less(t, differing, 10, "giving up")
			}
		}
		e.Flush()
	}
	t.Logf("%d of %d programs ran to their end, and returned %d values", finished, *programCount, values)
	require.Greater(t, finished, *programCount*9/10, "too many programs fail early to show much")
}

// fromFirstDifference drops the values that two replies start with.
func fromFirstDifference(a, b string) (string, string) {
	for {
		valueA, restA, moreA := strings.Cut(a, "|")
		valueB, restB, moreB := strings.Cut(b, "|")
		if !moreA || !moreB || valueA != valueB {
			return a, b
		}
		a, b = restA, restB
	}
}

// C's functions are not always the nearest float64, so a few may be one bit off.
func TestPowersAndLogarithmsAgainstRedis(t *testing.T) {
	const source = `math.randomseed(1) local r = {}
		for i = 1, 2000 do
			local x, y = math.random() * 10 ^ math.random(-3, 3), math.random(-4000, 4000) / 100
			for _, v in ipairs{x ^ y, (-x) ^ math.floor(y), math.log(x), math.exp(y)} do r[#r+1] = ('%.17g'):format(v) end
		end
		return r`
	_, e := newEngine(t, inred.Options{}, script.Options{Timeout: time.Minute})
	got, err := e.Eval(source, nil)
	require.NoError(t, err)
	inexact := 0
	for i, text := range redistest.Start(t).Do("EVAL", source, "0").Strings() {
		if text != got.Items[i].Text {
			inexact++
			theirs, _ := strconv.ParseFloat(text, 64)
			ours, _ := strconv.ParseFloat(got.Items[i].Text, 64)
			require.InEpsilon(t, theirs, ours, 0x1p-52, "value %d", i)
		}
	}
	t.Logf("%d of %d differ in the last bit", inexact, len(got.Items))
	require.Less(t, inexact, len(got.Items)/200)
}
