package resp

import (
	"slices"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// maxOwed is how many bytes of log a pipeline may add before it waits.
const maxOwed = 1 << 20

// A debt is the writes whose replies are made, but which may not be in the log
// yet. They share one wait, just before the replies are sent.
type debt struct {
	latest  keyspace.Receipt // left by the running command
	replies []owedReply
}

type owedReply struct {
	keyspace.Receipt
	start, end int // in call.Buf
}

// owe notes that the reply just made waits for the log.
func (c *client) owe() {
	d := &c.debt
	d.replies = append(d.replies, owedReply{d.latest, c.start, len(c.call.Buf)})
	if d.latest.Offset-d.replies[0].Offset > maxOwed {
		c.settle()
		c.lap = c.server.slow.watch.now()
	}
	d.latest.Offset = 0
}

// settle waits for the log, and puts an error in place of each reply whose write
// did not get there. It must come before replies are sent or dropped.
func (c *client) settle() {
	for _, r := range slices.Backward(c.debt.replies) {
		err := r.Await()
		if err == nil {
			break // and so did all before it
		}
		if r.start < r.end {
			var w command.Writer
			w.Error(err)
			c.server.stats.failed(err)
			c.call.Buf = slices.Replace(c.call.Buf, r.start, r.end, w.Buf...)
		}
	}
	c.debt.replies = c.debt.replies[:0]
}
