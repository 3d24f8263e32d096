package command

import (
	"cmp"
	"math"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/sketch/tdigest"
)

var tdigestSpecs = []Spec{
	{"tdigest.create", -2, Write | DenyOOM | Module, oneKey, tdCreate, "TDigestCreate, TDigestCreateWithCompression", "O(1)"},
	{"tdigest.add", -3, Write | DenyOOM | Module, oneKey, tdAdd, "TDigestAdd", "O(k log n)"},
	{"tdigest.reset", 2, Write | DenyOOM | Module, oneKey, tdReset, "TDigestReset", "O(1)"},
	{"tdigest.merge", -4, Write | DenyOOM | Module, destinationCounted, tdMerge, "TDigestMerge", "O(n)"},
	{"tdigest.quantile", -3, ReadOnly | Module, oneKey, tdQuantile, "TDigestQuantile", tdQueryCost},
	{"tdigest.cdf", -3, ReadOnly | Module, oneKey, tdCDF, "TDigestCDF", tdQueryCost},
	{"tdigest.rank", -3, ReadOnly | Module, oneKey, tdRank((*inred.Tx).TDigestRank), "TDigestRank", tdQueryCost},
	{"tdigest.revrank", -3, ReadOnly | Module, oneKey, tdRank((*inred.Tx).TDigestRevRank), "TDigestRevRank", tdQueryCost},
	{"tdigest.byrank", -3, ReadOnly | Module, oneKey, tdByRank((*inred.Tx).TDigestByRank), "TDigestByRank", tdQueryCost},
	{"tdigest.byrevrank", -3, ReadOnly | Module, oneKey, tdByRank((*inred.Tx).TDigestByRevRank), "TDigestByRevRank", tdQueryCost},
	{"tdigest.min", 2, ReadOnly | Module, oneKey, tdEnd((*inred.Tx).TDigestMin), "TDigestMin", tdEndCost},
	{"tdigest.max", 2, ReadOnly | Module, oneKey, tdEnd((*inred.Tx).TDigestMax), "TDigestMax", tdEndCost},
	{"tdigest.trimmed_mean", 4, ReadOnly | Module, oneKey, tdTrimmedMean, "TDigestTrimmedMean", "O(n)"},
	{"tdigest.info", 2, ReadOnly | Module, oneKey, tdInfo, "TDigestInfo", "O(1)"},
}

const (
	tdQueryCost = "O(k log n), and O(n) once after a write"
	tdEndCost   = "O(log n), and O(n) once after a write"

	errDigest        Error = "ERR T-Digest: " // starts each of the others
	errDigestKeyword       = errDigest + "wrong keyword"
)

// onDigest runs a command whose arguments p has read. As in Redis, an error about
// the key comes before one about them.
func (c *Call) onDigest(p parser, run func(key string) error) (err error) {
	if p.err != nil {
		err = c.keyErrorOr(inred.TypeTDigest, p.err)
	} else {
		err = run(c.Args[1])
	}
	return digestError(err)
}

func digestError(err error) error {
	err = reword(err, inred.ErrNotFound, errDigest+"key does not exist")
	return reword(err, inred.ErrOverflow, errDigest+"overflow detected")
}

func readCompression(p *parser) int {
	n := p.int64Or(errDigest + "error parsing compression parameter")
	p.check(n > 0, errDigest+"compression parameter needs to be a positive integer")
	return narrow(n)
}

// readFloats reads all the arguments that are left. Each must be from low to high.
func readFloats(p *parser, notFloat Error, low, high float64, outside Error) []float64 {
	values := make([]float64, 0, len(p.rest))
	for p.more() {
		v := p.floatOr(notFloat)
		p.check(v >= low && v <= high, outside)
		values = append(values, v)
	}
	return values
}

func readAnyFloats(p *parser, notFloat Error) []float64 {
	return readFloats(p, notFloat, math.Inf(-1), math.Inf(1), notFloat)
}

func (c *Call) doubles(values []float64, err error) error {
	each(c, values, c.Double)
	return err
}

func tdCreate(c *Call) error {
	if len(c.Args) != 2 && len(c.Args) != 4 {
		return c.wrongArity()
	}
	p, compression := c.from(2), tdigest.DefaultCompression
	if p.more() {
		p.check(p.word("compression"), errDigestKeyword)
		compression = readCompression(&p)
		p.check(compression <= tdigest.MaxCompression, errDigest+"allocation failed")
	}
	const errExists = errDigest + "key already exists"
	if p.err == nil {
		return c.ok(reword(c.Tx.TDigestCreateWithCompression(c.Args[1], compression), inred.ErrExists, errExists))
	}
	exists, err := c.holds(c.Args[1], inred.TypeTDigest)
	if exists {
		return cmp.Or[error](err, errExists)
	}
	return p.err
}

func tdAdd(c *Call) error {
	p := c.from(2)
	values := readFloats(&p, errDigest+"error parsing val parameter",
		-math.MaxFloat64, math.MaxFloat64, errDigest+"val parameter needs to be a finite number")
	return c.onDigest(p, func(key string) error { return c.ok(c.Tx.TDigestAdd(key, values...)) })
}

func tdReset(c *Call) error { return c.ok(digestError(c.Tx.TDigestReset(c.Args[1]))) }

func tdMerge(c *Call) error {
	var args inred.TDigestMergeArgs
	p := c.from(2)
	n := p.int64Or(errDigest + "error parsing numkeys")
	p.check(n > 0, errDigest+"numkeys needs to be a positive integer")
	if n > int64(len(p.rest)) {
		p.fail(c.wrongArity())
	}
	keys := p.take(narrow(n))
	for p.more() {
		switch {
		case p.word("override"):
			args.Override = true
		case p.option("compression", 1):
			args.Compression = readCompression(&p)
			p.check(args.Compression <= tdigest.MaxCompression, errDigest+"allocation of destination digest failed")
		case p.word("compression"):
			p.fail(c.wrongArity())
		default:
			p.fail(errDigestKeyword)
		}
	}
	if p.err != nil {
		return c.typeErrorOr(inred.TypeTDigest, p.err)
	}
	return c.ok(digestError(c.Tx.TDigestMerge(c.Args[1], args, keys...)))
}

func tdQuantile(c *Call) error {
	p := c.from(2)
	quantiles := readFloats(&p, errDigest+"error parsing quantile", 0, 1, errDigest+"quantile should be in [0,1]")
	return c.onDigest(p, func(key string) error { return c.doubles(c.Tx.TDigestQuantile(key, quantiles...)) })
}

func tdCDF(c *Call) error {
	p := c.from(2)
	values := readAnyFloats(&p, errDigest+"error parsing cdf")
	return c.onDigest(p, func(key string) error { return c.doubles(c.Tx.TDigestCDF(key, values...)) })
}

func tdRank(method func(*inred.Tx, string, ...float64) ([]int64, error)) func(*Call) error {
	return func(c *Call) error {
		p := c.from(2)
		values := readAnyFloats(&p, errDigest+"error parsing value")
		return c.onDigest(p, func(key string) error {
			ranks, err := method(c.Tx, key, values...)
			each(c, ranks, c.Int)
			return err
		})
	}
}

func tdByRank(method func(*inred.Tx, string, ...int64) ([]float64, error)) func(*Call) error {
	return func(c *Call) error {
		p := c.from(2)
		ranks := make([]int64, 0, len(p.rest))
		for p.more() {
			rank := p.int64Or(errDigest + "error parsing rank")
			p.check(rank >= 0, errDigest+"rank needs to be non negative")
			ranks = append(ranks, rank)
		}
		return c.onDigest(p, func(key string) error { return c.doubles(method(c.Tx, key, ranks...)) })
	}
}

func tdEnd(method func(*inred.Tx, string) (float64, error)) func(*Call) error {
	return func(c *Call) error {
		value, err := method(c.Tx, c.Args[1])
		c.Double(value)
		return digestError(err)
	}
}

func tdTrimmedMean(c *Call) error {
	p := c.from(2)
	low := p.floatOr(errDigest + "error parsing low_cut_percentile")
	high := p.floatOr(errDigest + "error parsing high_cut_percentile")
	p.check(min(low, high) >= 0 && max(low, high) <= 1, errDigest+"low_cut_percentile and high_cut_percentile should be in [0,1]")
	p.check(low < high, errDigest+"low_cut_percentile should be lower than high_cut_percentile")
	return c.onDigest(p, func(key string) error {
		mean, err := c.Tx.TDigestTrimmedMean(key, low, high)
		c.Double(mean)
		return err
	})
}

func tdInfo(c *Call) error {
	info, err := c.Tx.TDigestInfo(c.Args[1])
	c.figures([]figure{
		{"Compression", int64(info.Compression)},
		{"Capacity", int64(info.Capacity)},
		{"Merged nodes", int64(info.Centroids)},
		{"Unmerged nodes", int64(info.Buffered)},
		{"Merged weight", info.Len - int64(info.Buffered)},
		{"Unmerged weight", int64(info.Buffered)},
		{"Observations", info.Len},
		{"Total compressions", info.Compressions},
		{"Memory usage", int64(info.Bytes)},
	})
	return digestError(err)
}
