package command

import (
	"strconv"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
)

// Redis has no such commands. Members are bulk strings, as they may pass an int64.
var sparseSpecs = []Spec{
	{"sparse.add", -3, Write | DenyOOM | Module, oneKey, withSparse(sparseAdd), "", "O(k log n)"},
	{"sparse.rem", -3, Write | Module, oneKey, withSparse(sparseRem), "", "O(k log n)"},
	{"sparse.addrange", 4, Write | DenyOOM | Module, oneKey, withSparse(sparseAddRange), "", "O(k / 65,536)"},
	{"sparse.remrange", 4, Write | Module, oneKey, withSparse(sparseRemRange), "", "O(pages)"},
	{"sparse.contains", 3, ReadOnly | Module | Fast, oneKey, withSparse(sparseContains), "", "O(log n)"},
	{"sparse.count", 2, ReadOnly | Module | Fast, oneKey, withSparse(sparseCount), "", "O(1)"},
	{"sparse.rank", 3, ReadOnly | Module, oneKey, withSparse(sparseRank), "", "O(pages)"},
	{"sparse.range", 5, ReadOnly | Module, oneKey, withSparse(sparseRange), "", "O(log n + k)"},
}

const errNoSparse Error = `ERR this program does not link package sparse: import _ "github.com/inred-go/inred/sparse"`

// withSparse parses the arguments after the key, which are all numbers.
func withSparse(run func(c *Call, b bridge.SparseBitmaps, numbers []uint64) error) func(*Call) error {
	return func(c *Call) (err error) {
		if bridge.Sparse == nil {
			return errNoSparse
		}
		numbers := make([]uint64, len(c.Args)-2)
		for i, arg := range c.Args[2:] {
			if numbers[i], err = strconv.ParseUint(arg, 10, 64); err != nil {
				return ErrNotInteger
			}
		}
		return reword(run(c, bridge.Sparse(c.Tx), numbers), inred.ErrTooLarge, "ERR range is too large")
	}
}

func (c *Call) unsigned(n uint64, err error) error { return c.integer(int64(n), err) }

func sparseAdd(c *Call, b bridge.SparseBitmaps, ids []uint64) error {
	return c.count(b.Add(c.Args[1], ids...))
}

func sparseRem(c *Call, b bridge.SparseBitmaps, ids []uint64) error {
	return c.count(b.Remove(c.Args[1], ids...))
}

func sparseAddRange(c *Call, b bridge.SparseBitmaps, ends []uint64) error {
	return c.unsigned(b.AddRange(c.Args[1], ends[0], ends[1]))
}

func sparseRemRange(c *Call, b bridge.SparseBitmaps, ends []uint64) error {
	return c.unsigned(b.RemoveRange(c.Args[1], ends[0], ends[1]))
}

func sparseContains(c *Call, b bridge.SparseBitmaps, ids []uint64) error {
	return c.bit(b.Contains(c.Args[1], ids[0]))
}

func sparseCount(c *Call, b bridge.SparseBitmaps, _ []uint64) error {
	return c.unsigned(b.Count(c.Args[1]))
}

func sparseRank(c *Call, b bridge.SparseBitmaps, ids []uint64) error {
	return c.unsigned(b.Rank(c.Args[1], ids[0]))
}

// sparseRange takes the first, the last and a limit.
func sparseRange(c *Call, b bridge.SparseBitmaps, args []uint64) error {
	ids, err := b.Range(c.Args[1], args[0], args[1], narrow(int64(args[2])))
	each(c, ids, func(id uint64) { c.Bulk(strconv.FormatUint(id, 10)) })
	return err
}
