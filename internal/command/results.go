package command

import (
	"cmp"
	"errors"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// The methods here turn what a facade call returns into a reply.

func (c *Call) ok(err error) error {
	c.OK()
	return err
}

func (c *Call) integer(n int64, err error) error {
	c.Int(n)
	return err
}

func (c *Call) count(n int, err error) error { return c.integer(int64(n), err) }

func (c *Call) bit(b bool, err error) error { return c.count(oneIf(b), err) }

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (c *Call) list(items []string, err error) error {
	c.Strings(items)
	return err
}

func (c *Call) text(s string, err error) error {
	if err != nil {
		return c.nullIfMissing(err)
	}
	c.Bulk(s)
	return nil
}

func (c *Call) countIfFound(n int, err error) error {
	if err != nil {
		return c.nullIfMissing(err)
	}
	return c.count(n, nil)
}

// removed is text for a value that would be lost if the reply failed.
func (c *Call) removed(s string, err error) error {
	c.unbounded = true
	return c.text(s, err)
}

func (c *Call) maybeText(v inred.Maybe[string]) {
	if v.Found {
		c.Bulk(v.Value)
	} else {
		c.Null()
	}
}

func (c *Call) maybeTexts(values []inred.Maybe[string], err error) error {
	if err == nil && c.fits(total(values, func(v inred.Maybe[string]) int { return len(v.Value) })) {
		each(c, values, c.maybeText)
	}
	return err
}

func missing(err error) bool { return errors.Is(err, inred.ErrNotFound) }

func (c *Call) nullIfMissing(err error) error {
	if !missing(err) {
		return err
	}
	c.Null()
	return nil
}

func (c *Call) nullArrayIfMissing(err error) error {
	if !missing(err) {
		return err
	}
	c.NullArray()
	return nil
}

// each appends an array with one reply for each item.
func each[T any](c *Call, items []T, reply func(T)) {
	c.Array(len(items))
	for _, item := range items {
		reply(item)
	}
}

// eachPair is each for items of two replies, which RESP3 nests and RESP2 does not.
func eachPair[T any](c *Call, items []T, reply func(T)) {
	if c.RESP3 {
		c.Array(len(items))
	} else {
		c.Array(2 * len(items))
	}
	for _, item := range items {
		if c.RESP3 {
			c.Array(2)
		}
		reply(item)
	}
}

func total[T any](items []T, size func(T) int) (sum int64) {
	for _, item := range items {
		sum += int64(size(item))
	}
	return sum
}

// named appends one pair of a map.
func (c *Call) named(name string, n int64) {
	c.Bulk(name)
	c.Int(n)
}

// typeOf is TYPE that does not count as a read.
func (c *Call) typeOf(key string) (inred.Type, error) {
	k, err := c.scope().Open(key, keyspace.Inspect)
	if err != nil {
		return "", err
	}
	if k.Entry() == nil {
		return "", k.Close(inred.ErrNotFound)
	}
	t := inred.Type(k.Entry().Kind().Name)
	return t, k.Close(nil)
}

// holds reports whether a key exists, and fails if it has another type. It is
// for commands in which Redis looks at the key before the other arguments.
func (c *Call) holds(key string, want inred.Type) (bool, error) {
	switch got, err := c.typeOf(key); {
	case missing(err):
		return false, nil
	case err == nil && got != want:
		return true, inred.ErrWrongType
	default:
		return true, err
	}
}

// typeErrorOr returns the error in the type of the first key, or else bad.
func (c *Call) typeErrorOr(want inred.Type, bad error) error {
	_, err := c.holds(c.Args[1], want)
	return cmp.Or(err, bad)
}

// keyErrorOr is typeErrorOr that returns ErrNotFound for a missing key.
func (c *Call) keyErrorOr(want inred.Type, bad error) error {
	exists, err := c.holds(c.Args[1], want)
	if !exists {
		return inred.ErrNotFound
	}
	return cmp.Or(err, bad)
}

// intIf appends an integer if it is known, and otherwise a null.
func (c *Call) intIf(n int64, known bool) {
	if known {
		c.Int(n)
	} else {
		c.Null()
	}
}
