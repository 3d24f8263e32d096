package recipes

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/hash"
)

// LimiterOptions configure a Limiter. A zero field other than Rate means the default.
type LimiterOptions struct {
	// Rate requests are allowed in each period of Per, which is a second by default.
	Rate int
	Per  time.Duration
	// Burst is how many may come at once after a pause. The default is Rate.
	Burst int
	// MaxMemory is about the most bytes that the limiter takes. The default is a
	// sixteenth of the store's MaxMemory, or 64 MiB if it has none.
	MaxMemory int64
}

// A Limiter limits the rate of requests for each key, by the generic cell rate
// algorithm: in any span of time it allows Burst, plus Rate's share of the span.
// A step back of the clock counts as no time passing. It is safe for concurrent use.
//
// A key takes memory until its burst has refilled, and up to a second more. If more
// keys are active than MaxMemory has room for, the rest share allowances. So a flood
// of keys can make the limiter too strict with newcomers, but never too lenient, and
// cannot fill the store.
type Limiter struct {
	recipe
	keys, shared string
	pace         pace
	burst        int
	depth        span // that a burst costs
	maxMemory    int64
}

// A Decision is a Limiter's answer.
type Decision struct {
	Allowed bool
	// Remaining is how many more requests would be allowed now.
	Remaining int
	// RetryAfter is how long a refused request must wait to be allowed.
	RetryAfter time.Duration
}

// NewLimiter returns the limiter with a name.
func NewLimiter(store *inred.Store, name string, opts LimiterOptions) (*Limiter, error) {
	const deepest = 100 * 365 * 24 * time.Hour
	if opts.Rate <= 0 || opts.Per < 0 || opts.Burst < 0 || opts.MaxMemory < 0 {
		return nil, invalid("Rate must be positive, and Per, Burst and MaxMemory not negative")
	}
	burst := cmp.Or(opts.Burst, opts.Rate)
	p := pace{rate: uint64(opts.Rate), per: uint64(cmp.Or(opts.Per, time.Second))}
	if float64(burst)*float64(p.per)/float64(p.rate) > float64(deepest) {
		return nil, invalid("a burst would take over a century to earn")
	}
	r, err := newRecipe(store, name)
	if err != nil {
		return nil, err
	}
	return &Limiter{
		recipe: r, keys: name + ":keys", shared: name + ":shared", maxMemory: opts.MaxMemory,
		pace: p, burst: burst, depth: p.cost(burst),
	}, nil
}

// Allow decides on one request. After an error it is not allowed.
func (l *Limiter) Allow(key string) (Decision, error) { return l.AllowN(key, 1) }

// AllowN decides on n requests, all or none. n must not exceed Burst.
func (l *Limiter) AllowN(key string, n int) (Decision, error) {
	if n < 1 || n > l.burst {
		return Decision{}, invalid("n must be from 1 to Burst")
	}
	return l.ask(key, l.pace.cost(n), true)
}

// Peek tells whether one request would be allowed now, and how many, and spends nothing.
func (l *Limiter) Peek(key string) (Decision, error) { return l.ask(key, l.pace.cost(1), false) }

// Reset gives a key its whole burst back.
func (l *Limiter) Reset(key string) error {
	return l.drain([]string{l.keys, l.shared}, func(tx *inred.Tx) error {
		cell, err := l.readCell(tx, key)
		if err != nil {
			return err
		}
		if cell.whole != 0 && cell.whole >= l.store.Now().UnixNano() {
			// Others may owe what the cell says, so the key gets a field that hides it.
			return l.writeField(tx, key, debt{}, cell.whole)
		}
		_, err = tx.HDel(l.keys, key)
		return err
	})
}

func (l *Limiter) ask(key string, cost span, spend bool) (Decision, error) {
	d, done, err := l.askKnown(key, cost, spend)
	if !done && err == nil {
		err = batch(l.scope, []string{l.keys, l.shared}, 0, func(tx *inred.Tx) error {
			last, own, err := l.read(tx, key)
			if err != nil {
				return err
			}
			var next debt
			var changed bool
			d, next, changed = l.decide(last, cost, spend)
			if !changed {
				return nil
			}
			return l.write(tx, key, next, own)
		})
	}
	if err != nil {
		return Decision{}, err
	}
	return d, nil
}

// askKnown answers in one step on one key, if the key has a field, as most do.
func (l *Limiter) askKnown(key string, cost span, spend bool) (d Decision, done bool, err error) {
	done, err = l.scope.Update(l.keys, func(k *keyspace.Key) (bool, error) {
		if k.Entry() == nil {
			return false, nil
		}
		h, err := hash.Reader.Of(k.Entry())
		if err != nil {
			return false, err
		}
		field, _ := h.Get(key)
		last, ok := decodeDebt(field)
		if !ok {
			return false, nil
		}
		var next debt
		var changed bool
		d, next, changed = l.decide(last, cost, spend)
		if !changed {
			return true, nil
		}
		return true, l.putField(k, key, next, next.paid(), 0)
	})
	return d, done, err
}

// decide reads the clock, so the key must be locked.
func (l *Limiter) decide(last debt, cost span, spend bool) (d Decision, next debt, changed bool) {
	now := l.store.Now().UnixNano()
	owed, stepped := l.owed(last, now) // after a step, the wait counts from the new time
	after := l.pace.sum(owed, cost)
	d.Allowed = !after.exceeds(l.depth)
	if !d.Allowed {
		d.RetryAfter = l.pace.difference(after, l.depth).roundedUp()
	} else if spend {
		owed, changed = after, true
	}
	d.Remaining = l.pace.earned(l.pace.difference(l.depth, owed))
	return d, debt{now + owed.ns, owed}, changed || stepped
}

// owed returns what is left of a debt, and whether the clock has stepped back.
// Time alone never adds to a debt.
func (l *Limiter) owed(last debt, now int64) (left span, stepped bool) {
	if last.whole == 0 || last.whole < now {
		return span{}, false
	}
	most := span{last.owed.ns, min(last.owed.part, l.pace.rate-1)}
	left = span{last.whole - now, most.part}
	if most.exceeds(l.depth) { // it is unknown, or was written under other options
		most = l.depth
	}
	if left.ns < 0 || left.exceeds(most) {
		return most, true
	}
	return left, false
}

// read returns a key's debt, and whether it has a field.
func (l *Limiter) read(tx *inred.Tx, key string) (last debt, own bool, err error) {
	field, err := tx.HGet(l.keys, key)
	if !errors.Is(err, inred.ErrNotFound) {
		if err == nil {
			last, err = parseDebt(field)
		}
		return last, true, err
	}
	last, err = l.readCell(tx, key)
	return last, false, err
}

func (l *Limiter) readCell(tx *inred.Tx, key string) (debt, error) {
	size, err := tx.StrLen(l.shared)
	if err != nil || size < cellSize {
		return debt{}, err
	}
	at := cellOf(key, size)
	cell, err := tx.GetRange(l.shared, at, at+cellSize-1)
	if err != nil {
		return debt{}, err
	}
	return debtUntil(int64(binary.BigEndian.Uint64([]byte(cell)))), nil
}

const cellSize = 8

func cellOf(key string, tableSize int) int64 {
	return int64(xxhash.Sum64String(key)%uint64(tableSize/cellSize)) * cellSize
}

func (l *Limiter) write(tx *inred.Tx, key string, next debt, own bool) error {
	const largestTable = 16 << 20
	if !own {
		used, err := orZero(tx.MemoryUsage(l.keys))
		if err != nil {
			return err
		}
		// The hash may double at its next field, so it gets a third, and the table a quarter.
		budget := cmp.Or(l.maxMemory, l.store.MaxMemory()/16, 64<<20)
		if int64(used)+int64(len(key)) > budget/3 {
			return l.writeCell(tx, key, next.paid(), int(min(max(budget/4, cellSize), largestTable)))
		}
	}
	return l.writeField(tx, key, next, next.paid())
}

// writeField is putField for a field that may be new.
func (l *Limiter) writeField(tx *inred.Tx, key string, d debt, until int64) error {
	const perField = debtSize + 64 // beside two copies of the key
	growth := types.GrowthFor(key, key)
	if growth != keyspace.TooLarge {
		growth = types.ClampSize(int64(growth) + perField)
	}
	return types.Only(bridge.Scope(tx).Update(l.keys, func(k *keyspace.Key) (types.None, error) {
		return types.None{}, l.putField(k, key, d, until, growth)
	}))
}

// putField stores a debt at least until a Unix nanosecond. A deadline that has to
// move gets time to spare, so that the next calls can leave it alone.
func (l *Limiter) putField(k *keyspace.Key, key string, d debt, until int64, growth int) error {
	return types.Only(k.Change(hash.Kind, growth, func(k *keyspace.Key, h *hash.Hash) (none types.None, _ error) {
		encoded := d.encode()
		pair := []string{key, view.String(encoded[:])}
		h.SetEx(pair, 0, hash.FieldTTL{}, neverCompact)
		k.Changed("hset").Log("HSETEX").Text("KEEPTTL", "FIELDS", "1").Text(pair...)

		least := time.Unix(0, until).UnixMilli() + 1
		if at := h.Deadline(key); at == hash.FieldPersistent || at < least {
			at = least + min(l.depth.roundedUp(), time.Second).Milliseconds()
			h.SetDeadline(key, at, math.MinInt64, 0)
			k.Changed("hexpire").Log("HPEXPIREAT").Int(at).Text("FIELDS", "1", key)
		}
		return none, nil
	}))
}

// writeCell makes the table, at the size given, if there is none.
func (l *Limiter) writeCell(tx *inred.Tx, key string, whole int64, newSize int) error {
	size, err := tx.StrLen(l.shared)
	if err != nil {
		return err
	}
	if size < cellSize {
		size = newSize
		if err := tx.SetBytes(l.shared, make([]byte, size), l.depth.roundedUp()+time.Millisecond); err != nil {
			return err
		}
	}
	cell := binary.BigEndian.AppendUint64(nil, uint64(whole))
	if _, err := tx.SetRange(l.shared, cellOf(key, size), string(cell)); err != nil {
		return err
	}
	_, err = tx.ExpireAt(l.shared, time.Unix(0, whole).Add(time.Millisecond), inred.GT)
	return err
}
