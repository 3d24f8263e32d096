package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestEstimatesAreCloseAndSmall(t *testing.T) {
	const threeSigma = 3 * 0.0081
	s := demotest.Store(t)
	require.NoError(t, visit(s, page{"a", 0, 30_000}))
	require.NoError(t, visit(s, page{"b", 20_000, 50_000}))
	assert.InEpsilon(t, 30_000, demotest.Must(s.PFCount("a")), threeSigma)
	assert.InEpsilon(t, 50_000, demotest.Must(s.PFCount("a", "b")), threeSigma)
	assert.Less(t, demotest.Must(s.MemoryUsage("a")), 14<<10)
}

func Example() {
	main()
	// Output:
	// /         about  79304 visitors, truly  80000
	// /docs     about  39714 visitors, truly  40000
	// /pricing  about    302 visitors, truly    300
	// the site  about  99474 visitors, truly 100000
}
