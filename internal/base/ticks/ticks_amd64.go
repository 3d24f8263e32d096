//go:build !purego

package ticks

// Now returns the counter.
func Now() uint64

func cpuid(leaf uint32) (eax, edx uint32)

func window() uint64 {
	const (
		highestLeaf, powerLeaf = 0x8000_0000, 0x8000_0007
		invariant              = 1 << 8      // the rate is the same in every power state
		lowestRate             = 250_000_000 // a second; it is the processor's nominal frequency
	)
	if highest, _ := cpuid(highestLeaf); highest < powerLeaf {
		return 0
	}
	if _, features := cpuid(powerLeaf); features&invariant == 0 {
		return 0
	}
	return lowestRate * uint64(WindowTime) / 1e9
}
