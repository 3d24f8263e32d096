package command

import (
	"slices"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/sketch/countmin"
)

var countMinSpecs = []Spec{
	{"cms.initbydim", 4, Write | DenyOOM | Module, oneKey, cmsInitByDim, "CMSInitByDim", "O(size)"},
	{"cms.initbyprob", 4, Write | DenyOOM | Module, oneKey, cmsInitByProb, "CMSInitByProb", "O(size)"},
	{"cms.incrby", -4, Write | DenyOOM | Module, oneKey, cmsIncrBy, "CMSIncrBy", "O(k × depth)"},
	{"cms.query", -3, ReadOnly | Module, oneKey, cmsQuery, "CMSQuery", "O(k × depth)"},
	{"cms.merge", -4, Write | DenyOOM | Module, destinationCounted, cmsMerge, "CMSMerge, CMSMergeWithWeight", "O(k × size)"},
	{"cms.info", 2, ReadOnly | Module | Fast, oneKey, cmsInfo, "CMSInfo", "O(1)"},
}

func cmsError(err error) error { return reword(err, inred.ErrNotFound, "CMS: key does not exist") }

// cmsInit runs create unless the parser has failed.
func (c *Call) cmsInit(p *parser, create func() error) error {
	if p.err == nil {
		p.fail(reword(create(), inred.ErrTooLarge, "CMS: invalid init arguments"))
	}
	if p.err != nil {
		return c.existsOr("CMS: key already exists", p.err)
	}
	return c.ok(nil)
}

func cmsInitByDim(c *Call) error {
	p := c.from(2)
	width, depth := p.atLeast(1, "CMS: invalid width"), p.atLeast(1, "CMS: invalid depth")
	return c.cmsInit(&p, func() error { return c.Tx.CMSInitByDim(c.Args[1], width, depth) })
}

func cmsInitByProb(c *Call) error {
	p := c.from(2)
	fraction := func(otherwise Error) float64 {
		f := p.floatOr(otherwise)
		p.check(f > 0 && f < 1, otherwise)
		return f
	}
	errorRate, probability := fraction("CMS: invalid overestimation value"), fraction("CMS: invalid prob value")
	return c.cmsInit(&p, func() error { return c.Tx.CMSInitByProb(c.Args[1], errorRate, probability) })
}

func cmsIncrBy(c *Call) error {
	if len(c.Args)%2 != 0 {
		return c.wrongArity()
	}
	items, bad := c.increments(func(p *parser) int64 {
		n := p.int64Or("CMS: Cannot parse number")
		p.check(n >= 0, "CMS: Number cannot be negative")
		return n
	})
	if bad != nil {
		return cmsError(c.keyErrorOr(inred.TypeCountMin, bad))
	}
	counts, err := c.Tx.CMSIncrBy(c.Args[1], items...)
	each(c, counts, c.Int)
	return reword(cmsError(err), inred.ErrOverflow, "CMS: INCRBY overflow")
}

func cmsQuery(c *Call) error {
	counts, err := c.Tx.CMSQuery(c.Args[1], c.Args[2:]...)
	each(c, counts, c.Int)
	return cmsError(err)
}

func cmsMerge(c *Call) error {
	p := c.from(2)
	n := narrow(p.int64Or("CMS: invalid numkeys"))
	p.check(n > 0, "CMS: Number of keys must be positive")
	// Where the count fits, it decides, so that a key may be named "weights".
	weighted := n > 0 && len(p.rest)%2 == 1 && n == len(p.rest)/2 && Is(p.rest[n], "weights")
	if !weighted && n != len(p.rest) {
		p.check(!slices.ContainsFunc(p.rest, func(arg string) bool { return Is(arg, "weights") }), "CMS: wrong number of keys/weights")
		p.fail(Error("CMS: wrong number of keys"))
	}
	sources := p.take(n)
	weights := slices.Repeat([]int64{1}, len(sources))
	if p.word("weights") {
		for i := range weights {
			weights[i] = p.int64Or("CMS: invalid weight value")
		}
	}
	if p.err != nil {
		return cmsError(c.keyErrorOr(inred.TypeCountMin, p.err))
	}
	err := reword(c.Tx.CMSMergeWithWeight(c.Args[1], sources, weights), countmin.ErrMismatch, "CMS: width/depth is not equal")
	return c.ok(reword(cmsError(err), inred.ErrOverflow, "CMS: MERGE overflow"))
}

func cmsInfo(c *Call) error {
	info, err := c.Tx.CMSInfo(c.Args[1])
	c.figures([]figure{{"width", int64(info.Width)}, {"depth", int64(info.Depth)}, {"count", info.Count}})
	return cmsError(err)
}
