package nearcache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
)

// A Client ties a Store to a server. It is safe for concurrent use.
type Client struct {
	epoch    atomic.Uint64
	store    *inred.Store
	opts     rueidis.ClientOption
	sweeping atomic.Bool

	redis     rueidis.Client // set once, before connected is closed
	connected chan struct{}
	outage    atomic.Pointer[outage] // never nil before there is a connection
	open      context.Context        // ends with Close
	cancel    context.CancelFunc

	mu      sync.Mutex
	tiers   map[string]tier            // by namespace; nil after Close
	waiters map[string][]chan struct{} // by the name of a leased key
}

// A tier is the local part of a Cache.
type tier interface {
	Clear() error
	Close() error
}

// Connect connects to the server that the options describe. It sets up client
// tracking itself, so it refuses options that concern tracking, and those that send
// reads to replicas.
//
// Bad credentials are an error. A server that cannot be reached is not: the client
// keeps trying, and Err reports it meanwhile.
//
// A connection that falls silent is dropped, with all local copies, within
// 2 × Dialer.KeepAlive + ConnWriteTimeout. The defaults here are 0.5 s for
// Dialer.KeepAlive, 2 s for ConnWriteTimeout and Dialer.Timeout, and 5 s for
// Sentinel.TopologyRefreshInterval.
func Connect(store *inred.Store, opts rueidis.ClientOption) (*Client, error) {
	switch {
	case store == nil:
		return nil, invalid("a client needs a store")
	case opts.DisableCache || opts.AlwaysRESP2 || opts.ClientTrackingOptions != nil || opts.OnInvalidations != nil:
		return nil, invalid("DisableCache, AlwaysRESP2, ClientTrackingOptions and OnInvalidations must be unset")
	case len(opts.InitAddress) == 0:
		return nil, invalid("InitAddress is required")
	case opts.DisableAutoPipelining:
		return nil, invalid("no invalidation arrives with DisableAutoPipelining, so it must be unset")
	case opts.ReplicaOnly || opts.SendToReplicas != nil:
		return nil, invalid("a replica can be behind, so ReplicaOnly and SendToReplicas must be unset")
	case opts.Dialer.KeepAlive < 0 || opts.Dialer.Timeout < 0 || opts.ConnWriteTimeout < 0:
		return nil, invalid("Dialer.KeepAlive, Dialer.Timeout and ConnWriteTimeout must not be negative")
	}
	c := &Client{store: store, tiers: map[string]tier{}, waiters: map[string][]chan struct{}{}, connected: make(chan struct{})}
	opts.ClientTrackingOptions, opts.OnInvalidations = []string{}, c.invalidated // empty tracks every read
	opts.Dialer.KeepAlive = cmp.Or(opts.Dialer.KeepAlive, 500*time.Millisecond)
	opts.ConnWriteTimeout = cmp.Or(opts.ConnWriteTimeout, 2*time.Second)
	opts.Dialer.Timeout = cmp.Or(opts.Dialer.Timeout, 2*time.Second)
	// Without this, one missed message from a sentinel binds the client to the old primary.
	opts.Sentinel.TopologyRefreshInterval = cmp.Or(opts.Sentinel.TopologyRefreshInterval, 5*time.Second)
	opts.InitAddress = slices.Clone(opts.InitAddress)
	c.opts = opts
	c.open, c.cancel = context.WithCancel(context.Background())
	switch err := c.connect(); {
	case err == nil:
	case unreachable(err):
		c.beginOutage("", err)
	default:
		return nil, fmt.Errorf("nearcache: connecting: %w", err)
	}
	return c, nil
}

// connect makes the first connection. After that, rueidis reconnects by itself.
func (c *Client) connect() error {
	redis, err := rueidis.NewClient(c.opts)
	c.mu.Lock()
	if err = cmp.Or(err, c.open.Err()); err == nil {
		c.redis = redis
		close(c.connected)
	}
	c.mu.Unlock()
	if err != nil && redis != nil {
		redis.Close()
	}
	return err
}

// awaitConnection returns nil once c.redis is set.
func (c *Client) awaitConnection(ctx context.Context) error {
	select {
	case <-c.connected:
		return nil
	default:
	}
	if o := c.outage.Load(); o != nil && !unreachable(*o.cause.Load()) {
		return c.failed(*o.cause.Load())
	}
	select {
	case <-c.connected:
		return nil
	case <-c.open.Done():
		return inred.ErrClosed
	case <-ctx.Done():
		return errors.Join(ctx.Err(), c.Err())
	}
}

func invalid(why string) error { return fmt.Errorf("%w: %s", inred.ErrInvalid, why) }

// Close closes the connections. The client's caches then return inred.ErrClosed.
// The Store stays open, and their namespaces are free for other caches.
func (c *Client) Close() {
	c.mu.Lock()
	redis, wasOpen, tiers := c.redis, c.open.Err() == nil, c.tiers
	c.tiers = nil
	c.cancel()
	c.mu.Unlock()
	if wasOpen && redis != nil {
		redis.Close()
	}
	c.forgetAll()
	for _, local := range tiers {
		_ = local.Close() // a closed store has freed it already
	}
}

// addTier makes invalidations reach a cache, or closes that if the client is closed.
func (c *Client) addTier(namespace string, local tier) error {
	c.mu.Lock()
	open := c.tiers != nil
	if open {
		c.tiers[namespace] = local
	}
	c.mu.Unlock()
	if !open {
		return cmp.Or(local.Close(), inred.ErrClosed)
	}
	return nil
}

// failed words an error from the server.
func (c *Client) failed(err error) error {
	switch {
	case err == nil:
		return nil
	case c.open.Err() != nil:
		return inred.ErrClosed
	}
	return fmt.Errorf("nearcache: %w", err)
}

// invalidated runs on a connection's reader. No keys means that the server was
// flushed or the connection is lost.
func (c *Client) invalidated(keys []rueidis.RedisMessage) {
	if keys == nil {
		c.forgetAll()
	}
	for _, key := range keys {
		name, _ := key.ToString()
		namespace, _, _ := strings.Cut(name, ":")
		c.mu.Lock()
		local := c.tiers[namespace]
		wake(c.waiters[name])
		c.mu.Unlock()
		if local != nil {
			go aside(func() error {
				_, err := c.store.Del(name)
				return err
			})
		}
	}
}

// aside runs a deletion away from the reader, because it calls the store's
// listener, which may be slow or wait for that very reader.
func aside(remove func() error) {
	defer func() {
		if v := recover(); v != nil {
			slog.Error("inred: a listener panicked", "panic", v)
		}
	}()
	_ = remove() // only a closed store keeps its copies, and it serves none
}

// forgetAll takes effect at once. The sweep only frees the memory.
func (c *Client) forgetAll() {
	c.epoch.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waiters := range c.waiters {
		wake(waiters)
	}
	if !c.sweeping.Swap(true) {
		tiers := slices.Collect(maps.Values(c.tiers))
		go aside(func() (err error) {
			defer c.sweeping.Store(false)
			for _, local := range tiers {
				err = local.Clear()
			}
			return err
		})
	}
}

func wake(waiters []chan struct{}) {
	for _, w := range waiters {
		select {
		case w <- struct{}{}:
		default:
		}
	}
}

// watch returns a channel that receives when a key may have changed, until stop.
func (c *Client) watch(name string) (changed <-chan struct{}, stop func()) {
	w := make(chan struct{}, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiters[name] = append(c.waiters[name], w)
	return w, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.waiters[name] = slices.DeleteFunc(c.waiters[name], func(other chan struct{}) bool { return other == w })
		if len(c.waiters[name]) == 0 {
			delete(c.waiters, name)
		}
	}
}
