package keyspace

import (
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
	box   box[member, K]
	value T
}

type pointerTo[T any] interface {
	*T
	value.Object
}

// NewValue makes an entry for Put around a zero T of an immutable kind, which the caller fills in
// first. The T's Size must be size, plus whatever it points to.
func (ns *Namespace) NewValue[T any, P pointerTo[T]](name string) (e *Entry, o P, size int) {
	flags := ns.ks.flags(name) | formImmutable
	if ns.opts.Copies && ns.ks.config.Load().EvictCopies {
		flags |= copied
	}
	switch n := len(name); {
	case n <= 16:
		return initValue[T, P](new(valueBox[[16]byte, T]), ns, name, flags)
	case n <= 32:
		return initValue[T, P](new(valueBox[[32]byte, T]), ns, name, flags)
	case n <= 48:
		return initValue[T, P](new(valueBox[[48]byte, T]), ns, name, flags)
	case n <= maxBoxKey:
		return initValue[T, P](new(valueBox[[maxBoxKey]byte, T]), ns, name, flags)
	}
	b := new(valueBox[string, T])
	b.box.key = strings.Clone(name)
	return initValue[T, P](b, ns, "", flags|longKey)
}

func initValue[T any, P pointerTo[T], K any](b *valueBox[K, T], ns *Namespace, name string, flags shape) (*Entry, P, int) {
	extent := shape(min(alloc.Sizeof[valueBox[K, T]](), maxLength))
	e := b.box.init(name, flags|extent<<valueShift)
	b.box.payload.object, b.box.payload.space = P(&b.value), ns
	return e, &b.value, alloc.Of[valueBox[K, T]]() - alloc.Of[box[member, K]]() + rosterShare
}

// Put is Key.Put for an entry of the namespace. Unless it replaces the key's
// value, it holds the same one, whose leaving is not reported.
func (ns *Namespace) Put(k *Key, e *Entry, deadline int64, replaces bool) error {
	if err := ns.admits(e); err != nil {
		return err
	}
	if replaces {
		return k.Put(e, deadline)
	}
	return k.put(e, deadline)
}

// Exchange gives a key another form of its value, if e is still its entry, and
// tells the namespace's listener that e has gone. It is never refused for memory.
func (ns *Namespace) Exchange(e *Entry, o value.Object) {
	s := ns.ks.Scope()
	_, _ = s.Inspect(e.Name(), func(k *Key) (none struct{}, _ error) { // it may have gone
		if k.entry == e && e.member().space == ns {
			k.store(ns.ks.newObject(k.name, o), k.Deadline())
			if k.shard.save != nil {
				k.shard.save.retain(e)
			}
			k.emit(Change{Cause: Deleted, private: true, entry: e})
		}
		return none, nil
	})
}

// word returns the 8 bytes at offset i of the prefix followed by a key, whose
// first 8 bytes are head.
func (ns *Namespace) word(key string, head uint64, i int) uint64 {
	if i >= len(ns.prefix) {
		return wordAt(key, i-len(ns.prefix))
	}
	return wordAt(ns.padded, i) | head<<(8*uint(len(ns.prefix)-i))
}

// Peek is Scope.Peek for the name prefix+key. It returns the immutable object of
// a live key and its deadline, or nil if the caller must Open the key to know.
//
// A name of 4 to 48 bytes is put together in registers. Reading it back from a
// buffer would wait for the stores, and so for the misses of the call before.
func (ns *Namespace) Peek(key string) (o value.Object, deadline int64) {
	n := len(ns.prefix) + len(key)
	var a, b, c, d uint64
	switch head := view.FirstWord(key); {
	case n < 4 || n > 48:
	case n < 8:
		a = ns.word(key, head, 0)
	case n <= 16:
		a, d = ns.word(key, head, 0), ns.word(key, head, n-8)
	case n <= 32:
		a, b, c, d = ns.word(key, head, 0), ns.word(key, head, 8), ns.word(key, head, n-16), ns.word(key, head, n-8)
	default:
		a, b, c, d = ns.word(key, head, 0), ns.word(key, head, 8), ns.word(key, head, n-16), ns.word(key, head, n-8)
		return ns.peekThirds(key, a, b, ns.word(key, head, 16), ns.word(key, head, 24), c, d)
	}
	return ns.peek(key, a, b, c, d)
}

// PeekName is Peek for a whole name that was stored in aligned words, followed by
// zeros to the end of one more. Loads of just those words need not wait.
func (ns *Namespace) PeekName(name []byte) (o value.Object, deadline int64) {
	n, key, words := len(name), view.String(name[len(ns.prefix):]), view.String(name[:len(name)&^7+8])
	var b, c, d uint64
	switch {
	case n < 8 || n > 48:
	case n <= 16:
		d = straddling(words, n-8)
	case n <= 32:
		b, c, d = wordAt(words, 8), straddling(words, n-16), straddling(words, n-8)
	default:
		return ns.peekThirds(key, wordAt(words, 0), wordAt(words, 8), wordAt(words, 16), wordAt(words, 24), straddling(words, n-16), straddling(words, n-8))
	}
	return ns.peek(key, wordAt(words, 0), b, c, d)
}

// straddling is wordAt that loads the two aligned words around the offset.
func straddling(words string, i int) uint64 {
	shift := uint(i) % 8 * 8
	return wordAt(words, i&^7)>>shift | wordAt(words, i&^7+8)<<1<<(63-shift)
}

// peek takes the first two words of a name and the last two, as far as it has them.
func (ns *Namespace) peek(key string, a, b, c, d uint64) (value.Object, int64) {
	ks, n := ns.ks, len(ns.prefix)+len(key)
	var hash uint64
	switch {
	case n < 4 || n > 32:
		hash = ks.hashJoined(ns.prefix, key)
	case n < 8:
		hash = ks.seed.Ends(uint64(uint32(a)), a>>(8*uint(n-4)), n)
	case n <= 16:
		hash = ks.seed.Ends(a, d, n)
	default:
		hash = ks.seed.Halves(a, b, c, d, n)
	}
	sh := ks.shardOf(hash)
	batches := sh.batches.begin()
	e := sh.table.Seek(hash).Load()
	if e == nil || n < 4 || n > 32 || e.shape&(formMask|maxLength) != formImmutable|shape(n) || e.keyWord(0) != a ||
		(n >= 8 && e.keyWord(n-8) != d) || (n > 16 && (e.keyWord(8) != b || e.keyWord(n-16) != c)) {
		e = sh.findJoined(hash, ns.prefix, key)
	}
	return ns.serve(sh, batches, hash, e)
}

// peekThirds is peek for a name of 33 to 48 bytes, given its first four words and its last two.
func (ns *Namespace) peekThirds(key string, a, b, c, d, y, z uint64) (value.Object, int64) {
	n := len(ns.prefix) + len(key)
	hash := ns.ks.seed.Thirds(a, b, c, d, y, z, n)
	sh := ns.ks.shardOf(hash)
	batches := sh.batches.begin()
	e := sh.table.Seek(hash).Load()
	if e == nil || e.shape&(formMask|maxLength) != formImmutable|shape(n) ||
		(e.keyWord(0)^a)|(e.keyWord(8)^b)|(e.keyWord(16)^c)|(e.keyWord(24)^d)|(e.keyWord(n-16)^y)|(e.keyWord(n-8)^z) != 0 {
		e = sh.findJoined(hash, ns.prefix, key)
	}
	return ns.serve(sh, batches, hash, e)
}

// serve ends a read without the lock, which noted the shard's batches and then found e.
func (ns *Namespace) serve(sh *shard, batches, hash uint64, e *Entry) (value.Object, int64) {
	ks := ns.ks
	if e == nil || e.shape.form() != formImmutable {
		ks.missed(hash, Inspect)
		return nil, 0
	}
	e.prefetchValue()
	deadline := e.deadline().Load()
	if (deadline != 0 && !ks.clock.surelyBefore(deadline) && ks.clock.passed(deadline)) || !sh.batches.validate(batches) || ns.sealed.Load() {
		return nil, 0
	}
	if c := ks.config.Load(); ks.tracksHit(c, e) {
		ks.hit(c, e, Read)
	}
	if ns.policy != nil {
		ns.policy.Touch(&e.member().word)
	}
	return e.member().object, deadline
}

// Within reports whether fewer than so many milliseconds are left to a deadline,
// which may be zero for none.
func (ns *Namespace) Within(deadline, ms int64) bool {
	clock := &ns.ks.clock
	return deadline != 0 && !clock.surelyBefore(deadline-ms) && clock.passed(deadline-ms)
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
