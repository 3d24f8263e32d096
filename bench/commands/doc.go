// Package commands times every command beside Redis's own time for it.
//
// Redis's figure is from INFO commandstats: no network, but reading the
// arguments and building the reply. Ours, impl=inred, covers the same, by running
// the Store's method through the command table; a Go caller pays less. The
// variants run it as a step of AtomicAll, and pipelined through the in-memory
// server. Each row times itself, so use -benchtime 1x.
package commands
