package dict

import (
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/nocopy"
)

// Dict maps keys to values, like Go's map, but grows and shrinks one bucket at
// a time. The zero value is empty and ready to use. Copy one with Clone: go
// vet reports an assignment.
//
// Any number of goroutines may read a Dict while nobody writes it. As in a map,
// a key that is not equal to itself, such as NaN, is never found again.
type Dict[K comparable, V any] struct {
	_ nocopy.Marker
	state[K, V]
}

type state[K comparable, V any] struct {
	homes   array[K, V] // the first group of each bucket
	spills  array[K, V] // the later groups, in no order and with no gaps
	hasher  hasher[K]
	mask    uint32 // of the shape
	len     int
	version uint64 // changes with every write, which tells a walk to look again
}

// Len returns the number of keys.
func (d *Dict[K, V]) Len() int { return d.len }

// Size returns the bytes of heap that d holds, without what its keys and values
// point to.
func (d *Dict[K, V]) Size() int { return d.homes.size + d.spills.size }

func (d *Dict[K, V]) shape() shape { return shape(d.homes.len) }

func (d *Dict[K, V]) index(hash uint64) uint32 { return shape(d.homes.len).indexUnder(d.mask, hash) }

// Get returns the value of key, and whether key is present.
func (d *Dict[K, V]) Get(key K) (value V, ok bool) {
	if e, _ := d.find(key); e != nil {
		return e.value, true
	}
	return
}

// Past this size a lookup mostly waits for memory.
const cachedBytes = 1 << 20

// find returns key's entry, or nil, and its hash if there is any bucket.
func (d *Dict[K, V]) find(key K) (_ *entry[K, V], hash uint64) {
	if d.homes.len == 0 {
		return nil, 0
	}
	switch d.hasher.kind { // saves a call
	case integerKeys:
		hash = d.hasher.seed.Word(word(key))
	case stringKeys:
		hash = d.hasher.seed.String(text(key))
	default:
		hash = d.hasher.hash(key)
	}
	g := d.homes.at(d.index(hash))
	if d.homes.size > cachedBytes {
		g.fetch()
	}
	for filter := g.note; ; g = d.spills.at(g.next - 1) {
		for m := matchTag(g.tags, tagOf(hash)); m != 0; m = m.rest() {
			if e := &g.slot[m.first()]; e.key == key {
				return e, hash
			}
		}
		if filter&filterBit(tagOf(hash)) == 0 || g.next == 0 {
			return nil, hash
		}
	}
}

// Set gives key a value, and reports whether key is new.
func (d *Dict[K, V]) Set(key K, value V) (added bool) {
	d.version++
	e, hash := d.find(key)
	if added = e == nil; added {
		e = d.insert(key, hash)
	}
	e.value = value
	return added
}

// GetOrInsert returns a pointer to key's value and whether key was present. If
// it was not, it is added with the zero value. The pointer is valid until the
// next write to d.
func (d *Dict[K, V]) GetOrInsert(key K) (value *V, found bool) {
	d.version++
	e, hash := d.find(key)
	if found = e != nil; !found {
		e = d.insert(key, hash)
	}
	return &e.value, found
}

// insert adds a key that find has just missed.
func (d *Dict[K, V]) insert(key K, hash uint64) (e *entry[K, V]) {
	if d.homes.len == 0 {
		d.start(1)
		hash = d.hasher.hash(key)
	}
	d.len++
	if d.shape().tooFewFor(d.len) {
		d.split()
	}
	home := d.index(hash)
	if g := d.homes.at(home); g.len() < slots {
		e = g.add(tagOf(hash))
	} else {
		e = d.spill(home, tagOf(hash))
	}
	e.key = key
	d.checkAfterWrite()
	return e
}

// start gives an empty Dict n buckets, which is more than it has.
func (d *Dict[K, V]) start(n shape) {
	d.hasher.init()
	d.homes.reserve(uint32(n))
	d.homes.len, d.mask = uint32(n), n.mask()
}

// Delete removes key, and reports whether it was present.
func (d *Dict[K, V]) Delete(key K) bool {
	_, ok := d.Take(key)
	return ok
}

// Take removes key, and returns its value and whether it was present.
func (d *Dict[K, V]) Take(key K) (value V, ok bool) {
	e, hash := d.find(key)
	if e == nil {
		return value, false
	}
	value = e.value
	d.remove(d.index(hash), e)
	d.version++
	d.len--
	for range joinsPerRemoval {
		if d.shape().tooManyFor(d.len) {
			d.join()
		}
	}
	d.checkAfterWrite()
	return value, true
}

// Clear removes all keys and frees their memory.
func (d *Dict[K, V]) Clear() { *d = Dict[K, V]{hasher: d.hasher, version: d.version + 1} }

// Clone returns a copy of d. Keys and values are copied by assignment.
func (d *Dict[K, V]) Clone() *Dict[K, V] {
	c := Dict[K, V]{state: d.state}
	c.homes, c.spills = d.homes.clone(), d.spills.clone()
	return &c
}

// Grow makes room for n more keys now, so that adding them moves none. Like
// slices.Grow, it panics if n is negative or too large. Until they are added, the
// empty room slows walks and Random.
func (d *Dict[K, V]) Grow(n int) {
	want := shapeFor(grownLen(d.len, n))
	if n == 0 || want <= d.shape() {
		return
	}
	if d.len == 0 {
		d.start(want)
	}
	for d.shape() < want {
		d.split()
	}
	d.checkAfterWrite()
}

// checkAfterWrite thins out the checks of a large Dict to keep them linear.
func (d *Dict[K, V]) checkAfterWrite() {
	if invariants.Enabled && d.version%uint64(d.homes.len/8+1) == 0 {
		invariants.Must(d.check())
	}
}

// The compiler lets an importer inline what a Dict calls in other packages only
// if it has done so here.
var _ = Dict[int, int]{}
