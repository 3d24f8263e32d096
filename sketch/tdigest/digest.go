package tdigest

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
)

// The compression is about the number of centroids. More give less error.
const (
	DefaultCompression = 100
	MaxCompression     = 10_000
)

// MaxLen is the most values that a digest is sure to take.
const MaxLen = 1 << 62

var (
	// ErrInvalid reports a compression that is out of range.
	ErrInvalid = errors.New("tdigest: invalid compression")
	// ErrNotFinite reports a value that is NaN or infinite.
	ErrNotFinite = errors.New("tdigest: value is not finite")
	// ErrOverflow reports that a digest would count more than [MaxLen] values.
	ErrOverflow = errors.New("tdigest: too many values")
)

// A Centroid stands for some neighbouring values.
type Centroid struct {
	Mean   float64 `json:"mean"`
	Weight int64   `json:"weight"` // how many there are
}

// A Digest summarizes numbers. The zero value is empty, and has the default
// compression. Copy one only with [Digest.Clone] or [Digest.CopyFrom].
type Digest struct {
	state
	shared atomic.Bool           // a copy has the same arrays, so only appending is safe
	cached atomic.Pointer[curve] // readers fill it, and change nothing else
}

type state struct {
	buffer       []float64 // its capacity never passes bufferLen
	centroids    []Centroid
	weight       int64 // of the centroids
	compressions int64
	compression  int // zero means the default
}

// New returns an empty digest. The compression must be from 1 to [MaxCompression].
func New(compression int) (*Digest, error) {
	if compression < 1 || compression > MaxCompression {
		return nil, fmt.Errorf("%w: %d is not in [1, %d]", ErrInvalid, compression, MaxCompression)
	}
	return &Digest{state: state{compression: compression}}, nil
}

// Compression returns the compression that the digest was made with.
func (d *Digest) Compression() int { return cmp.Or(d.compression, DefaultCompression) }

// bufferLen is the capacity that Redis reports.
func (d *Digest) bufferLen() int { return 6*d.Compression() + 10 }

// Len returns the number of values that were added or merged in.
func (d *Digest) Len() int64 { return d.weight + int64(len(d.buffer)) }

// Add adds a value. The error is [ErrNotFinite] or [ErrOverflow].
func (d *Digest) Add(value float64) error {
	if value*0 != 0 {
		return ErrNotFinite
	}
	if len(d.buffer) == cap(d.buffer) && !d.makeRoom() {
		return ErrOverflow
	}
	d.buffer = append(d.buffer, value+0) // -0 becomes 0, or sorting could order them either way
	return nil
}

// makeRoom compresses a full buffer, or else gives it a larger array.
func (d *Digest) makeRoom() bool {
	if len(d.buffer) == d.bufferLen() {
		if d.Len() > MaxLen {
			return false
		}
		w := newWorkspace()
		d.setCentroids(w.settle(d), d.Len())
		w.release()
	}
	if len(d.buffer) == cap(d.buffer) {
		d.buffer = append(make([]float64, 0, d.bufferRoom(len(d.buffer)+1)), d.buffer...)
	}
	return true
}

// bufferRoom returns the capacity for a buffer of n values, which is small while
// the digest is.
func (d *Digest) bufferRoom(n int) int {
	if d.weight > 0 || n > d.bufferLen() {
		return d.bufferLen()
	}
	return min(1<<bits.Len(uint(max(n, 8)-1)), d.bufferLen())
}

// setCentroids replaces the centroids and the buffer with a copy of all.
func (d *Digest) setCentroids(all []Centroid, weight int64) {
	if d.shared.Load() {
		d.buffer, d.centroids = nil, nil
		d.shared.Store(false)
	}
	if centroidBytes(len(all)) != centroidBytes(cap(d.centroids)) {
		d.centroids = nil
	}
	d.buffer, d.centroids, d.weight = d.buffer[:0], append(d.centroids[:0], all...), weight
	d.compressions++
	d.cached.Store(nil)
	if invariants.Enabled {
		invariants.Must(d.check())
	}
}

// Merge adds the values of other digests, which may have any compression and may
// include d. The only error is [ErrOverflow], and d is then unchanged.
func (d *Digest) Merge(others ...*Digest) error {
	total := d.Len()
	for _, other := range others {
		if other.Len() > MaxLen-total {
			return ErrOverflow
		}
		total += other.Len()
	}
	if total == d.Len() {
		return nil
	}
	w := newWorkspace()
	defer w.release()
	all, weight := slices.Clone(w.settle(d)), d.Len()
	var spare []Centroid
	for _, other := range others {
		all, spare = interleave(spare[:0], all, w.settle(other)), all
		weight += other.Len()
		if len(all) > 20*d.Compression() { // compressing seldom loses least
			all = compress(all, newScale(4*d.Compression(), weight))
		}
	}
	d.setCentroids(compress(all, newScale(d.Compression(), total)), total)
	return nil
}

// All yields the centroids in order, with the buffered values among them. A write
// during the loop does not show.
func (d *Digest) All() iter.Seq[Centroid] {
	return func(yield func(Centroid) bool) {
		w := newWorkspace()
		defer w.release()
		all := w.settle(d)
		if len(d.buffer) == 0 {
			all = slices.Clone(all)
		}
		slices.Values(all)(yield)
	}
}

// Clear removes all values. It keeps the compression.
func (d *Digest) Clear() { d.replace(state{compression: d.compression}) }

func (d *Digest) replace(next state) {
	d.state = next
	d.cached.Store(nil)
}

// Clone returns an independent copy in O(1). The two share memory until they change.
func (d *Digest) Clone() *Digest {
	c := new(Digest)
	c.CopyFrom(d)
	return c
}

// CopyFrom makes d a copy of other, as [Digest.Clone] does.
func (d *Digest) CopyFrom(other *Digest) {
	other.shared.Store(true)
	d.shared.Store(true)
	d.replace(other.state)
	d.buffer = slices.Clip(d.buffer)
}

// Size returns about the bytes of heap that d holds once it has been queried.
func (d *Digest) Size() int { return d.size(len(d.buffer), len(d.centroids)) }

// SizeAfter returns about the most that [Digest.Size] can be after n more adds.
func (d *Digest) SizeAfter(n int) int {
	if n <= d.bufferLen()-len(d.buffer) {
		return d.size(len(d.buffer)+n, len(d.centroids))
	}
	return d.size(d.bufferLen(), max(len(d.centroids), d.manyCentroids()))
}

// manyCentroids is more than a digest usually has.
func (d *Digest) manyCentroids() int { return d.Compression()*3/2 + 10 }

func (d *Digest) size(buffered, centroids int) int {
	if buffered+centroids == 0 {
		return 0
	}
	points := max(d.manyCentroids(), centroids)
	if centroids == 0 {
		points = min(points, 2*buffered)
	}
	return alloc.Bytes(8*d.bufferRoom(buffered)) + centroidBytes(centroids) + alloc.Of[curve]() + alloc.Bytes(16*points)
}

func centroidBytes(n int) int { return alloc.Bytes(n * alloc.Sizeof[Centroid]()) }

// Info describes the inside of a digest.
type Info struct {
	Compression  int
	Len          int64
	Centroids    int
	Buffered     int   // values that are in no centroid yet
	Capacity     int   // the most values that are buffered
	Compressions int64 // times that the centroids have been rebuilt
	Bytes        int
}

// Info describes d.
func (d *Digest) Info() Info {
	return Info{d.Compression(), d.Len(), len(d.centroids), len(d.buffer), d.bufferLen(), d.compressions, d.Size()}
}
