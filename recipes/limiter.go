package recipes

import (
	"cmp"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/inred-go/inred"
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
// A key takes memory until its burst is whole again. If more keys are active
// than MaxMemory has room for, the rest share cells of a table. So a flood of
// keys can make the limiter too strict with newcomers, but never too lenient,
// and never takes the store from its other users.
type Limiter struct {
	store        *inred.Store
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
	// RetryAfter is when a request that was not allowed would be.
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
	if err := checkPinned(store, name); err != nil {
		return nil, err
	}
	return &Limiter{
		store: store, keys: name + ":keys", shared: name + ":shared", maxMemory: opts.MaxMemory,
		pace: p, burst: burst, depth: p.cost(burst),
	}, nil
}

// Allow decides on one request. After an error it is not allowed.
func (l *Limiter) Allow(key string) (Decision, error) { return l.AllowN(key, 1) }

// AllowN decides on n requests, all or none. They must be Burst at most.
func (l *Limiter) AllowN(key string, n int) (Decision, error) {
	if n < 1 || n > l.burst {
		return Decision{}, invalid("n must be from 1 to Burst")
	}
	var d Decision
	err := l.store.Atomic([]string{l.keys, l.shared}, func(tx *inred.Tx) error {
		last, own, err := l.read(tx, key)
		if err != nil {
			return err
		}
		now := l.store.Now().UnixNano()
		owed, stepped := l.owed(last, now)
		after := l.pace.sum(owed, l.pace.cost(n))
		if !after.exceeds(l.depth) {
			d = Decision{Allowed: true, Remaining: l.remaining(after)}
			return l.write(tx, key, now, after, own)
		}
		d = Decision{Remaining: l.remaining(owed), RetryAfter: l.pace.difference(after, l.depth).roundedUp()}
		if stepped { // the wait counts from the new time
			return l.write(tx, key, now, owed, own)
		}
		return nil
	})
	if err != nil {
		return Decision{}, err
	}
	return d, nil
}

func (l *Limiter) remaining(owed span) int { return l.pace.earned(l.pace.difference(l.depth, owed)) }

// A debt is the time that a key owed when it was last written. The zero value is none.
type debt struct {
	whole int64 // when the whole nanoseconds of it are paid, in Unix time
	owed  span
}

// owed returns what is left of a debt, and whether the clock has stepped back.
// Time alone never adds to a debt.
func (l *Limiter) owed(last debt, now int64) (left span, stepped bool) {
	if last.whole == 0 || last.whole < now {
		return span{}, false
	}
	left, most := span{last.whole - now, last.owed.part}, last.owed
	if most.exceeds(l.depth) { // it was written under other options
		most = l.depth
	}
	if left.ns < 0 || left.exceeds(most) {
		return most, true
	}
	return left, false
}

// parse reads a field. One that has only a time may have owed a whole burst.
func (l *Limiter) parse(field string) (debt, error) {
	first, rest, more := strings.Cut(field, " ")
	whole, err := strconv.ParseInt(first, 10, 64)
	if !more {
		return l.debtUntil(whole), err
	}
	second, third, _ := strings.Cut(rest, " ")
	ns, nsErr := strconv.ParseUint(second, 10, 63)
	part, partErr := strconv.ParseUint(third, 10, 63)
	return debt{whole, span{int64(ns), min(part, l.pace.rate-1)}}, cmp.Or(err, nsErr, partErr)
}

func (l *Limiter) debtUntil(whole int64) debt {
	return debt{whole, span{ns: int64(l.depth.roundedUp())}}
}

func (d debt) String() string {
	text := strconv.AppendInt(make([]byte, 0, 64), d.whole, 10)
	text = strconv.AppendInt(append(text, ' '), d.owed.ns, 10)
	return string(strconv.AppendUint(append(text, ' '), d.owed.part, 10))
}

// read returns a key's debt, and whether it has a field.
func (l *Limiter) read(tx *inred.Tx, key string) (last debt, own bool, err error) {
	field, err := tx.HGet(l.keys, key)
	if !errors.Is(err, inred.ErrNotFound) {
		if err == nil {
			last, err = l.parse(field)
		}
		return last, true, err
	}
	size, err := tx.StrLen(l.shared)
	if err != nil || size < cellSize {
		return debt{}, false, err
	}
	at := cellOf(key, size)
	cell, err := tx.GetRange(l.shared, at, at+cellSize-1)
	if err != nil {
		return debt{}, false, err
	}
	return l.debtUntil(int64(binary.BigEndian.Uint64([]byte(cell)))), false, nil
}

const cellSize = 8

func cellOf(key string, tableSize int) int64 {
	return int64(xxhash.Sum64String(key)%uint64(tableSize/cellSize)) * cellSize
}

func (l *Limiter) write(tx *inred.Tx, key string, now int64, owed span, own bool) error {
	const largestTable = 16 << 20
	whole := now + int64(owed.roundedUp())
	if !own {
		used, err := orZero(tx.MemoryUsage(l.keys))
		if err != nil {
			return err
		}
		// The hash may double at its next field, so it gets a third, and the table a quarter.
		budget := cmp.Or(l.maxMemory, l.store.MaxMemory()/16, 64<<20)
		if int64(used)+int64(len(key)) > budget/3 {
			return l.writeCell(tx, key, whole, int(min(max(budget/4, cellSize), largestTable)))
		}
	}
	idle := time.Unix(0, whole).Add(time.Millisecond) // a deadline in this millisecond would delete at once
	_, err := tx.HSetEx(l.keys, 0, inred.Expiry{At: idle}, key, debt{now + owed.ns, owed}.String())
	return err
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
