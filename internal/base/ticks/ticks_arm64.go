//go:build !purego

package ticks

// Now returns the counter.
func Now() uint64

func rate() uint64

// Firmware states the rate, so leave room for it to be overstated.
func window() uint64 { return rate() / 4 * uint64(WindowTime) / 1e9 }
