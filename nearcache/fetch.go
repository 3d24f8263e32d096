package nearcache

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred/cache"
)

const (
	reserved    = "\x00inred:"
	leasePrefix = reserved + "lease:"
	valuePrefix = reserved + "value:"
	noValue     = reserved + "none"

	notKept time.Duration = -1
)

func escape(data string) string {
	if strings.HasPrefix(data, reserved) {
		return valuePrefix + data
	}
	return data
}

func (c *Keyed[K, V]) encode(value V) (string, error) {
	data, err := c.opts.Codec.Encode(value)
	if err != nil {
		return "", fmt.Errorf("nearcache: encoding a value: %w", err)
	}
	return escape(string(data)), nil
}

// A reading is what the server held under a key.
type reading struct {
	data    string
	present bool
	epoch   uint64
	asked   time.Time
	life    time.Duration // from when it was asked for
}

func (r reading) leased() bool { return strings.HasPrefix(r.data, leasePrefix) }

// read needs no transaction: a change between GET and PTTL is an invalidation.
func (c *Keyed[K, V]) read(ctx context.Context, keys ...K) ([]reading, error) {
	readings, epoch, asked := make([]reading, len(keys)), c.client.epoch.Load(), time.Now()
	results, err := c.ask(ctx, keys[0], func(ctx context.Context, redis rueidis.Client) []rueidis.RedisResult {
		commands := make(rueidis.Commands, 0, 2*len(keys))
		for _, key := range keys {
			name := c.Key(key)
			commands = append(commands, redis.B().Get().Key(name).Build(), redis.B().Pttl().Key(name).Build())
		}
		return redis.DoMulti(ctx, commands...)
	})
	if err != nil {
		return nil, err
	}
	for i := range readings {
		r := reading{epoch: epoch, asked: asked, life: c.opts.LocalTTL}
		data, err := results[2*i].ToString()
		r.data, r.present = data, err == nil
		left, err := results[2*i+1].AsInt64()
		if err != nil {
			return nil, c.client.failed(err)
		}
		if left != -1 && left < r.life.Milliseconds() {
			r.life = time.Duration(left) * time.Millisecond
		}
		readings[i] = r
	}
	return readings, nil
}

// fetch is the local tier's loader.
func (c *Keyed[K, V]) fetch(ctx context.Context, keys []K) (map[K]cache.Loaded[replica[V]], error) {
	const batch = 1000 // few enough to be answered within ServerWait
	results := make(map[K]cache.Loaded[replica[V]], len(keys))
	for keys := range slices.Chunk(keys, batch) {
		epoch := c.client.epoch.Load()
		readings, unread := c.read(ctx, keys...)
		for i, key := range keys {
			err := unread
			if err == nil {
				epoch = c.client.epoch.Load()
				results[key], err = c.resolve(ctx, key, readings[i])
			}
			if errors.Is(err, errFallBack) {
				results[key], err = c.fallBack(ctx, key, epoch)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// resolve goes from a reading to a value, by way of a load here or elsewhere.
func (c *Keyed[K, V]) resolve(ctx context.Context, key K, r reading) (l cache.Loaded[replica[V]], err error) {
	var changed <-chan struct{}
	for {
		l = cache.Loaded[replica[V]]{Value: replica[V]{epoch: r.epoch}, TTL: notKept}
		switch {
		case r.leased() && changed == nil: // read again, since the change may have come already
			var stop func()
			changed, stop = c.client.watch(c.Key(key))
			defer stop()
		case r.leased():
			select {
			case <-changed:
			case <-time.After(max(r.life, 0) + time.Millisecond): // the server may be late to expire it
			case <-ctx.Done():
				return l, ctx.Err()
			}
		case r.present:
			if left := r.life - time.Since(r.asked); left > 0 {
				l.TTL = left
			}
			if err := c.decode(key, r.data, &l.Value); err == nil || c.opts.Load == nil {
				return l, err
			}
			// An older program wrote it, perhaps. It is loaded again.
			if err := c.replace(ctx, key, r.data, "", notKept); err != nil {
				return l, err
			}
		case c.opts.Load == nil:
			return l, nil
		default:
			if loaded, err := c.load(ctx, key, &l.Value); loaded || err != nil {
				return l, err
			}
		}
		readings, err := c.read(ctx, key)
		if err != nil {
			return l, err
		}
		r = readings[0]
	}
}

func (c *Keyed[K, V]) decode(key K, data string, into *replica[V]) (err error) {
	if into.found = data != noValue; !into.found {
		return nil
	}
	if into.value, err = c.opts.Codec.Decode([]byte(strings.TrimPrefix(data, valuePrefix))); err != nil {
		return fmt.Errorf("nearcache: decoding key %.100q: %w", c.Key(key), err)
	}
	return nil
}

// load runs the loader, unless another process gets the lease first.
func (c *Keyed[K, V]) load(ctx context.Context, key K, into *replica[V]) (loaded bool, err error) {
	lease := leasePrefix + rand.Text()
	results, err := c.ask(ctx, key, func(ctx context.Context, redis rueidis.Client) []rueidis.RedisResult {
		return redis.DoMulti(ctx, redis.B().Set().Key(c.Key(key)).Value(lease).Nx().Px(c.opts.Lease).Build())
	})
	if err != nil || rueidis.IsRedisNil(results[0].Error()) {
		return false, err
	}
	held, release := context.WithCancel(ctx)
	go c.renew(held, key, lease)
	data, ttl := "", notKept
	defer func() { // after a panic too, so that nobody waits for the lease to run out
		release()
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.opts.Lease)
		defer cancel()
		_ = c.replace(last, key, lease, data, ttl) // the value is good even if the server cannot keep it
	}()

	value, life, err := c.opts.Load(ctx, key)
	if absent(err) {
		data, ttl = noValue, c.opts.NotFoundTTL
		return true, nil
	}
	if err == nil {
		data, err = c.encode(value)
	}
	if err != nil {
		return true, err
	}
	into.value, into.found, ttl = value, true, cmp.Or(life, c.opts.TTL)
	return true, nil
}

func (c *Keyed[K, V]) renew(ctx context.Context, key K, lease string) {
	for tick := time.Tick(c.opts.Lease / 3); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = c.replace(ctx, key, lease, lease, c.opts.Lease) // the next try may work
		}
	}
}

var replaceScript = rueidis.NewLuaScript(`
if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
if ARGV[3] == "delete" then
	redis.call("DEL", KEYS[1])
elseif ARGV[3] == "forever" then
	redis.call("SET", KEYS[1], ARGV[2])
else
	redis.call("SET", KEYS[1], ARGV[2], "PX", ARGV[3])
end
return 1`)

// replace changes a key only if it still holds old. A negative TTL deletes it.
func (c *Keyed[K, V]) replace(ctx context.Context, key K, old, data string, ttl time.Duration) error {
	life := strconv.FormatInt(milliseconds(ttl), 10)
	if ttl < 0 {
		life = "delete"
	} else if ttl == cache.Forever {
		life = "forever"
	}
	_, err := c.ask(ctx, key, func(ctx context.Context, redis rueidis.Client) []rueidis.RedisResult {
		return []rueidis.RedisResult{replaceScript.Exec(ctx, redis, []string{c.Key(key)}, []string{old, data, life})}
	})
	return err
}
