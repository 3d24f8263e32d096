package str

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"strconv"
	"sync"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// ErrBounds means that a lower bound lies above the upper one.
var ErrBounds = types.Invalid("LBound is greater than UBound")

// A Step is an INCREX. The facade documents it.
type Step[T any] struct {
	By             T
	LBound, UBound types.Maybe[T]
	Saturate       bool
	Expiry         types.Expiry
	ENX            bool
}

// A Sum is the outcome of a Step.
type Sum[T any] struct {
	Value, Applied T
	Stored         bool
}

func orElse[T any](m types.Maybe[T], otherwise T) T {
	if m.Found {
		return m.Value
	}
	return otherwise
}

// commit has store change an open key, and applies the expiry. In a bounded store
// it first checks that the key can take a deadline, so that no error comes halfway.
func (step *Step[T]) commit(k *keyspace.Key, event keyspace.Event, text string, store func() error) error {
	at := step.Expiry.Deadline(k)
	timed := at != 0 && (!step.ENX || k.Deadline() == 0)
	if timed && k.Reached(at) {
		k.Delete()
		return nil
	}
	if timed && k.Deadline() == 0 {
		if err := k.Admit(len(text)); err != nil {
			return err
		}
	}
	if err := store(); err != nil {
		return err
	}
	k.Changed(event).Log("SET").Text(text, "KEEPTTL")
	if timed {
		return types.Expire(k, at)
	} else if step.Expiry.Persist {
		types.Persist(k)
	}
	return nil
}

// IncrEXInt adds to a key's integer within bounds.
func IncrEXInt(s *keyspace.Scope, key string, step Step[int64]) (Sum[int64], error) {
	low, high := orElse(step.LBound, math.MinInt64), orElse(step.UBound, math.MaxInt64)
	if low > high {
		return Sum[int64]{}, ErrBounds
	}
	return s.Update(key, func(k *keyspace.Key) (Sum[int64], error) {
		old, err := integerOf(k.Entry())
		if err != nil {
			return Sum[int64]{}, err
		}
		n, exact := number.Add(old, step.By)
		if !exact && step.By > 0 {
			n = math.MaxInt64
		} else if !exact {
			n = math.MinInt64
		}
		if !step.Saturate && (!exact || n < low || n > high) {
			return Sum[int64]{Value: old}, nil
		}
		n = min(max(n, low), high)
		if (n-old < 0) != (n < old) {
			return Sum[int64]{}, types.ErrOverflow
		}
		err = step.commit(k, "incrby", strconv.FormatInt(n, 10), func() error { return k.SetCounter(n) })
		if err != nil {
			return Sum[int64]{}, err
		}
		return Sum[int64]{n, n - old, true}, nil
	})
}

// Redis computes with the x87's 80-bit floats, as number.AddFloat does.
const (
	precision = 64
	greatest  = "1.18973149535723176502e4932"
)

// ParseDecimal reads a number as INCRBYFLOAT does.
func ParseDecimal(text string) (*big.Float, error) {
	switch _, err := number.AddFloat(text, "0"); {
	case errors.Is(err, number.ErrNotFloat):
		return nil, types.ErrNotFloat
	case err != nil:
		return new(big.Float).SetInf(text[0] == '-'), nil
	}
	f, _, err := big.ParseFloat(text, 0, precision, big.ToNearestEven)
	if err != nil {
		return nil, types.ErrNotFloat
	}
	return f, nil
}

func formatDecimal(f *big.Float) (string, error) {
	const digits = 24 // enough to give the same float back
	text, err := number.AddFloat(f.Text('e', digits), "0")
	if err != nil {
		return "", types.ErrOverflow
	}
	return text, nil
}

func clamp(f, low, high *big.Float) *big.Float {
	if f.Cmp(low) < 0 {
		return low
	} else if f.Cmp(high) > 0 {
		return high
	}
	return f
}

var finite = sync.OnceValues(func() (least, most *big.Float) {
	most, _ = ParseDecimal(greatest)
	return new(big.Float).Neg(most), most
})

func boundOf(bound types.Maybe[string], otherwise *big.Float) (*big.Float, error) {
	if !bound.Found {
		return otherwise, nil
	}
	return ParseDecimal(bound.Value)
}

// IncrEXDecimal adds to a key's number within bounds.
func IncrEXDecimal(s *keyspace.Scope, key string, step Step[string]) (none Sum[string], _ error) {
	least, most := finite()
	by, badBy := ParseDecimal(step.By)
	low, badLow := boundOf(step.LBound, least)
	high, badHigh := boundOf(step.UBound, most)
	switch err := cmp.Or(badBy, badLow, badHigh); {
	case err != nil:
		return none, err
	case by.IsInf():
		return none, types.ErrNaN
	case low.Cmp(high) > 0:
		return none, ErrBounds
	}
	low, high = clamp(low, least, most), clamp(high, least, most)
	return s.Update(key, func(k *keyspace.Key) (sum Sum[string], err error) {
		text, err := k.Entry().View()
		if k.Entry() == nil {
			text = "0"
		}
		old, bad := ParseDecimal(text)
		if err := cmp.Or(err, bad); err != nil {
			return none, err
		} else if old.IsInf() {
			return none, types.ErrNaN
		}
		exact := new(big.Float).Add(old, by)
		f := clamp(exact, low, high)
		sum.Stored = f == exact || step.Saturate
		if !sum.Stored {
			f = old
		}
		sum.Value, _ = formatDecimal(f) // which is finite
		if sum.Applied, err = formatDecimal(new(big.Float).Sub(f, old)); err == nil && sum.Stored {
			err = step.commit(k, "incrbyfloat", sum.Value, func() error { return k.Rewrite(k.NewText(sum.Value)) })
		}
		if err != nil {
			return none, err
		}
		return sum, nil
	})
}
