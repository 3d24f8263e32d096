package command

import (
	"errors"

	"github.com/inred-go/inred"
)

// Bloom and cuckoo filters are one module in Redis, and answer alike.

const maxCapacity = 1 << 30

func filterError(err error) error {
	err = reword(err, inred.ErrNotFound, "ERR not found")
	err = reword(err, inred.ErrExists, "ERR item exists")
	return reword(err, inred.ErrTooLarge, "ERR Insufficient memory to create filter")
}

// readInsertion reads the options of an INSERT, and returns the items after them.
// option reads one that is not NOCREATE, and reports whether it knew it.
func (c *Call) readInsertion(noCreate *bool, option func(*parser) bool) (items []string, _ error) {
	p := c.from(2)
	for p.more() && !p.word("items") {
		if p.word("nocreate") {
			*noCreate = true
		} else {
			p.check(option(&p), "Unknown argument received")
		}
	}
	c.wantValue(&p)
	return p.rest, p.err
}

// wantValue makes it an error of arity that the arguments have ended.
func (c *Call) wantValue(p *parser) {
	if len(p.rest) == 0 {
		p.fail(c.wrongArity())
	}
}

// anyTypeWillDo takes a key of another type for an empty filter.
func anyTypeWillDo(err error) error {
	if errors.Is(err, inred.ErrWrongType) {
		return nil
	}
	return err
}

func existsIn(method func(tx *inred.Tx, key, item string) (bool, error)) func(*Call) error {
	return func(c *Call) error {
		found, err := method(c.Tx, c.Args[1], c.Args[2])
		c.Bool(found)
		return anyTypeWillDo(err)
	}
}

// eachExistsIn takes a method that has a result for each item even if it fails.
func eachExistsIn(method func(tx *inred.Tx, key string, items ...string) ([]bool, error)) func(*Call) error {
	return func(c *Call) error {
		found, err := method(c.Tx, c.Args[1], c.Args[2:]...)
		each(c, found, c.Bool)
		return anyTypeWillDo(err)
	}
}

// A figure is one line of what a module's INFO command answers.
type figure struct {
	name  string
	value int64 // negative if there is none
}

func (c *Call) figures(figures []figure) {
	c.Map(len(figures))
	for _, f := range figures {
		c.Status(f.name)
		c.figureValue(f)
	}
}

func (c *Call) figureValue(f figure) { c.intIf(f.value, f.value >= 0) }
