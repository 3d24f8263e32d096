// Package scaling times commands with many keys, waiters, watches and
// subscribers at two sizes, to find those that grow faster than their job:
//
//	go test ./test/scaling -run '^$' -bench . -benchtime 3x
//
// Each row reports the time for one item at both sizes, and their ratio as
// "growth". Linear work has a growth of 1, or up to about 3 once it leaves the
// processor's caches. Quadratic work approaches 16, the ratio of the sizes.
package scaling
