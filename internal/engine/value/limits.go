package value

// Limits says how large a collection may grow and stay compact. The fields
// mean what Redis's settings mean: zero entries is never compact. Objects do
// not keep Limits; the methods that can convert take the current ones.
type Limits struct {
	HashEntries, HashValue           int
	SetIntegers                      int
	SetEntries, SetValue             int
	SortedSetEntries, SortedSetValue int
	// ListSize is list-max-listpack-size: a count of elements if positive,
	// and -1 to -5 for 4 to 64 KiB.
	ListSize          int
	ListCompressDepth int
	// StreamNodeEntries and StreamNodeBytes bound one block of a stream.
	StreamNodeEntries, StreamNodeBytes int
	// HLLSparseBytes bounds a sparse HyperLogLog.
	HLLSparseBytes int
}

// DefaultLimits returns Redis's defaults.
func DefaultLimits() Limits {
	return Limits{
		HashEntries: 512, HashValue: 64,
		SetIntegers: 512, SetEntries: 128, SetValue: 64,
		SortedSetEntries: 128, SortedSetValue: 64,
		ListSize:          -2,
		StreamNodeEntries: 100, StreamNodeBytes: 4096,
		HLLSparseBytes: 3000,
	}
}
