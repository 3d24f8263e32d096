package skiplist

import "unsafe"

// upper returns the whole of a block that is above the bottom level. This is
// sound because such a block is always allocated as the first field of an
// upper, and every caller knows the level by counting down from the top.
func (b *block[M]) upper() *upper[M] { return (*upper[M])(unsafe.Pointer(b)) }
