package pubsub

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/base/alloc"
)

const (
	channelBytes = 1000 // of a queue's channel buffer
	chunkLen     = 64
)

// A Queue is a bounded channel whose memory follows what waits in it. A Go
// channel allocates its whole capacity, so the channel here is short. Values
// that overflow it wait in chunks, and while there are any, a goroutine (the
// pump) moves them into the channel.
//
// Calls of Offer and Close must not overlap, and nothing may follow Close.
type Queue[T any] struct {
	c        chan T
	limit    int
	overflow atomic.Int64 // values not yet in c

	mu     sync.Mutex
	chunks [][]T
	stop   chan struct{} // closing it stops the pump; nil if none runs
	pump   sync.WaitGroup
	rest   atomic.Pointer[remainder[T]] // once it is closed, if values were left over
}

// Init makes room for limit values, at least one.
func (q *Queue[T]) Init(limit int) {
	q.c, q.limit = make(chan T, min(limit, channelBytes/alloc.Sizeof[T]())), limit
}

// C returns the channel to receive from.
func (q *Queue[T]) C() <-chan T { return q.c }

// Poll receives a value if one is waiting, even in the overflow.
func (q *Queue[T]) Poll() (v T, ok bool) {
	for pause := time.Microsecond; ; pause = min(2*pause, time.Millisecond) {
		more := q.overflow.Load() != 0 // first, since the pump counts after it sends
		select {
		case v, ok = <-q.c:
			return v, ok
		default:
		}
		if !more {
			return v, false
		}
		if r := q.rest.Load(); r != nil {
			r.fill(q.c, closedChan)
		} else {
			time.Sleep(pause)
		}
	}
}

// Offer adds a value, or reports that the queue is full. It never waits for the
// receiver.
func (q *Queue[T]) Offer(v T) bool {
	if q.overflow.Load() == 0 {
		select {
		case q.c <- v:
			return true
		default:
		}
	}
	if q.full() {
		q.stopPump() // which may have sent a value that it has yet to count
		if q.full() {
			q.append()
			return false
		}
	}
	q.append(v)
	return true
}

func (q *Queue[T]) full() bool {
	overflow := int(q.overflow.Load())
	return overflow+cap(q.c) >= q.limit && overflow+len(q.c) >= q.limit
}

// append adds to the overflow, and starts the pump if it has work.
func (q *Queue[T]) append(values ...T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, v := range values {
		last := len(q.chunks) - 1
		if last < 0 || len(q.chunks[last]) == cap(q.chunks[last]) {
			q.chunks, last = append(q.chunks, make([]T, 0, chunkLen)), last+1
		}
		q.chunks[last] = append(q.chunks[last], v)
		q.overflow.Add(1)
	}
	if q.stop == nil && len(q.chunks) > 0 {
		stop := make(chan struct{})
		q.stop = stop
		q.pump.Go(func() { q.runPump(stop) })
	}
}

func (q *Queue[T]) runPump(stop <-chan struct{}) {
	for sent := 0; ; {
		values := q.next(sent)
		if len(values) == 0 {
			return
		}
		for sent = 0; sent < len(values) && send(q.c, values[sent], stop); sent++ {
			q.overflow.Add(-1)
		}
		if sent < len(values) {
			q.mu.Lock()
			q.chunks, q.stop = dropFirst(q.chunks, sent), nil
			q.mu.Unlock()
			return
		}
	}
}

// next drops the values that the pump has sent, and returns some that follow.
// If there are none, the pump must end.
func (q *Queue[T]) next(sent int) []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.chunks = dropFirst(q.chunks, sent)
	if len(q.chunks) == 0 {
		q.chunks, q.stop = nil, nil
		return nil
	}
	return q.chunks[0]
}

// dropFirst removes n values from the first chunk.
func dropFirst[T any](chunks [][]T, n int) [][]T {
	if n < len(chunks[0]) {
		chunks[0] = chunks[0][n:]
		return chunks
	}
	chunks[0] = nil
	return chunks[1:]
}

// send waits for room in c, until stop is ready.
func send[T, S any](c chan<- T, v T, stop <-chan S) bool {
	select {
	case c <- v: // much cheaper than a select of two
		return true
	default:
	}
	select {
	case c <- v:
		return true
	case <-stop:
		return false
	}
}

func (q *Queue[T]) stopPump() {
	q.mu.Lock()
	if q.stop != nil {
		close(q.stop)
	}
	q.mu.Unlock()
	q.pump.Wait()
}

// Close closes the channel, once the values that wait have entered it.
func (q *Queue[T]) Close() {
	q.stopPump()
	if len(q.chunks) == 0 {
		close(q.c)
		return
	}
	r := &remainder[T]{c: weaken(q.c), chunks: q.chunks}
	q.chunks = nil
	q.rest.Store(r)
	r.retry()
}

// A remainder is the overflow of a closed queue. Its receiver may read it all,
// or may have gone, and a pump would then be blocked for ever. So a timer looks
// for room in the channel, until the channel is garbage.
type remainder[T any] struct {
	c    weakChan[T]
	idle time.Duration // since the receiver last took a value

	mu     sync.Mutex
	chunks [][]T
}

func (r *remainder[T]) retry() {
	delay := min(time.Millisecond+r.idle/8, time.Second)
	r.idle += delay
	time.AfterFunc(delay, r.feed)
}

func (r *remainder[T]) feed() {
	c := r.c.value()
	if c == nil {
		return
	}
	if len(c) < cap(c) {
		r.idle = 0
		if r.fill(c, time.After(time.Millisecond)) {
			return
		}
	}
	r.retry()
}

// closedChan is a time to stop that has come.
var closedChan = func() <-chan time.Time {
	c := make(chan time.Time)
	close(c)
	return c
}()

// fill sends values until it must wait past stop, and closes c after the last.
func (r *remainder[T]) fill(c chan<- T, stop <-chan time.Time) (done bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.chunks) > 0 && send(c, r.chunks[0][0], stop) {
		r.chunks = dropFirst(r.chunks, 1)
		if len(r.chunks) == 0 {
			close(c)
		}
	}
	return len(r.chunks) == 0
}
