// Package counting measures the top-k and count-min sketches beside
// tylertreat/BoomFilters, with the same memory.
package counting
