package inred

import (
	"math"
	"slices"

	"github.com/inred-go/inred/internal/types/quantile"
	"github.com/inred-go/inred/sketch/tdigest"
)

// TDigestCreate creates an empty t-digest, which estimates the quantiles of the
// values added to it. The key must not exist. To the other TDigest methods a
// missing key is ErrNotFound.
func (c *commands) TDigestCreate(key string) error {
	return c.TDigestCreateWithCompression(key, tdigest.DefaultCompression)
}

// TDigestCreateWithCompression is TDigestCreate with a compression from 1 to
// 10,000, in place of 100. A higher one takes more memory and errs less.
func (c *commands) TDigestCreateWithCompression(key string, compression int) error {
	return quantile.Create(&c.scope, key, compression)
}

// TDigestAdd adds values, which must all be finite, to a t-digest.
func (c *commands) TDigestAdd(key string, values ...float64) error {
	if len(values) == 0 {
		return errNoElements
	}
	return quantile.Add(&c.scope, key, values)
}

// TDigestReset empties a t-digest.
func (c *commands) TDigestReset(key string) error { return quantile.Reset(&c.scope, key) }

// TDigestMergeArgs are the options of TDigestMerge.
type TDigestMergeArgs struct {
	Override    bool // leave out the values that dst has
	Compression int  // by default that of dst; if that is missing or overridden, the sources' highest
}

// TDigestMerge merges t-digests into dst, which it creates if need be. As in
// Redis, dst loses its TTL.
func (c *commands) TDigestMerge(dst string, args TDigestMergeArgs, keys ...string) error {
	return quantile.Merge(&c.scope, dst, keys, args.Compression, args.Override)
}

// TDigestQuantile estimates the value at each quantile, from 0 to 1: 0.99 asks for
// the p99. An empty digest gives NaN, here and wherever the result is a float64.
func (c *commands) TDigestQuantile(key string, quantiles ...float64) ([]float64, error) {
	if !areShares(quantiles...) {
		return nil, errQuantile
	}
	return quantile.Ask(&c.scope, key, quantiles, (*tdigest.Digest).Quantile)
}

// TDigestCDF estimates the share of a t-digest's values that lie below each of
// these. Equal values count half.
func (c *commands) TDigestCDF(key string, values ...float64) ([]float64, error) {
	return c.askByValue(key, values, (*tdigest.Digest).CDF)
}

// TDigestRank estimates how many of a t-digest's values lie below each of these.
// Equal values count half. It gives -1 if all the digest's values are greater, and -2
// if the digest is empty.
func (c *commands) TDigestRank(key string, values ...float64) ([]int64, error) {
	return c.askByValue(key, values, (*tdigest.Digest).Rank)
}

// TDigestRevRank is TDigestRank from the greatest value down.
func (c *commands) TDigestRevRank(key string, values ...float64) ([]int64, error) {
	return c.askByValue(key, values, (*tdigest.Digest).RevRank)
}

// TDigestByRank estimates the value at each rank, counting from 0. It gives +Inf past the last.
func (c *commands) TDigestByRank(key string, ranks ...int64) ([]float64, error) {
	return c.askByRank(key, ranks, (*tdigest.Digest).ByRank)
}

// TDigestByRevRank is TDigestByRank from the greatest value down, with -Inf past the last.
func (c *commands) TDigestByRevRank(key string, ranks ...int64) ([]float64, error) {
	return c.askByRank(key, ranks, (*tdigest.Digest).ByRevRank)
}

// TDigestMin returns the least value of a t-digest, exactly.
func (c *commands) TDigestMin(key string) (float64, error) {
	return quantile.Read(&c.scope, key, (*tdigest.Digest).Min)
}

// TDigestMax returns the greatest value of a t-digest, exactly.
func (c *commands) TDigestMax(key string) (float64, error) {
	return quantile.Read(&c.scope, key, (*tdigest.Digest).Max)
}

// TDigestTrimmedMean estimates the mean of the values between two quantiles.
func (c *commands) TDigestTrimmedMean(key string, low, high float64) (float64, error) {
	if !areShares(low, high) || low >= high {
		return 0, invalid("want 0 <= low < high <= 1")
	}
	return quantile.Read(&c.scope, key, func(d *tdigest.Digest) float64 { return d.TrimmedMean(low, high) })
}

// TDigestInfo describes a key's t-digest.
func (c *commands) TDigestInfo(key string) (tdigest.Info, error) {
	return quantile.Read(&c.scope, key, (*tdigest.Digest).Info)
}

var errQuantile = invalid("a quantile must be from 0 to 1")

func areShares(xs ...float64) bool {
	return !slices.ContainsFunc(xs, func(x float64) bool { return x < 0 || x > 1 || math.IsNaN(x) })
}

func (c *commands) askByValue[R any](key string, values []float64, question func(*tdigest.Digest, float64) R) ([]R, error) {
	if slices.ContainsFunc(values, math.IsNaN) {
		return nil, invalid("a value must not be NaN")
	}
	return quantile.Ask(&c.scope, key, values, question)
}

func (c *commands) askByRank(key string, ranks []int64, question func(*tdigest.Digest, int64) float64) ([]float64, error) {
	if len(ranks) > 0 && slices.Min(ranks) < 0 {
		return nil, invalid("a rank must not be negative")
	}
	return quantile.Ask(&c.scope, key, ranks, question)
}
