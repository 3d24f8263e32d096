package command

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/inred-go/inred"
)

// A wait is a context that starts at the first call of Done. The keyspace makes
// that call once the waiter is queued, so a command that need not wait costs no
// timer, and no change can slip in between OnBlock and the queue.
type wait struct {
	context.Context
	call    *Call
	timeout time.Duration
	cancel  context.CancelFunc
}

func (w *wait) Done() <-chan struct{} {
	if w.cancel == nil {
		if w.call.OnBlock != nil {
			w.call.OnBlock()
		}
		w.Context, w.cancel = context.WithTimeout(cmp.Or(w.call.Context, w.Context), cmp.Or(w.timeout, math.MaxInt64))
	}
	return w.Context.Done()
}

// wait returns the context for one blocking call. A zero timeout is none.
func (c *Call) wait(timeout time.Duration) *wait {
	return &wait{Context: context.Background(), call: c, timeout: timeout}
}

// end returns the blocking call's error, with ErrNotFound for a wait in vain.
func (w *wait) end(err error) error {
	if w.cancel == nil {
		return err
	}
	defer w.cancel()
	if err == nil || !errors.Is(err, w.Err()) {
		return err
	}
	var text Error
	if errors.As(context.Cause(w.Context), &text) {
		return text
	}
	return inred.ErrNotFound
}

const errTimeoutRange Error = "ERR timeout is out of range"

// timeoutInSeconds reads a timeout that may have a fraction.
func (c *Call) timeoutInSeconds(p *parser) time.Duration {
	ms := p.floatOr("ERR timeout is not a float or out of range") * 1000
	p.check(ms < math.MaxInt64, errTimeoutRange)
	return c.timeout(p, int64(math.Ceil(max(ms, -1))))
}

func (c *Call) timeout(p *parser, ms int64) time.Duration {
	p.check(ms >= 0, "ERR timeout is negative")
	p.check(ms <= maxMillis || ms <= math.MaxInt64-max(c.scope().Now(), 0), errTimeoutRange)
	return millis(ms)
}

// A multiPop holds the arguments of LMPOP, ZMPOP and their blocking forms.
type multiPop struct {
	keys    []string
	second  bool // the second of the two ends
	count   int
	timeout time.Duration
}

func (c *Call) parseMultiPop(first, second string) (m multiPop, err error) {
	p := c.from(1)
	timeout := p
	if c.blocks() {
		p.next()
	}
	m.keys = p.take(p.atLeast(1, "ERR numkeys should be greater than 0"))
	m.second, m.count = p.choice(ErrSyntax, first, second) == 1, 1
	if p.option("count", 1) {
		m.count = p.atLeast(1, "ERR count should be greater than 0")
	}
	if c.blocks() {
		m.timeout = c.timeoutInSeconds(&timeout)
	}
	return m, cmp.Or(p.end(), timeout.err)
}

func (c *Call) blocks() bool { return c.cmd.Flags&Blocking != 0 }

// A blockingPop is BLPop or one of its kin, whose keys are followed by a timeout.
type blockingPop[T any] func(ctx context.Context, keys ...string) (key string, element T, err error)

var keysBeforeTimeout = KeySpec{1, -2, 1, nil}

func (pop blockingPop[T]) run(c *Call) (key string, element T, err error) {
	p := c.from(1)
	keys := p.take(len(p.rest) - 1)
	w := c.wait(c.timeoutInSeconds(&p))
	if p.err != nil {
		return key, element, p.err
	}
	key, element, err = pop(w, keys...)
	c.unbounded = true
	return key, element, w.end(err)
}
