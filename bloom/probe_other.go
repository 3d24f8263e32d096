//go:build !amd64 || purego

package bloom

func (f *Filter) add(h uint64) bool { return f.addPlain(h) }

func (f *Filter) contains(h uint64) bool { return f.containsPlain(h) }

func (s *Scalable) inFirst(n int, h uint64) bool { return anyContains(s.layers[:n], h) }

func (f *Filter) addAll(hashes []uint64, added []bool) { f.addAllPlain(hashes, added) }

func (f *Filter) containsAll(hashes []uint64, found []bool) { f.containsAllPlain(hashes, found) }
