package inred

import (
	"errors"
	"math"
	"strconv"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/hash"
)

// IncrBy adds to a key's integer, which starts at zero, and returns the sum.
// The key keeps its TTL.
func (c *commands) IncrBy(key string, delta int64) (int64, error) {
	k, err := c.scope.Open(key, keyspace.Write)
	if err != nil {
		return 0, err
	}
	n, err := increment(k, delta)
	return n, k.Close(err)
}

func increment(k *keyspace.Key, delta int64) (int64, error) {
	n, err := integerOf(k.Entry())
	if err != nil {
		return 0, err
	}
	n, ok := number.Add(n, delta)
	if !ok {
		return 0, ErrOverflow
	}
	if err := k.SetCounter(n); err != nil {
		return 0, err
	}
	k.Changed(EventIncrBy).Log("INCRBY").Int(delta)
	return n, nil
}

func integerOf(e *keyspace.Entry) (int64, error) {
	if e == nil {
		return 0, nil
	}
	if n, ok := e.Counter(); ok {
		return n, nil
	}
	s, err := e.View()
	n, ok := number.ParseInt(s)
	if err == nil && !ok {
		err = ErrNotInteger
	}
	return n, err
}

// Incr is IncrBy with 1.
func (c *commands) Incr(key string) (int64, error) { return c.IncrBy(key, 1) }

// Decr is IncrBy with -1.
func (c *commands) Decr(key string) (int64, error) { return c.IncrBy(key, -1) }

// DecrBy is IncrBy that subtracts.
func (c *commands) DecrBy(key string, delta int64) (int64, error) {
	if delta == math.MinInt64 {
		return 0, ErrOverflow
	}
	return c.IncrBy(key, -delta)
}

// IncrByFloat adds to a key's number, which starts at zero, and returns the
// sum. It computes as Redis does, so 0.1 plus 0.2 is stored as "0.3".
func (c *commands) IncrByFloat(key string, delta float64) (float64, error) {
	return parseSum(c.IncrByDecimal(key, formatDelta(delta)))
}

// IncrByDecimal is IncrByFloat on text, for the digits that a float64 lacks.
func (c *commands) IncrByDecimal(key, delta string) (string, error) {
	return open(c, key, keyspace.Write, func(k *keyspace.Key) (string, error) {
		old, err := k.Entry().View()
		if err != nil {
			return "", err
		}
		if k.Entry() == nil {
			old = "0"
		}
		sum, err := number.AddFloat(old, delta)
		if err != nil {
			return "", arithmeticError(err)
		}
		if err := k.Update(k.NewText(sum)); err != nil {
			return "", err
		}
		k.Changed(EventIncrByFloat).Log("SET").Text(sum, "KEEPTTL")
		return sum, nil
	})
}

func formatDelta(delta float64) string { return strconv.FormatFloat(delta, 'g', -1, 64) }

func parseSum(sum string, err error) (float64, error) {
	f, _ := strconv.ParseFloat(sum, 64) // infinite beyond float64, and zero after an error
	return f, err
}

func arithmeticError(err error) error {
	if errors.Is(err, number.ErrNotFloat) || errors.Is(err, hash.ErrHashNotFloat) {
		return ErrNotFloat
	}
	return ErrNaN
}
