package redislocker

import (
	"context"
	"sync"
)

// turns lets one goroutine at a time go ahead for each name.
type turns struct {
	mu    sync.Mutex
	lines map[string]*line
}

type line struct {
	turn   chan struct{} // full while someone has it
	length int
}

// await returns when it is the caller's turn, which lasts until leave is called.
func (t *turns) await(ctx context.Context, name string) (leave func(), err error) {
	t.mu.Lock()
	l := t.lines[name]
	if l == nil {
		l = &line{turn: make(chan struct{}, 1)}
		t.lines[name] = l
	}
	l.length++
	t.mu.Unlock()

	select {
	case l.turn <- struct{}{}:
		return func() {
			<-l.turn
			t.shorten(name, l)
		}, nil
	case <-ctx.Done():
		t.shorten(name, l)
		return nil, ctx.Err()
	}
}

func (t *turns) shorten(name string, l *line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	l.length--
	if l.length == 0 {
		delete(t.lines, name)
	}
}
