package command

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

func TestDigestsOfEveryLengthMatchRedis(t *testing.T) {
	redis, text := redistest.Start(t), make([]byte, 2200)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	var commands [][]string
	for n := range text {
		commands = append(commands, []string{"SET", "k", string(text[:n])}, []string{"DIGEST", "k"})
	}
	replies := redis.Pipeline(commands)
	c, _ := newCall(t, inred.Options{})
	for n := range text {
		c.do(commands[2*n]...)
		require.Equal(t, "$16\r\n"+replies[2*n+1].Text+"\r\n", c.do("DIGEST", "k"), "%d bytes", n)
	}
}

func TestABlockedClaimWakesWhenAnEntryIsIdleEnough(t *testing.T) {
	c, _ := newCall(t, inred.Options{})
	c.play("xadd x 1 a b; xgroup create x g 0")
	start := time.Now()
	c.play("xreadgroup group g ann streams x >")
	require.Contains(t, c.play("xreadgroup group g bob block 0 claim 30 streams x >"), "1-0")
	require.Greater(t, time.Since(start), 28*time.Millisecond)
	require.Equal(t, "*-1\r\n", c.play("xreadgroup group g ann block 5 claim 100000 streams x >"))
}

func TestTheNewerStreamCommandsRollBack(t *testing.T) {
	c, store := newCall(t, inred.Options{Now: func() time.Time { return time.Unix(1e9, 0) }})
	c.play("xadd x 1 a b; xadd x 2 a b; xadd x 3 a b; xgroup create x g 0; xreadgroup group g ann streams x >; xnack x g fail ids 1 3")
	before, undo := c.play("xinfo stream x full"), errors.New("undo")
	for _, line := range []string{
		"xnack x g fatal ids 2 1 3", "xdelex x delref ids 1 1", "xackdel x g acked ids 1 2", "xtrim x maxlen 1 delref",
		"xreadgroup group g bob claim 0 streams x >",
	} {
		require.ErrorIs(t, store.Atomic([]string{"x"}, func(tx *inred.Tx) error {
			require.NotEqual(t, before, (&Call{Tx: tx}).play(line+"; xinfo stream x full"), line)
			return undo
		}), undo)
		require.Equal(t, before, c.play("xinfo stream x full"), line)
	}
}
