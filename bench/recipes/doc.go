// Package recipes times the lock, the limiter and the queue beside what a Go
// program would otherwise use.
package recipes
