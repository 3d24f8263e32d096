// Package cuckoo times package cuckoo beside two other cuckoo filters. Each pair
// has the same slots, buckets of four and fingerprints, and so the same memory
// and rate of false positives: 8 bits for seiflotfy's, and 16 for panmari's.
package cuckoo
