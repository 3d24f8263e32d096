package skiplist

import (
	"cmp"
	"math"
)

// keyOf maps a score to an integer that sorts the same way.
func keyOf(score float64) uint64 {
	b := math.Float64bits(score + 0) // adding zero turns -0 into 0
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

func scoreOf(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(int64(^key)>>63) | 1<<63))
}

// maxHeight is more upper levels than any memory could fill.
const maxHeight = 10

// A path is the entry taken on each upper level, lowest level first.
type path[M cmp.Ordered] [maxHeight]struct {
	upper *upper[M]
	i     int
}

// descend returns the bottom block where (key, member) is or belongs, and the
// rank of that block's first element. The list must not be empty.
func (l *List[M]) descend(p *path[M], key uint64, member M) (b *block[M], rank int) {
	b = l.top
	for h := l.height - 1; h >= 0; h-- {
		i := b.keys.below(key)
		if b.keys[i&63] == key {
			i = b.untie(i, key, member)
		}
		i = min(i, b.n-1)
		u := b.upper()
		if p != nil {
			p[h].upper, p[h].i = u, i
		}
		b, rank = u.down[i], rank+u.before(i)
	}
	if p != nil {
		l.warm(b)
	}
	return b, rank
}

// find returns the first entry that is not before (key, member), and whether
// it is that very element.
func (b *block[M]) find(key uint64, member M) (int, bool) {
	i := b.keys.below(key)
	if b.keys[i&63] != key {
		return i, false
	}
	i = b.untie(i, key, member)
	return i, b.keys[i] == key && b.members[i] == member
}

// locate is find for an element that is likely to be in the block, or, if sure
// is set, known to be. It avoids reading members, each of which is a cache
// miss: a sure element needs none unless scores tie, and among ties the caller's
// string is often the very one that the list holds.
func (b *block[M]) locate(key uint64, member M, sure bool) (int, bool) {
	i := b.keys.below(key)
	if b.keys[(i+1)&63] != key {
		if sure || b.keys[i&63] == key && b.members[i] == member {
			return i, true
		}
	} else if members, ok := any(&b.members).(*[slots]string); ok {
		if j := indexOfSame(members[i:b.n], *any(&member).(*string)); j >= 0 && b.keys[i+j] == key {
			return i + j, true
		}
	}
	return b.find(key, member)
}

// warm starts to load a bottom block that is about to be read whole or changed.
// A list of two levels is small enough to stay in the cache.
func (l *List[M]) warm(b *block[M]) {
	if l.height > 1 && b != nil {
		b.fetch()
	}
}

// anticipate warms a member's bytes and the block where its key is likely to
// go, so that their cache misses overlap with those of the table lookup.
func (l *List[M]) anticipate(key uint64, member M) {
	if l.height > 1 {
		if s, ok := any(&member).(*string); ok {
			fetchString(*s)
		}
		b, _ := l.seekKey(key)
		l.warm(b)
	}
}

// seekKey returns the bottom block where a key's first element is or belongs,
// and the rank of that block's first element. The list must not be empty.
func (l *List[M]) seekKey(key uint64) (b *block[M], rank int) {
	b = l.top
	for range l.height {
		u, i := b.upper(), min(b.keys.below(key), b.n-1)
		b, rank = u.down[i], rank+u.before(i)
	}
	return b, rank
}

// seekRank returns the place of the element with this rank, which must exist.
func (l *List[M]) seekRank(p *path[M], rank int) (*block[M], int) {
	b := l.top
	for h := l.height - 1; h >= 0; h-- {
		u := b.upper()
		i := u.counts.below(uint64(rank) + 1)
		if p != nil {
			p[h].upper, p[h].i = u, i
		}
		b, rank = u.down[i], rank-u.before(i)
	}
	return b, rank
}
