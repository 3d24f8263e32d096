package list_test

import (
	"container/list"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gammazero/deque"
	"github.com/inred-go/inred/quicklist"
)

// queue is what the benchmarks need of each library. Like quicklist, the rivals
// hold copies, so that an element does not keep its source alive.
type queue interface {
	PushBack(string)
	PushFront(string)
	PopFront() (string, bool)
}

type ring struct{ d deque.Deque[string] }

func (q *ring) PushBack(s string)        { q.d.PushBack(strings.Clone(s)) }
func (q *ring) PushFront(s string)       { q.d.PushFront(strings.Clone(s)) }
func (q *ring) PopFront() (string, bool) { return q.d.PopFront(), true }

type linked struct{ l list.List }

func (q *linked) PushBack(s string)        { q.l.PushBack(strings.Clone(s)) }
func (q *linked) PushFront(s string)       { q.l.PushFront(strings.Clone(s)) }
func (q *linked) PopFront() (string, bool) { return q.l.Remove(q.l.Front()).(string), true }

var queues = []struct {
	name string
	make func() queue
}{
	{"inred", func() queue { return new(quicklist.List) }},
	{"gammazero", func() queue { return new(ring) }},
	{"container-list", func() queue { return new(linked) }},
}

// elements are 8 to 40 bytes long.
var elements = func() (e [1024]string) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range e {
		e[i] = fmt.Sprintf("job:%0*d", 4+r.IntN(33), i)
	}
	return e
}()

func fill(q queue, n int) queue {
	for i := range n {
		q.PushBack(elements[i%len(elements)])
	}
	return q
}

func eachQueue(b *testing.B, run func(b *testing.B, empty func() queue, n int)) {
	for _, n := range []int{1000, 1_000_000} {
		for _, q := range queues {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, q.name), func(b *testing.B) { run(b, q.make, n) })
		}
	}
}

// One operation is a push and a pop, at opposite ends of a list of n.
func BenchmarkListQueue(b *testing.B) {
	eachQueue(b, func(b *testing.B, empty func() queue, n int) {
		q := fill(empty(), n)
		for i := 0; b.Loop(); i++ {
			q.PushBack(elements[i%len(elements)])
			q.PopFront()
		}
	})
}

// One operation is 100 pushes and then 100 pops, at the front of a list of n.
func BenchmarkListStack(b *testing.B) {
	eachQueue(b, func(b *testing.B, empty func() queue, n int) {
		q := fill(empty(), n)
		for b.Loop() {
			for _, s := range elements[:100] {
				q.PushFront(s)
			}
			for range 100 {
				q.PopFront()
			}
		}
	})
}

// One operation is a push and a pop at the front of a list of n. This is the
// worst case for quicklist, whose first node is full: each push opens a node and
// each pop closes it.
func BenchmarkListStackAtNodeEdge(b *testing.B) {
	eachQueue(b, func(b *testing.B, empty func() queue, n int) {
		q := fill(empty(), n)
		for i := 0; b.Loop(); i++ {
			q.PushFront(elements[i%len(elements)])
			q.PopFront()
		}
	})
}

// One operation pushes n elements on a new list.
func BenchmarkListFill(b *testing.B) {
	eachQueue(b, func(b *testing.B, empty func() queue, n int) {
		for b.Loop() {
			fill(empty(), n)
		}
	})
}

// One operation pushes n elements on a new list, and pops them all.
func BenchmarkListFillAndDrain(b *testing.B) {
	eachQueue(b, func(b *testing.B, empty func() queue, n int) {
		for b.Loop() {
			q := fill(empty(), n)
			for range n {
				q.PopFront()
			}
		}
	})
}
