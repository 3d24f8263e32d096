package keyspace

import "github.com/inred-go/inred/internal/engine/value"

// largeObject is the size from which a copy takes too long to make under a lock.
const largeObject = 256 << 10

// A copying is an object that a writer is copying without the lock. It counts
// as held by the snapshot, so nobody changes it meanwhile.
type copying struct {
	object value.Object
	done   chan struct{}
}

// Unshare does for keys that a batch is about to edit what Open does in mode Edit.
func (s *Scope) Unshare(names ...string) {
	if s.op != nil || len(s.ks.saving) == 0 {
		return
	}
	for _, name := range names {
		if k, err := s.Open(name, Edit); err == nil {
			_ = k.Close(nil) // the batch meets the same errors
		}
	}
}

// unshare gives the key its own copy of a large object that the snapshot holds,
// so that Edit need not make one while other keys wait. It reports whether it
// let go of the lock, which closes the key.
func (k *Key) unshare() bool {
	if k.entry == nil || k.entry.Object() == nil || k.entry.Size() < largeObject {
		return false
	}
	k.announce()
	ks, sh, hash, name := k.ks, k.shard, k.hash, k.name
	save, o := sh.save, k.entry.Object()
	if !save.holds(o) {
		return false
	}
	if other := save.copying; other != nil {
		_ = k.end(nil) // a failed log refuses the next try
		<-other.done
		return true
	}
	c := &copying{object: o, done: make(chan struct{})}
	save.copying = c
	// Settling comes last, because a listener might write to this key.
	var rest aftermath
	k.release(&rest)

	own := o.Clone()

	if op, err := ks.lock(shardBit(hash), Inspect); err == nil {
		if e := sh.find(hash, name); e != nil && e.Object() == o {
			op.key.point(sh, hash, e)
			op.key.before()
			op.key.adopt(own)
		}
		op.release(&rest)
	}
	sh.mu.Lock()
	save.copying = nil
	sh.mu.Unlock()
	close(c.done)
	_ = ks.settle(&rest)
	return true
}

// adopt replaces the key's object with a copy of it. It follows before.
func (k *Key) adopt(own value.Object) {
	k.swap(newObject(k.name, own, k.entry.shape&pinned), k.Deadline())
}
