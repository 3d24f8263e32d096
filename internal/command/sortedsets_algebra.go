package command

import (
	"github.com/inred-go/inred"
)

var combineSpecs = []Spec{
	{"zunion", -3, ReadOnly, countedKeys, zUnion, "ZUnion", "O(n + m log m)"},
	{"zunionstore", -4, Write | DenyOOM, destinationCounted, zUnionStore, "ZUnionStore", "O(n + m log m)"},
	{"zinter", -3, ReadOnly, countedKeys, zInter, "ZInter", "O(k × smallest set + m log m)"},
	{"zinterstore", -4, Write | DenyOOM, destinationCounted, zInterStore, "ZInterStore", "O(k × smallest set + m log m)"},
	{"zintercard", -3, ReadOnly, countedKeys, zInterCard, "ZInterCard", "O(k × smallest set)"},
	{"zdiff", -3, ReadOnly, countedKeys, zDiff, "ZDiff", "O(n + m log m)"},
	{"zdiffstore", -4, Write | DenyOOM, destinationCounted, zDiffStore, "ZDiffStore", "O(n + m log m)"},
}

func zUnion(c *Call) error      { return c.combine(true, c.Tx.ZUnion) }
func zInter(c *Call) error      { return c.combine(true, c.Tx.ZInter) }
func zUnionStore(c *Call) error { return c.combineInto(true, c.Tx.ZUnionStore) }
func zInterStore(c *Call) error { return c.combineInto(true, c.Tx.ZInterStore) }

func zDiff(c *Call) error {
	return c.combine(false, func(z inred.ZCombine) ([]inred.Z, error) { return c.Tx.ZDiff(z.Keys...) })
}

func zDiffStore(c *Call) error {
	return c.combineInto(false, func(dst string, z inred.ZCombine) (int, error) { return c.Tx.ZDiffStore(dst, z.Keys...) })
}

func zInterCard(c *Call) error {
	p := c.from(1)
	keys, limit := c.inputs(&p), p.cardLimit()
	if p.end() != nil {
		return c.inputErrorOr(keys, p.err)
	}
	return c.count(c.Tx.ZInterCard(limit, keys...))
}

func (c *Call) inputs(p *parser) []string {
	n := p.int()
	if n < 1 {
		p.fail(Error("ERR at least 1 input key is needed for '" + c.cmd.Name + "' command"))
	}
	return p.take(n)
}

// inputErrorOr puts an input of the wrong type before an error in the options.
func (c *Call) inputErrorOr(keys []string, bad error) error {
	for _, key := range keys {
		if t, err := c.typeOf(key); err == nil && t != inred.TypeSet && t != inred.TypeSortedSet {
			return inred.ErrWrongType
		}
	}
	return bad
}

func (c *Call) parseCombine(weighted, stored bool) (z inred.ZCombine, withScores bool, err error) {
	aggregates := [...]inred.Aggregate{inred.AggregateSum, inred.AggregateMin, inred.AggregateMax, inred.AggregateCount}
	p := c.from(1 + oneIf(stored))
	z.Keys = c.inputs(&p)
	for p.more() {
		switch {
		case weighted && p.option("weights", len(z.Keys)):
			z.Weights = make([]float64, len(z.Keys))
			for i := range z.Weights {
				z.Weights[i] = p.floatOr("ERR weight value is not a float")
			}
		case weighted && p.word("aggregate"):
			z.Aggregate = aggregates[p.choice(ErrSyntax, "sum", "min", "max", "count")]
		case !stored && p.word("withscores"):
			withScores = true
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil {
		return z, false, c.inputErrorOr(z.Keys, p.err)
	}
	return z, withScores, nil
}

func (c *Call) combine(weighted bool, run func(inred.ZCombine) ([]inred.Z, error)) error {
	z, withScores, err := c.parseCombine(weighted, false)
	if err != nil {
		return err
	}
	elements, err := run(z)
	c.elements(elements, withScores)
	return err
}

func (c *Call) combineInto(weighted bool, run func(dst string, z inred.ZCombine) (int, error)) error {
	z, _, err := c.parseCombine(weighted, true)
	if err != nil {
		return err
	}
	return c.count(run(c.Args[1], z))
}
