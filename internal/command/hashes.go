package command

import (
	"errors"
	"math"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
)

var hashSpecs = []Spec{
	{"hset", -4, Write | DenyOOM | Fast, oneKey, hSet, "HSet", "O(k)"},
	{"hmset", -4, Write | DenyOOM | Fast, oneKey, hMSet, "HSet", "O(k)"},
	{"hsetnx", 4, Write | DenyOOM | Fast, oneKey, hSetNX, "HSetNX", "O(1)"},
	{"hget", 3, ReadOnly | Fast, oneKey, hGet, "HGet", "O(1)"},
	{"hmget", -3, ReadOnly | Fast, oneKey, hMGet, "HMGet", "O(k)"},
	{"hgetall", 2, ReadOnly, oneKey, hGetAll, "HGetAll, HPairs", "O(n)"},
	{"hkeys", 2, ReadOnly, oneKey, hKeys, "HKeys", "O(n)"},
	{"hvals", 2, ReadOnly, oneKey, hVals, "HVals", "O(n)"},
	{"hlen", 2, ReadOnly | Fast, oneKey, hLen, "HLen", "O(1)"},
	{"hstrlen", 3, ReadOnly | Fast, oneKey, hStrLen, "HStrLen", "O(1)"},
	{"hexists", 3, ReadOnly | Fast, oneKey, hExists, "HExists", "O(1)"},
	{"hdel", -3, Write | Fast, oneKey, hDel, "HDel", "O(k)"},
	{"hincrby", 4, Write | DenyOOM | Fast, oneKey, hIncrBy, "HIncrBy", "O(1)"},
	{"hincrbyfloat", 4, Write | DenyOOM | Fast, oneKey, hIncrByFloat, "HIncrByFloat, HIncrByDecimal", "O(1)"},
	{"hrandfield", -2, ReadOnly, oneKey, hRandField, "HRandField, HRandFieldWithValues", "O(m)"},
	{"hscan", -3, ReadOnly, oneKey, hScan, "HScan, HScanAll", "O(count) a step"},
}

func hSetNX(c *Call) error  { return c.bit(c.Tx.HSetNX(c.Args[1], c.Args[2], c.Args[3])) }
func hGet(c *Call) error    { return c.text(c.Tx.HGet(c.Args[1], c.Args[2])) }
func hMGet(c *Call) error   { return c.maybeTexts(c.Tx.HMGet(c.Args[1], c.Args[2:]...)) }
func hKeys(c *Call) error   { return c.list(c.Tx.HKeys(c.Args[1])) }
func hVals(c *Call) error   { return c.list(c.Tx.HVals(c.Args[1])) }
func hLen(c *Call) error    { return c.count(c.Tx.HLen(c.Args[1])) }
func hStrLen(c *Call) error { return c.count(c.Tx.HStrLen(c.Args[1], c.Args[2])) }
func hExists(c *Call) error { return c.bit(c.Tx.HExists(c.Args[1], c.Args[2])) }
func hDel(c *Call) error    { return c.count(c.Tx.HDel(c.Args[1], c.Args[2:]...)) }

func (c *Call) setFields() (int, error) {
	if len(c.Args)%2 == 1 {
		return 0, c.wrongArity()
	}
	return c.Tx.HSet(c.Args[1], c.Args[2:]...)
}

func hSet(c *Call) error { return c.count(c.setFields()) }

func hMSet(c *Call) error {
	_, err := c.setFields()
	return c.ok(err)
}

func hGetAll(c *Call) error {
	pairs, err := c.Tx.HPairs(c.Args[1])
	c.Map(len(pairs) / 2)
	c.bulks(pairs)
	return err
}

func hIncrBy(c *Call) error {
	delta, ok := number.ParseInt(c.Args[3])
	if !ok {
		return ErrNotInteger
	}
	n, err := c.Tx.HIncrBy(c.Args[1], c.Args[2], delta)
	return c.integer(n, reword(err, inred.ErrNotInteger, "ERR hash value is not an integer"))
}

func hIncrByFloat(c *Call) error {
	sum, err := c.Tx.HIncrByDecimal(c.Args[1], c.Args[2], c.Args[3])
	if err == nil {
		return c.text(sum, nil)
	}
	// A bad increment is reported before anything about the key.
	switch _, bad := number.AddFloat("0", c.Args[3]); {
	case errors.Is(bad, number.ErrNotFloat):
		return errNotFloat
	case bad != nil:
		return Error("ERR value is NaN or Infinity")
	}
	return reword(err, inred.ErrNotFloat, "ERR hash value is not a float")
}

const errPickCount Error = "ERR value is out of range"

// parsePicks reads the count of a random pick, and the word that asks for pairs.
func (c *Call) parsePicks(word string) (count int, pairs bool, err error) {
	p := c.from(2)
	n := p.negatable()
	pairs = p.word(word)
	if p.end() == nil && pairs && max(n, -n) > math.MaxInt64/2 {
		return 0, false, errPickCount
	}
	return narrow(n), pairs, p.err
}

func (c *Call) picks(items []string, err error) error {
	return c.list(items, reword(err, inred.ErrTooLarge, errPickCount))
}

func hRandField(c *Call) error {
	if len(c.Args) == 2 {
		names, err := c.Tx.HRandField(c.Args[1], 1)
		if len(names) == 0 {
			c.Null()
			return err
		}
		return c.text(names[0], err)
	}
	count, withValues, err := c.parsePicks("withvalues")
	if err != nil {
		return err
	} else if !withValues {
		return c.picks(c.Tx.HRandField(c.Args[1], count))
	}
	fields, err := c.Tx.HRandFieldWithValues(c.Args[1], count)
	if c.fits(total(fields, func(f inred.Field) int { return len(f.Name) + len(f.Value) })) {
		eachPair(c, fields, func(f inred.Field) {
			c.Bulk(f.Name)
			c.Bulk(f.Value)
		})
	}
	return reword(err, inred.ErrTooLarge, errPickCount)
}
