package hash

import (
	"errors"
	"strconv"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/ziplist"
)

// The errors of IncrBy and IncrByFloat, in Redis's words.
var (
	ErrHashNotInteger = errors.New("hash value is not an integer")
	ErrHashNotFloat   = errors.New("hash value is not a float")
	ErrHashOverflow   = errors.New("increment or decrement would overflow")
	ErrHashInfinite   = errors.New("value is NaN or Infinity")
)

// IncrBy adds to a field, which counts as 0 if missing, and keeps its deadline.
func (h *Hash) IncrBy(field string, delta int64, lim *value.Limits) (int64, error) {
	old, at, rank, ok := h.integer(field)
	if !ok {
		return 0, ErrHashNotInteger
	}
	sum, ok := number.Add(old, delta)
	if !ok {
		return 0, ErrHashOverflow
	}
	if v := ziplist.Int(sum); at != ziplist.End && max(len(field), v.Len()) <= lim.HashValue {
		h.packed.SetValue(at, rank, v)
		return sum, nil
	}
	var text [number.MaxIntLen]byte
	h.put(field, view.String(strconv.AppendInt(text[:0], sum, 10)), lim)
	return sum, nil
}

// integer also returns where a compact hash has the field.
func (h *Hash) integer(field string) (n int64, at ziplist.Cursor, rank int, ok bool) {
	n, ok = 0, true
	if h.table() == nil {
		at, rank = h.packed.Find(field)
		if at != ziplist.End {
			n, ok = h.packedValue(at).Int()
		}
	} else if text, found := h.Get(field); found {
		n, ok = number.ParseInt(text)
	}
	return n, at, rank, ok
}

// IncrByFloat is IncrBy with the arithmetic of [number.AddFloat], whose errors
// it may also return. It returns the new text.
func (h *Hash) IncrByFloat(field, delta string, lim *value.Limits) (string, error) {
	old, ok := h.Get(field)
	if !ok {
		old = "0"
	}
	sum, err := number.AddFloat(old, delta)
	if err == nil {
		h.put(field, sum, lim)
		return sum, nil
	}
	// Blame the increment before the value.
	switch _, alone := number.AddFloat("0", delta); {
	case errors.Is(alone, number.ErrNotFinite):
		return "", ErrHashInfinite
	case alone == nil && errors.Is(err, number.ErrNotFloat):
		return "", ErrHashNotFloat
	}
	return "", err
}
