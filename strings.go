package inred

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/str"
	"github.com/inred-go/inred/internal/types/str/lcs"
	"github.com/inred-go/inred/sds"
)

// Get returns a key's string. It takes no lock and makes no copy, unless the
// value has been edited in place, as by Append or SetBit.
func (c *commands) Get(key string) (string, error) { return c.scope.Get(key) }

// AppendGet appends a key's string to dst. After an error it returns dst as it was.
func (c *commands) AppendGet(dst []byte, key string) ([]byte, error) {
	return c.scope.AppendGet(dst, key)
}

// GetEx returns a key's string and changes its TTL.
func (c *commands) GetEx(key string, expiry Expiry) (string, error) {
	if err := c.check(expiry); err != nil {
		return "", err
	}
	return str.GetEx(&c.scope, key, types.Expiry(expiry))
}

// GetDel returns a key's string and deletes the key.
func (c *commands) GetDel(key string) (string, error) { return str.GetDel(&c.scope, key) }

// Set stores a string with no TTL, in place of whatever the key held.
func (c *commands) Set(key, value string) error { return str.Set(&c.scope, key, value, 0) }

// SetEx is Set with a TTL, which must be positive. It is also PSETEX.
func (c *commands) SetEx(key, value string, ttl time.Duration) error {
	if ttl <= 0 {
		return ErrInvalidTTL
	}
	return str.Set(&c.scope, key, value, ttl)
}

// SetBytes stores a copy of value, with a TTL unless that is zero.
func (c *commands) SetBytes(key string, value []byte, ttl time.Duration) error {
	if ttl < 0 {
		return ErrInvalidTTL
	}
	return str.Set(&c.scope, key, view.String(value), ttl)
}

// SetArgs are the options of SET.
type SetArgs struct {
	If     Condition // NX, XX, IfEq, IfNe, IfDEq or IfDNe
	Match  string    // what the last four compare with
	Expiry Expiry
	Get    bool // return the old value, which must then be a string
}

// SetResult is the outcome of SetArgs.
type SetResult struct {
	Stored bool
	Old    Maybe[string] // if Get was set
}

// SetArgs is Set with options.
func (c *commands) SetArgs(key, value string, args SetArgs) (r SetResult, err error) {
	switch err := c.check(args.Expiry); {
	case err != nil:
		return r, err
	case args.If&(GT|LT) != 0 || args.If&(args.If-1) != 0:
		return r, invalid("SetArgs takes one of NX, XX, IfEq, IfNe, IfDEq and IfDNe")
	case args.Match != "" && args.If < IfEq:
		return r, invalid("Match needs IfEq, IfNe, IfDEq or IfDNe")
	}
	var old *types.Maybe[string]
	if args.Get {
		old = (*types.Maybe[string])(&r.Old)
	}
	r.Stored, err = str.SetIf(&c.scope, key, value, types.Condition(args.If), args.Match, types.Expiry(args.Expiry), old)
	return r, err
}

// SetNX stores a string only if the key is missing, with a TTL unless that is
// zero, and reports whether it did.
func (c *commands) SetNX(key, value string, ttl time.Duration) (bool, error) {
	if ttl < 0 {
		return false, ErrInvalidTTL
	}
	return str.SetNX(&c.scope, key, value, ttl)
}

// GetSet is Set that returns the old string, if there was one.
func (c *commands) GetSet(key, value string) (Maybe[string], error) {
	r, err := c.SetArgs(key, value, SetArgs{Get: true})
	return r.Old, err
}

// DelEx deletes a key if its string equals match (IfEq) or does not (IfNe), and
// reports whether it did. IfDEq and IfDNe compare its digest instead.
func (c *commands) DelEx(key string, condition Condition, match string) (bool, error) {
	if condition < IfEq || condition&(condition-1) != 0 {
		return false, invalid("DelEx takes IfEq, IfNe, IfDEq or IfDNe")
	}
	return str.DelEx(&c.scope, key, types.Condition(condition), match)
}

// IfDEq and IfDNe are IfEq and IfNe for the Digest of a value.
const (
	IfDEq = Condition(str.IfDEq)
	IfDNe = Condition(str.IfDNe)
)

// Digest returns the XXH3 hash of a key's string, in 16 hexadecimal digits. A
// condition can compare with that in place of a long value.
func (c *commands) Digest(key string) (string, error) { return str.Digest(&c.scope, key) }

// Append adds to the end of a key's string, and returns the new length.
func (c *commands) Append(key, value string) (int, error) { return str.Append(&c.scope, key, value) }

// SetRange overwrites a key's string from offset on, padding it with zeros to
// get there, and returns the new length.
func (c *commands) SetRange(key string, offset int64, value string) (int, error) {
	if offset < 0 {
		return 0, ErrOutOfRange
	}
	return str.SetRange(&c.scope, key, offset, value)
}

// GetRange returns the bytes from start to end inclusive, where -1 is the last.
func (c *commands) GetRange(key string, start, end int64) (string, error) {
	return str.Read(&c.scope, key, func(s string, _ bool) string {
		from, to := sds.Bounds(len(s), start, end)
		return strings.Clone(s[from:to])
	})
}

// StrLen returns the length of a key's string.
func (c *commands) StrLen(key string) (int, error) {
	return str.Read(&c.scope, key, func(s string, _ bool) int { return len(s) })
}

// MGet returns the strings of several keys, all at one instant. A key of
// another type counts as missing. On a large store it is several times faster
// than a Get for each.
func (c *commands) MGet(keys ...string) ([]Maybe[string], error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return maybes(str.MGet(&c.scope, keys))
}

// MSet stores strings, given as key, value, key, value, all at one instant.
func (c *commands) MSet(pairs ...string) error { return only(c.MSetEx(0, Expiry{}, pairs...)) }

// MSetNX is MSet only if none of the keys exists, and reports whether it stored them.
func (c *commands) MSetNX(pairs ...string) (bool, error) { return c.MSetEx(NX, Expiry{}, pairs...) }

// MSetEx is MSet with an expiry, and a condition that every key must meet: NX,
// XX or zero. It reports whether it stored the strings.
func (c *commands) MSetEx(condition Condition, expiry Expiry, pairs ...string) (bool, error) {
	if condition > XX {
		return false, cmp.Or(checkPairs(pairs), invalid("MSetEx takes NX or XX"))
	}
	if err := cmp.Or(checkPairs(pairs), c.check(expiry)); err != nil {
		return false, err
	}
	return str.MSet(&c.scope, types.Condition(condition), types.Expiry(expiry), pairs)
}

// IncrBy adds to a key's integer, which starts at zero, and returns the sum.
// The key keeps its TTL.
func (c *commands) IncrBy(key string, delta int64) (int64, error) {
	return str.IncrBy(&c.scope, key, delta)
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
	return str.IncrByFloat(&c.scope, key, delta)
}

// IncrEXArgs are the options of INCREX, for one type of number.
type IncrEXArgs[T int64 | float64 | string] struct {
	By T
	// A sum beyond a bound, or beyond the type's range, leaves the key as it is,
	// unless Saturate stores that bound instead.
	LBound, UBound Maybe[T]
	Saturate       bool
	// Expiry applies if a sum is stored; with ENX, only to a key that has no TTL.
	// The zero value keeps the TTL.
	Expiry Expiry
	ENX    bool
}

// IncrEXResult is the outcome of INCREX.
type IncrEXResult[T int64 | float64 | string] struct {
	Value, Applied T // the key's number now, and how far that is from the old one
	Stored         bool
}

func stepOf[T int64 | float64 | string, U any](a IncrEXArgs[T], convert func(T) U) str.Step[U] {
	return str.Step[U]{
		By: convert(a.By), Saturate: a.Saturate, Expiry: types.Expiry(a.Expiry), ENX: a.ENX,
		LBound: types.Maybe[U]{Value: convert(a.LBound.Value), Found: a.LBound.Found},
		UBound: types.Maybe[U]{Value: convert(a.UBound.Value), Found: a.UBound.Found},
	}
}

func same[T any](v T) T { return v }

// IncrEXInt is IncrBy within bounds, and with an expiry: a rate limiter in one call.
func (c *commands) IncrEXInt(key string, args IncrEXArgs[int64]) (IncrEXResult[int64], error) {
	if err := c.check(args.Expiry); err != nil {
		return IncrEXResult[int64]{}, err
	}
	sum, err := str.IncrEXInt(&c.scope, key, stepOf(args, same[int64]))
	return IncrEXResult[int64](sum), err
}

// IncrEXFloat is IncrEXInt for the numbers of IncrByFloat.
func (c *commands) IncrEXFloat(key string, args IncrEXArgs[float64]) (r IncrEXResult[float64], err error) {
	if err := c.check(args.Expiry); err != nil {
		return r, err
	}
	sum, err := str.IncrEXDecimal(&c.scope, key, stepOf(args, formatDelta))
	r.Value, _ = parseSum(sum.Value, nil)
	r.Applied, _ = parseSum(sum.Applied, nil)
	r.Stored = sum.Stored
	return r, err
}

// IncrEXDecimal is IncrEXFloat on text, for the digits that a float64 lacks.
func (c *commands) IncrEXDecimal(key string, args IncrEXArgs[string]) (IncrEXResult[string], error) {
	if err := c.check(args.Expiry); err != nil {
		return IncrEXResult[string]{}, err
	}
	sum, err := str.IncrEXDecimal(&c.scope, key, stepOf(args, same[string]))
	return IncrEXResult[string](sum), err
}

func formatDelta(delta float64) string { return strconv.FormatFloat(delta, 'g', -1, 64) }

func parseSum(sum string, err error) (float64, error) {
	f, _ := strconv.ParseFloat(sum, 64) // infinite beyond float64, and zero after an error
	return f, err
}

// LCSMatch is a stretch of a common subsequence that is unbroken in both strings.
type LCSMatch struct {
	A, B int // where it starts in each
	Len  int
}

// LCS returns the longest common subsequence of two keys' strings, and those of
// its matches that have at least minMatch bytes, last one first. If the product
// of the lengths passes about 2^27, the error is ErrTooLarge.
func (c *commands) LCS(key1, key2 string, minMatch int) (string, []LCSMatch, error) {
	var matches []lcs.Match
	common, err := str.LCS(&c.scope, key1, key2, func(a, b string) (common string, err error) {
		common, matches, err = lcs.Find(a, b, minMatch)
		return common, err
	})
	if err != nil {
		return "", nil, err
	}
	return common, append([]LCSMatch{}, view.As[LCSMatch](matches)...), nil
}

// LCSLen returns only the length of LCS, in less time and memory.
func (c *commands) LCSLen(key1, key2 string) (int, error) {
	return str.LCS(&c.scope, key1, key2, lcs.Len)
}
