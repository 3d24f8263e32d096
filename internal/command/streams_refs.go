package command

import (
	"cmp"
	"errors"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
)

var referenceSpecs = []Spec{
	{"xdelex", -5, Write | Fast, oneKey, xDelEx, "XDelEx", "O(k × groups × log n)"},
	{"xackdel", -6, Write | Fast, oneKey, xAckDel, "XAckDel", "O(k × groups × log n)"},
	{"xnack", -7, Write | Fast, oneKey, xNack, "XNack", "O(k log n)"},
}

// refMode takes the next argument if it is KEEPREF, DELREF or ACKED.
func (p *parser) refMode(mode *stream.RefMode) bool {
	for i, word := range [...]string{stream.KeepRef: "keepref", stream.DelRef: "delref", stream.Acked: "acked"} {
		if p.word(word) {
			*mode = stream.RefMode(i)
			return true
		}
	}
	return false
}

// parseRemoval reads the options of XDELEX and XACKDEL. It leaves the IDs as text.
func parseRemoval(p *parser) (mode stream.RefMode, ids parser) {
	for chosen := false; p.more(); {
		switch {
		case !chosen && p.refMode(&mode):
			chosen = true
		case p.option("ids", 1):
			n := p.atLeast(1, "ERR Number of IDs must be a positive integer")
			p.check(n <= len(p.rest), "ERR The `numids` parameter must match the number of arguments")
			ids.rest = p.take(n)
		default:
			p.fail(ErrSyntax)
		}
	}
	p.check(ids.rest != nil, "ERR IDS option is required")
	return mode, ids
}

// removeEntries answers XDELEX or XACKDEL. A malformed ID is an error only if exists returns none.
func (c *Call) removeEntries(from int, exists func() error, remove func(stream.RefMode, []stream.ID) ([]stream.Removal, error)) error {
	p := c.from(from)
	mode, texts := parseRemoval(&p)
	if p.err != nil {
		return c.typeErrorOr(inred.TypeStream, p.err)
	}
	n, ids := len(texts.rest), texts.ids()
	if texts.err != nil {
		if err := exists(); !missing(err) && !errors.Is(err, stream.ErrNoGroup) {
			return cmp.Or(err, texts.err)
		}
		ids = make([]stream.ID, n) // each of which is missing
	}
	results, err := remove(mode, ids)
	each(c, results, func(r stream.Removal) { c.Int(int64(r)) })
	return err
}

func xDelEx(c *Call) error {
	return c.removeEntries(2, func() error { return c.keyErrorOr(inred.TypeStream, nil) },
		func(mode stream.RefMode, ids []stream.ID) ([]stream.Removal, error) {
			return c.Tx.XDelEx(c.Args[1], mode, ids...)
		})
}

func xAckDel(c *Call) error {
	key, group := c.Args[1], c.Args[2]
	return c.removeEntries(3, func() error { return c.findGroup(key, group) },
		func(mode stream.RefMode, ids []stream.ID) ([]stream.Removal, error) {
			return c.Tx.XAckDel(key, group, mode, ids...)
		})
}

func xNack(c *Call) error {
	key, group := c.Args[1], c.Args[2]
	p := c.from(3)
	o := stream.NackOptions{Mode: stream.NackMode(p.choice("ERR mode must be SILENT, FAIL, or FATAL", "fail", "silent", "fatal"))}
	var texts parser
	for p.more() {
		switch {
		case p.option("ids", 1):
			n := p.atLeast(1, "ERR numids must be a positive integer")
			p.check(n <= len(p.rest), "ERR number of IDs doesn't match numids")
			texts.rest = p.take(n)
		case p.word("force"):
			o.Force = true
		case p.option("retrycount", 1):
			o.RetryCount = new(p.int64())
			p.check(*o.RetryCount >= 0, "ERR Invalid RETRYCOUNT value, must be >= 0")
		default:
			p.fail(Errorf("ERR Unrecognized XNACK option '%s'", whole(p.next())))
		}
	}
	p.check(texts.rest != nil, "ERR syntax error, expected IDS keyword")
	ids := texts.ids()
	if err := cmp.Or(p.err, texts.err); err != nil {
		return noGroup(cmp.Or(c.findGroup(key, group), err), key, group, "")
	}
	return noGroup(c.count(c.Tx.XNack(key, group, o, ids...)), key, group, "")
}
