//go:build unix

package store_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

// TestAFrozenProcessServesNoDeadKey stops a copy of itself while that reads a key in
// a loop, and lets it go on after the key's deadline.
func TestAFrozenProcessServesNoDeadKey(t *testing.T) {
	const ttl = 300 * time.Millisecond
	if os.Getenv("INRED_FROZEN") != "" {
		s := newStore(t, inred.Options{})
		must(0, s.SetEx("k", "v", ttl))
		deadline := must(s.ExpireTime("k"))
		fmt.Println("reading")
		for {
			began := time.Now()
			if _, err := s.Get("k"); err != nil {
				require.True(t, time.Now().After(deadline), "it died early")
				return
			}
			require.LessOrEqual(t, began.UnixMilli(), deadline.UnixMilli(), "it was served dead")
		}
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "INRED_FROZEN=1")
	out := bufio.NewReader(must(child.StdoutPipe()))
	require.NoError(t, child.Start())
	must(out.ReadString('\n'))
	require.NoError(t, child.Process.Signal(syscall.SIGSTOP))
	time.Sleep(ttl + 10*time.Millisecond)
	require.NoError(t, child.Process.Signal(syscall.SIGCONT))
	report, _ := out.ReadString(0)
	require.NoError(t, child.Wait(), report)
}
