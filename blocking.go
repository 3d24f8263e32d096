package inred

import (
	"context"
	"errors"
	"slices"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
)

// await repeats try, whenever one of the keys changes, until it returns
// something other than ErrNotFound.
func await[R any](ctx context.Context, c *commands, wait keyspace.Wait, try func(c commands, keys []string) (R, error)) (R, error) {
	var last struct {
		r   R
		err error
	}
	outer := *c
	wait.Try = func(scope keyspace.Scope, keys []string) bool {
		last.r, last.err = try(outer.within(scope), keys)
		return !errors.Is(last.err, ErrNotFound)
	}
	if err := c.scope.Block(ctx, wait); err != nil {
		return last.r, err
	}
	return last.r, last.err
}

// A popper takes from one key, or returns ErrNotFound.
type popper[R any] func(c commands, key string) (R, error)

// popped is a result and the key that it came from.
type popped[R any] struct {
	key    string
	result R
}

// first pops from the first of a batch's keys that exists.
func (pop popper[R]) first(c commands, keys []string) (p popped[R], err error) {
	for _, key := range keys {
		if p.result, err = pop(c, key); !errors.Is(err, ErrNotFound) {
			p.key = key
			break
		}
	}
	return p, err
}

func popNow[R any](c *commands, keys []string, pop popper[R]) (string, R, error) {
	c.scope.Unshare(keys...)
	p, err := batch(c, keyspace.Write, keys, func(c commands) (popped[R], error) { return pop.first(c, keys) })
	return p.key, p.result, err
}

// popWaiting is popNow that waits for one of the keys to hold a type.
func popWaiting[R any](ctx context.Context, c *commands, t *value.Kind, keys []string, pop popper[R]) (string, R, error) {
	c.scope.Unshare(keys...)
	// With nobody to queue behind and something to pop, there is no wait to set up.
	p, err := batch(c, keyspace.Write, keys, func(c commands) (p popped[R], err error) {
		if c.scope.Awaited() {
			return p, ErrNotFound
		}
		return pop.first(c, keys)
	})
	if errors.Is(err, ErrNotFound) {
		p, err = await(ctx, c, keyspace.Wait{Keys: slices.Clone(keys), Type: t, Mode: keyspace.Write}, pop.first)
	}
	return p.key, p.result, err
}
