package script_test

import (
	"flag"
	"net"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/test/redistest"
)

var (
	programCount = flag.Uint64("programs", 400, "how many generated programs to compare with Redis")
	firstProgram = flag.Uint64("first", 0, "the seed of the first of them")
)

func TestProgramsAgainstRedis(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis leaves the sign of a NaN to the processor")
	}
	conn, err := net.Dial("unix", redistest.Start(t).Socket)
	theirs, ours := newPeer(t, conn, err), serve(t, resp.Options{})()
	var finished, values, differing uint64
	for seed := *firstProgram; seed < *firstProgram+*programCount; seed++ {
		source := program(seed)
		want, got := theirs.do("EVAL", source, "0"), ours.do("EVAL", source, "0")
		require.NotContains(t, want, "Error compiling", "seed %d\n%s", seed, source)
		if want[0] == '$' {
			finished, values = finished+1, values+uint64(strings.Count(want, "|")+1)
		}
		if want != got {
			want, got = fromFirstDifference(want, got)
			t.Errorf("seed %d\nRedis: %.200q\nours:  %.200q", seed, want, got)
			if differing++; differing == 1 {
				t.Log(strings.TrimPrefix(source, prelude))
			}
			require.Less(t, differing, uint64(10), "giving up")
		}
	}
	t.Logf("%d of %d programs ran to their end, and returned %d values", finished, *programCount, values)
	require.Greater(t, finished, *programCount*3/4, "too many programs fail early to show much")
}

// fromFirstDifference drops the first value, which has the length, and those
// after it that two replies share.
func fromFirstDifference(a, b string) (string, string) {
	for first := true; ; first = false {
		valueA, restA, moreA := strings.Cut(a, "|")
		valueB, restB, moreB := strings.Cut(b, "|")
		if !moreA || !moreB || (valueA != valueB && !first) {
			return a, b
		}
		a, b = restA, restB
	}
}
