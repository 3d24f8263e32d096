// Package redislocker keeps the locks of a [recipes.Locker] in Redis or Valkey, so
// that processes on many machines can share them:
//
//	locker, err := redislocker.New(ctx, client, "locks", redislocker.Options{})
//
// The server may stand alone, have sentinels, or be a Cluster, where all the locks
// of one name live on one node. Redis replicates asynchronously, so a failover or
// a restart can lose a lease and grant its lock again. The first holder learns of
// that at its next renewal. The second has a greater fencing number, unless the
// new primary's clock is behind by more than the time between the two grants.
//
// # Layout
//
//	{name}:lock:<lock>     string  the owner's token; its TTL is the lease
//	{name}:fence           string  the last fencing number
//	{name}:waiting:<lock>  string  exists for two seconds after someone began to wait
//	{name}:wake:<lock>     list    gets an element at a release, which one waiter pops
package redislocker

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/recipes"
)

// Options configure a Locker in Redis.
type Options struct {
	// AllowEviction accepts a server that may evict a lock while it is held: one
	// with maxmemory and any policy but noeviction. Then it must never fill up.
	AllowEviction bool
}

// New returns the locks under a name. It asks the server whether it may evict them,
// and if so returns recipes.ErrNotPinned. The client stays the caller's to close.
// Its timeouts bound the calls that take no context.
func New(ctx context.Context, client rueidis.Client, name string, opts Options) (*recipes.Locker, error) {
	if client == nil || name == "" || strings.ContainsAny(name, "{}") {
		return nil, fmt.Errorf("%w: a locker needs a client, and a name without braces", inred.ErrInvalid)
	}
	if !opts.AllowEviction {
		if err := checkKept(ctx, client); err != nil {
			return nil, err
		}
	}
	return recipes.NewLockerOn(&backend{client: client, prefix: "{" + name + "}:", turns: turns{lines: map[string]*line{}}}), nil
}

// checkKept uses INFO, because hosted servers often forbid CONFIG.
func checkKept(ctx context.Context, client rueidis.Client) error {
	for address, node := range client.Nodes() {
		info, err := node.Do(ctx, node.B().Info().Section("memory").Build()).ToString()
		if err != nil {
			return fmt.Errorf("redislocker: asking %s whether it evicts: %w", address, err)
		}
		if !strings.Contains(info, "\nmaxmemory:0\r") && !strings.Contains(info, "\nmaxmemory_policy:noeviction\r") {
			return fmt.Errorf("%w: give %s the maxmemory-policy noeviction, or set AllowEviction", recipes.ErrNotPinned, address)
		}
	}
	return nil
}

type backend struct {
	client rueidis.Client
	prefix string
	turns  turns
}

// Fencing numbers keep up with the server's time in microseconds, which Lua's
// numbers hold exactly until the year 2255.
var take = rueidis.NewLuaScript(`
if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
local now = redis.call('TIME')
local fence = math.max((redis.call('GET', KEYS[2]) or 0) + 1, now[1] * 1000000 + now[2])
redis.call('SET', KEYS[2], string.format('%.0f', fence))
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return fence`)

// Take cannot call back a request that it has sent. If ctx ends first, a goroutine
// stays for the answer, and releases a lease that nobody else knows of.
func (b *backend) Take(ctx context.Context, lock string, ttl time.Duration) (string, int64, error) {
	if ctx.Done() == nil {
		return b.takeToTheEnd(ctx, lock, ttl)
	}
	var token string
	var fence int64
	answered := make(chan error)
	go func() {
		var err error
		detached := context.WithoutCancel(ctx)
		token, fence, err = b.takeToTheEnd(detached, lock, ttl)
		select {
		case answered <- err:
		case <-ctx.Done():
			if err == nil {
				_ = b.Release(detached, lock, token) // or else the lease ends by itself
			}
		}
	}()
	select {
	case err := <-answered:
		return token, fence, err
	case <-ctx.Done():
		return "", 0, ctx.Err()
	}
}

func (b *backend) takeToTheEnd(ctx context.Context, lock string, ttl time.Duration) (token string, fence int64, err error) {
	token = rand.Text()
	fence, err = b.run(ctx, take, []string{b.prefix + "lock:" + lock, b.prefix + "fence"}, token, millis(ttl))
	if err == nil && fence == 0 {
		err = recipes.ErrLocked
	}
	return token, fence, err
}

var renew = rueidis.NewLuaScript(`
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call('PEXPIRE', KEYS[1], ARGV[2])`)

func (b *backend) Renew(ctx context.Context, lock, token string, ttl time.Duration) error {
	return stillHeld(b.run(ctx, renew, []string{b.prefix + "lock:" + lock}, token, millis(ttl)))
}

var release = rueidis.NewLuaScript(`
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('DEL', KEYS[1])
if redis.call('EXISTS', KEYS[2]) == 1 and redis.call('EXISTS', KEYS[3]) == 0 then
	redis.call('RPUSH', KEYS[3], '')
	redis.call('PEXPIRE', KEYS[3], 2000)
end
return 1`)

func (b *backend) Release(ctx context.Context, lock, token string) error {
	return stillHeld(b.run(ctx, release, []string{b.prefix + "lock:" + lock, b.prefix + "waiting:" + lock, b.prefix + "wake:" + lock}, token))
}

// A full server refuses the note. Its waiters then look again after longestSleep.
var beginWait = rueidis.NewLuaScript(`
local left = redis.call('PTTL', KEYS[1])
if left ~= -2 then redis.pcall('SET', KEYS[2], '', 'PX', 2000) end
return left`)

// longestSleep is how soon a waiter notices a wake that was lost.
const longestSleep = time.Second

// Wait blocks a connection, so the goroutines that wait for one lock take turns.
func (b *backend) Wait(ctx context.Context, lock string) error {
	const missing, endless = -2, -1
	leave, err := b.turns.await(ctx, lock)
	if err != nil {
		return err
	}
	defer leave()
	left, err := b.run(ctx, beginWait, []string{b.prefix + "lock:" + lock, b.prefix + "waiting:" + lock})
	if err != nil || left == missing {
		return err
	}
	wait := longestSleep
	if left != endless {
		wait = time.Duration(min(max(left+1, 2), wait.Milliseconds())) * time.Millisecond // older servers may round 1 ms down to "for ever"
	}
	err = b.client.Do(ctx, b.client.B().Blpop().Key(b.prefix+"wake:"+lock).Timeout(wait.Seconds()).Build()).Error()
	if rueidis.IsRedisNil(err) {
		return nil
	}
	return failed(ctx, err)
}

func (b *backend) run(ctx context.Context, script *rueidis.Lua, keys []string, args ...string) (int64, error) {
	n, err := script.Exec(ctx, b.client, keys, args).AsInt64()
	return n, failed(ctx, err)
}

func failed(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("redislocker: %w", err)
}

func stillHeld(changed int64, err error) error {
	if err == nil && changed == 0 {
		return recipes.ErrLeaseLost
	}
	return err
}

func millis(ttl time.Duration) string { return strconv.FormatInt(types.Millis(ttl), 10) }
