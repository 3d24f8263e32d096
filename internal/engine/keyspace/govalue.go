package keyspace

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
)

// A valueBox is a box that carries the Go value it points to, so that the two
// are one allocation and lie side by side. In its shape, the length of the
// value is that of the whole, or as much of it as fits.
type valueBox[K, T any] struct {
	box   box[value.Object, K]
	value T
}

type pointerTo[T any] interface {
	*T
	value.Object
}

// NewValue makes an entry for Put around a zero T of an immutable kind, which the caller fills in
// first. The T's Size must be size, plus whatever it points to.
func (s *Scope) NewValue[T any, P pointerTo[T]](name string) (e *Entry, o P, size int) {
	flags := s.ks.flags(name) | s.ks.copiedIf(name) | formImmutable
	switch n := len(name); {
	case n <= 16:
		return initValue[T, P](new(valueBox[[16]byte, T]), name, flags)
	case n <= 32:
		return initValue[T, P](new(valueBox[[32]byte, T]), name, flags)
	case n <= 48:
		return initValue[T, P](new(valueBox[[48]byte, T]), name, flags)
	case n <= maxBoxKey:
		return initValue[T, P](new(valueBox[[maxBoxKey]byte, T]), name, flags)
	}
	b := new(valueBox[string, T])
	b.box.key = strings.Clone(name)
	return initValue[T, P](b, "", flags|longKey)
}

func initValue[T any, P pointerTo[T], K any](b *valueBox[K, T], name string, flags shape) (*Entry, P, int) {
	extent := shape(min(alloc.Sizeof[valueBox[K, T]](), maxLength))
	e := b.box.init(name, flags|extent<<valueShift)
	b.box.payload = P(&b.value)
	return e, &b.value, alloc.Of[valueBox[K, T]]() - alloc.Of[box[value.Object, K]]()
}

// A Prefix starts the names of one cache.
type Prefix struct {
	text   string
	padded []byte // with a word of zeros
}

// Claim reserves a prefix for one cache, and reports whether it was free.
func (ks *Keyspace) Claim(text string) (Prefix, bool) {
	_, taken := ks.claimed.LoadOrStore(text, nil)
	return Prefix{text, append([]byte(text), make([]byte, 8)...)}, !taken
}

// MarkCopies says that a loader can fetch the immutable values under a prefix
// again, so that Settings.EvictCopies applies to them.
func (ks *Keyspace) MarkCopies(prefix string) error {
	err := ks.reconfigure(func(c *config) { c.copies = append(slices.Clip(c.copies), prefix) })
	if err != nil || !ks.Settings().EvictCopies {
		return err
	}
	// Some may be there already, from a log.
	s := ks.Scope()
	return s.Each(func(e *Entry) {
		if e.shape.form() == formImmutable && strings.HasPrefix(e.Name(), prefix) {
			_, _ = s.Inspect(e.Name(), func(k *Key) (none struct{}, _ error) { // it may have gone
				if k.entry == e {
					k.store(ks.renamed(e, k.name, true), k.Deadline())
				}
				return none, nil
			})
		}
	})
}

func (ks *Keyspace) copiedIf(name string) shape {
	if c := ks.config.Load(); c.EvictCopies && hasPrefix(name, c.copies) {
		return copied
	}
	return 0
}

// word returns the 8 bytes at offset i of the prefix followed by a key, whose
// first 8 bytes are head.
func (p *Prefix) word(key string, head uint64, i int) uint64 {
	if i >= len(p.text) {
		return wordAt(key, i-len(p.text))
	}
	return wordAt(view.String(p.padded), i) | head<<(8*uint(len(p.text)-i))
}

// firstWord returns the first 8 bytes of s, with zeros for those that it lacks.
func firstWord(s string) uint64 {
	le, b := binary.LittleEndian, view.Bytes(s)
	switch n := uint(len(b)); {
	case n >= 8:
		return le.Uint64(b)
	case n >= 4:
		return uint64(le.Uint32(b)) | uint64(le.Uint32(b[n-4:]))<<(8*(n-4))
	case n > 0:
		return uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1))
	}
	return 0
}

// PeekValue is Peek for the name prefix+key, outside a batch. It returns the
// immutable object of a live key and the milliseconds that it has left, or nil if
// the caller must Open the key to know.
//
// A name of 4 to 32 bytes is put together in registers. Reading it back from a
// buffer would wait for the stores, and so for the misses of the call before.
func (s *Scope) PeekValue(p *Prefix, key string) (o value.Object, left int64) {
	ks, n := s.ks, len(p.text)+len(key)
	var hash, a, b, c, d uint64
	switch head := firstWord(key); {
	case n < 4 || n > 32:
		hash = ks.hashJoined(p.text, key)
	case n < 8:
		a = p.word(key, head, 0)
		hash = ks.seed.Ends(uint64(uint32(a)), a>>(8*uint(n-4)), n)
	case n <= 16:
		a, d = p.word(key, head, 0), p.word(key, head, n-8)
		hash = ks.seed.Ends(a, d, n)
	default:
		a, b, c, d = p.word(key, head, 0), p.word(key, head, 8), p.word(key, head, n-16), p.word(key, head, n-8)
		hash = ks.seed.Halves(a, b, c, d, n)
	}
	sh := ks.shardOf(hash)
	batches := sh.batches.note()
	e := sh.table.Seek(hash).Load()
	if e == nil || n < 4 || n > 32 || e.shape&(formMask|maxLength) != formImmutable|shape(n) || e.keyWord(0) != a ||
		(n >= 8 && e.keyWord(n-8) != d) || (n > 16 && (e.keyWord(8) != b || e.keyWord(n-16) != c)) {
		if e = sh.findJoined(hash, p.text, key); e == nil || e.shape.form() != formImmutable {
			ks.missed(hash, Inspect)
			return nil, 0
		}
	}
	e.prefetchValue()
	left = never
	if d := e.deadline().Load(); d != 0 {
		left = d - ks.clock.now()
	}
	if left < 0 || !sh.batches.heldStill(batches) {
		return nil, 0
	}
	if c := ks.config.Load(); c.records(e) {
		ks.hit(c, e, Read)
	}
	return *payload[value.Object](e), left
}

var longNames = sync.Pool{New: func() any { return new([]byte) }}

func (ks *Keyspace) hashJoined(prefix, key string) uint64 {
	var short [128]byte
	if len(prefix)+len(key) <= len(short) {
		return ks.hash(view.String(append(append(short[:0], prefix...), key...)))
	}
	long := longNames.Get().(*[]byte)
	defer longNames.Put(long)
	if n := len(prefix) + len(key); n > cap(*long) {
		*long = make([]byte, n)
	}
	*long = append(append((*long)[:0], prefix...), key...)
	return ks.hash(view.String(*long))
}

func (sh *shard) findJoined(hash uint64, prefix, key string) *Entry {
	return sh.table.Find(hash, func(e *Entry) bool {
		rest, ok := strings.CutPrefix(e.Name(), prefix)
		return ok && rest == key
	})
}

// Left returns the milliseconds that the key has left, or the largest number.
func (k *Key) Left() int64 {
	if d := k.Deadline(); d != 0 {
		return d - k.Now()
	}
	return never
}
