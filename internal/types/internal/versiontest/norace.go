//go:build !race

package versiontest

// Without the race detector, readers would only take time.
const racingReaders = 0
