// Package commands times every command beside Redis's own time for it.
//
// Redis's figure is from INFO commandstats: no network, but reading the
// arguments and building the reply. Ours, impl=inred, is the Store's method,
// which returns Go values. The variants call it as a step of AtomicAll, and send
// the command pipelined through the in-memory server. Each row times itself, so use -benchtime 1x.
package commands
