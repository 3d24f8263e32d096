// Package tdigest times package tdigest beside two other t-digests and DDSketch.
// The t-digests have a compression of 100, and DDSketch an accuracy of 1%.
// BenchmarkError gives the error and the memory that each has with those.
package tdigest
