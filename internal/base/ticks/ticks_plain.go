//go:build !(amd64 || arm64) || purego

package ticks

// Now returns zero, since there is no counter to read.
func Now() uint64 { return 0 }

func window() uint64 { return 0 }
