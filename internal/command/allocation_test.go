//go:build !race

package command

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred"
)

// Code that is compiled for the race detector allocates more.
func TestHotCommandsDoNotAllocate(t *testing.T) {
	c, _ := newCall(t, inred.Options{})
	c.play(fixture)
	for _, args := range commandsOf("PING; GET s; GET no; INCR n; SADD t 1; HSET h a 1; ZADD z 1 a; ZSCORE z a; EXPIRE s 100; TTL s") {
		c.Args = args
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			c.Buf = c.Buf[:0]
			_ = table.Do(c)
		}), "%q", args)
	}
}
