//go:build !invariants

// Package invariants switches on the checks that structures run after each
// change. Build with -tags invariants to enable them.
package invariants

// Enabled reports whether this is a checked build.
const Enabled = false
