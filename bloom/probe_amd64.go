//go:build !purego

package bloom

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

// vector reports whether the kernels, which take whole cache lines, can serve f.
func (f *Filter) vector() bool { return hasAVX2 && f.width == lineWords }

func (f *Filter) add(h uint64) bool {
	if f.vector() {
		return addAVX2(f, h)
	}
	return f.addPlain(h)
}

func (f *Filter) contains(h uint64) bool {
	if f.vector() {
		return containsAVX2(f, h)
	}
	return f.containsPlain(h)
}

// inFirst reports whether any of the first n layers contains h. The kernel asks
// them all, so that their cache misses overlap and no branch waits for one.
func (s *Scalable) inFirst(n int, h uint64) bool {
	if hasAVX2 && !s.narrow && n > 0 {
		return anyContainsAVX2(s.layers[:n], h)
	}
	return anyContains(s.layers[:n], h)
}

func (f *Filter) addAll(hashes []uint64, added []bool) {
	if !f.vector() {
		f.addAllPlain(hashes, added)
	} else if len(hashes) > 0 {
		addAllAVX2(f, hashes, &added[:len(hashes)][0])
	}
}

func (f *Filter) containsAll(hashes []uint64, found []bool) {
	if !f.vector() {
		f.containsAllPlain(hashes, found)
	} else if len(hashes) > 0 {
		containsAllAVX2(f, hashes, &found[:len(hashes)][0])
	}
}

//go:noescape
func addAVX2(f *Filter, h uint64) bool

//go:noescape
func containsAVX2(f *Filter, h uint64) bool

//go:noescape
func anyContainsAVX2(layers []layer, h uint64) bool

//go:noescape
func addAllAVX2(f *Filter, hashes []uint64, answers *bool)

//go:noescape
func containsAllAVX2(f *Filter, hashes []uint64, answers *bool)
