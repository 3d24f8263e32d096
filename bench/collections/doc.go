// Package collections times hashes, sets, sorted sets and lists through a Store,
// beside what a Go programmer would write in their place: an xsync.Map whose values
// are a map, a B-tree or a deque, each with a sync.RWMutex. Times with two
// goroutines are the wall clock's, over all requests.
package collections
