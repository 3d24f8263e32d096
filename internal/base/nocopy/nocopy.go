// Package nocopy lets go vet report copies of a structure whose copies would
// corrupt each other.
package nocopy

// A Marker takes no room as the first field of a struct. It looks like a lock,
// and vet reports copies of those.
type Marker struct{}

// Lock does nothing.
func (*Marker) Lock() {}

// Unlock does nothing.
func (*Marker) Unlock() {}

// Move returns *p for a caller who knows the copy to be safe: either *p is not
// used again, or neither is ever written.
func Move[T any](p *T) T { return *p }
