package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSummaries(t *testing.T) {
	all := parse(`
BenchmarkOp/family=a/n=1/impl=inred 1 2 ns/op
BenchmarkOp/family=a/n=1/impl=rival 1 1 ns/op
BenchmarkOp/family=a/n=2/impl=inred 1 8 ns/op
BenchmarkOp/family=a/n=2/impl=rival 1 64 ns/op
BenchmarkOp/family=b/n=1/impl=inred 1 3 ns/op
BenchmarkOp/family=b/n=1/impl=rival 1 3 ns/op
`).tables(nil)[0]

	groups := all.grouped([]string{"family"})
	assert.Equal(t, []string{"family=a", "family=b"}, groups.rows)
	ratio, _ := groups.ratio("family=a", "rival")
	assert.InDelta(t, 2, ratio, 1e-9)

	all.keepWorst(2, nil)
	assert.Equal(t, []string{"Op/family=a/n=1", "Op/family=b/n=1"}, all.rows)
}
