package nearcache

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

// fallbackTTL is how long a copy lives that no server tracks.
const fallbackTTL = time.Second

// errFallBack means that the loader must answer without the server.
var errFallBack = errors.New("nearcache: the server is unavailable")

// A request is one round trip.
type request func(context.Context, rueidis.Client) []rueidis.RedisResult

// ask sends a request about a key, and returns the first error among its
// results. A cache that can fall back waits only briefly, and not at all during
// an outage.
func (c *Keyed[K, V]) ask(ctx context.Context, key K, send request) (results []rueidis.RedisResult, err error) {
	client := c.client
	if c.fallbacks == nil {
		if err := client.awaitConnection(ctx); err != nil {
			return nil, err
		}
		results = send(ctx, client.redis)
		return results, client.failed(firstError(results))
	}
	o := client.outage.Load()
	if o != nil {
		err = *o.cause.Load()
	} else if results, err = client.within(ctx, c.opts.ServerWait, send); err == nil {
		return results, nil
	}
	switch {
	case client.open.Err() != nil:
		return nil, inred.ErrClosed
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cannotStore(err):
	case !unreachable(err):
		return nil, client.failed(err)
	case o == nil:
		client.beginOutage(c.Key(key), err)
	}
	return nil, errFallBack
}

// within gives a request a time limit. That takes a goroutine, because a request
// that waits for another's dial ignores its context.
func (c *Client) within(ctx context.Context, limit time.Duration, send request) ([]rueidis.RedisResult, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan []rueidis.RedisResult, 1)
	go func() { done <- send(ctx, c.redis) }()
	select {
	case results := <-done:
		return results, firstError(results)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func firstError(results []rueidis.RedisResult) error {
	for _, r := range results {
		if err := r.Error(); err != nil && !rueidis.IsRedisNil(err) {
			return err
		}
	}
	return nil
}

// fallBack loads a key for this process alone. The epoch is from before the
// server was found unavailable, so the copy ends with the outage.
func (c *Keyed[K, V]) fallBack(ctx context.Context, key K, epoch uint64) (l cache.Loaded[replica[V]], err error) {
	select {
	case c.fallbacks <- struct{}{}:
	case <-ctx.Done():
		return l, ctx.Err()
	}
	release := sync.OnceFunc(func() { <-c.fallbacks })
	defer release()
	stop := context.AfterFunc(ctx, release) // a loader that hangs loses its place
	defer stop()

	value, life, err := c.opts.Load(context.WithValue(ctx, c.fallbacks, release), key)
	switch {
	case err == nil:
		l.Value.value, l.Value.found, life = value, true, cmp.Or(life, c.opts.TTL)
	case absent(err):
		life = c.opts.NotFoundTTL
	default:
		return l, err
	}
	l.Value.epoch, l.TTL = epoch, min(life, c.opts.LocalTTL, fallbackTTL)
	return l, nil
}

// makeWay gives up the place of a fallback load that is about to wait for other
// keys, if no place is free. Otherwise their loads might never get one.
func (c *Keyed[K, V]) makeWay(ctx context.Context, keys ...K) {
	if release, ok := ctx.Value(c.fallbacks).(func()); ok {
		for _, key := range keys {
			if r, ok := c.local.Peek(key); !ok || r.epoch < c.client.epoch.Load() {
				release()
			}
		}
	}
}

func (c *Keyed[K, V]) crowded() bool {
	return c.fallbacks != nil && len(c.fallbacks) == cap(c.fallbacks)
}
