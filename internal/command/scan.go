package command

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// spaces are those that C's number parsers skip.
const spaces = " \t\n\v\f\r"

// A scanStep holds the arguments of SCAN and its kin.
type scanStep struct {
	inred.ScanArgs
	cursor    uint64
	noValues  bool
	onlyEmpty bool // the pattern is empty, which to the facade means no pattern
}

// parseScan reads a scan of a key of this type, or of the store if it is empty.
func (c *Call) parseScan(of inred.Type) (s scanStep, err error) {
	p := c.from(1 + oneIf(of != ""))
	var ok bool
	if s.cursor, ok = number.ParseLooseUint(p.next()); !ok {
		return s, Error("ERR invalid cursor")
	}
	for p.more() {
		switch {
		case p.word("count"):
			s.Count = p.int()
			p.check(s.Count > 0, ErrSyntax)
		case p.word("match"):
			s.Match = p.next()
			s.onlyEmpty = s.Match == ""
		case of == "" && p.word("type"):
			s.Type = typeNamed(p.next())
		case p.word("novalues"):
			s.noValues = true
			p.check(of == inred.TypeHash, "ERR NOVALUES option can only be used in HSCAN")
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil && of != "" {
		if p.err = c.keyErrorOr(of, p.err); missing(p.err) {
			return scanStep{}, nil
		}
	}
	return s, p.err
}

// typeNamed ignores case, and only the names of modules' types have capitals.
func typeNamed(name string) inred.Type {
	if name == "" {
		return "none"
	}
	for x := range rdb.Extension(math.MaxUint8) {
		if kind := value.ByExtension(x); strings.EqualFold(name, kind.Name) {
			return inred.Type(kind.Name)
		}
	}
	return inred.Type(strings.ToLower(name))
}

// scanReply runs a step. An item is a name and, if value is not nil, a value.
func scanReply[T any](c *Call, s scanStep, step func(string, uint64, inred.ScanArgs) ([]T, uint64, error), name func(T) string, value func(T)) error {
	page, next, err := step(c.Args[1], s.cursor, s.ScanArgs)
	if s.onlyEmpty {
		page = slices.DeleteFunc(page, func(item T) bool { return name(item) != "" })
	}
	withValues := value != nil && !s.noValues
	c.Array(2)
	c.Bulk(strconv.FormatUint(next, 10))
	c.Array(len(page) << oneIf(withValues))
	for _, item := range page {
		if c.Bulk(name(item)); withValues {
			value(item)
		}
	}
	return err
}

func itself(s string) string { return s }

func scan(c *Call) error {
	s, err := c.parseScan("")
	if err != nil {
		return err
	}
	return scanReply(c, s, func(_ string, cursor uint64, args inred.ScanArgs) ([]string, uint64, error) {
		return c.Tx.Scan(cursor, args)
	}, itself, nil)
}

func sScan(c *Call) error {
	s, err := c.parseScan(inred.TypeSet)
	if err != nil {
		return err
	}
	return scanReply(c, s, c.Tx.SScan, itself, nil)
}

func hScan(c *Call) error {
	s, err := c.parseScan(inred.TypeHash)
	if err != nil {
		return err
	}
	return scanReply(c, s, c.Tx.HScan, func(f inred.Field) string { return f.Name }, func(f inred.Field) { c.Bulk(f.Value) })
}

func zScan(c *Call) error {
	s, err := c.parseScan(inred.TypeSortedSet)
	if err != nil {
		return err
	}
	encoding, _ := c.Tx.ObjectEncoding(c.Args[1]) // the scan reports any error
	return scanReply(c, s, c.Tx.ZScan, func(z inred.Z) string { return z.Member }, func(z inred.Z) {
		var digits [32]byte
		if encoding == "skiplist" && !math.IsInf(z.Score, 0) { // here alone Redis prints 17 digits
			c.Bulk(view.String(strconv.AppendFloat(digits[:0], z.Score, 'g', 17, 64)))
		} else {
			c.Bulk(view.String(number.AppendFloat(digits[:0], z.Score)))
		}
	})
}
