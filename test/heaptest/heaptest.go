// Package heaptest measures the heap, for tests that hold sizes to it.
package heaptest

import "runtime"

// Live returns the bytes that are reachable.
func Live() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Allocated returns the bytes that the process has ever allocated.
func Allocated() int64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.TotalAlloc)
}
