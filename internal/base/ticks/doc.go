// Package ticks reads the processor's time counter. Unlike the system's clock it
// needs no fence, so the cache misses on either side of a reading can overlap.
package ticks

import "time"

// WindowTime is the longest that the counter takes to advance by Window.
const WindowTime = 4 * time.Millisecond

// Window is a number of ticks, or zero if the counter cannot be trusted to run
// at a steady rate.
var Window = window()
