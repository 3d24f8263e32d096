package inred

import (
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/str"
)

func readBits[R any](c *commands, key string, fn func(b bitmap.Bitmap, exists bool) R) (R, error) {
	return readString(c, key, func(s string, exists bool) (R, error) { return fn(view.Bytes(s), exists), nil })
}

// SetBit sets or clears a bit of a key's string, which grows to hold it, and
// returns what the bit was. An offset of 2^32 or more is ErrOutOfRange.
func (c *commands) SetBit(key string, offset int64, bit bool) (bool, error) {
	size, err := bitmap.BytesNeeded(offset)
	if err != nil {
		return false, ErrOutOfRange
	}
	return open(c, key, keyspace.Edit, func(k *keyspace.Key) (bool, error) {
		if b := rawBits(k); len(b) >= size && b.Get(offset) == bit {
			return bit, nil
		}
		b, grew, err := mutableBits(k, size)
		if err != nil {
			return false, err
		}
		was, err := b.Set(offset, bit)
		if grew || was != bit {
			k.Changed(EventSetBit).Log("SETBIT").Int(offset).Int(int64(oneIf(bit)))
		}
		return was, err
	})
}

// rawBits returns a key's string for reading, if it is one that changes in place.
func rawBits(k *keyspace.Key) bitmap.Bitmap {
	if raw, _ := as[*str.Raw](k.Entry()); raw != nil {
		return raw.Bytes()
	}
	return nil
}

// mutableBits returns a key's string for changing, at least size bytes long.
func mutableBits(k *keyspace.Key, size int) (b bitmap.Bitmap, grew bool, err error) {
	if len(rawBits(k)) >= size {
		return k.Edit().(*str.Raw).Bytes(), false, nil
	}
	old, _ := k.Entry().View()
	raw, err := mutable(k, int64(size))
	if err != nil {
		return nil, false, err
	}
	return raw.Bytes(), size > len(old), nil
}

// GetBit returns a bit of a key's string. Past its end all bits are clear.
func (c *commands) GetBit(key string, offset int64) (bool, error) {
	if _, err := bitmap.BytesNeeded(offset); err != nil {
		return false, ErrOutOfRange
	}
	return readBits(c, key, func(b bitmap.Bitmap, _ bool) bool { return b.Get(offset) })
}

// BitCount returns the number of set bits in a key's string.
func (c *commands) BitCount(key string) (int64, error) {
	return readBits(c, key, func(b bitmap.Bitmap, _ bool) int64 { return b.Count() })
}

// BitCountRange is BitCount for a range of bytes or bits.
func (c *commands) BitCountRange(key string, r bitmap.Range) (int64, error) {
	return readBits(c, key, func(b bitmap.Bitmap, _ bool) int64 { return b.CountRange(r) })
}

// BitPos returns the offset of the first set or clear bit, or -1 if no bit is set.
func (c *commands) BitPos(key string, bit bool) (int64, error) {
	return c.BitPosRange(key, bit, bitmap.Range{Open: true})
}

// BitPosRange is BitPos for a range of bytes or bits. It returns -1 if the
// range has no such bit.
func (c *commands) BitPosRange(key string, bit bool, r bitmap.Range) (int64, error) {
	return readBits(c, key, func(b bitmap.Bitmap, exists bool) int64 {
		if !exists && !bit {
			return 0
		}
		return b.Pos(bit, r)
	})
}

// Bitmap returns a copy of a key's string as a bitmap, whose All method walks
// the set bits. A missing key gives an empty one.
func (c *commands) Bitmap(key string) (bitmap.Bitmap, error) {
	return readBits(c, key, func(b bitmap.Bitmap, _ bool) bitmap.Bitmap { return b.Clone() })
}

// fewKeys is how many keys a command can work through without allocating.
const fewKeys = 8

// borrowAll appends the strings of keys that a batch has locked, for reading.
func borrowAll(c *commands, all []bitmap.Bitmap, keys []string) (_ []bitmap.Bitmap, longest int, err error) {
	for _, key := range keys {
		s, err := c.scope.Lookup(key, keyspace.Read).View()
		if err != nil {
			return nil, 0, err
		}
		all, longest = append(all, view.Bytes(s)), max(longest, len(s))
	}
	return all, longest, nil
}

// BitOp stores in dst a bitwise combination of keys' strings, and returns its
// length in bytes, which is that of the longest.
func (c *commands) BitOp(op bitmap.Op, dst string, keys ...string) (int, error) {
	if err := op.Check(len(keys)); err != nil {
		return 0, invalid(err.Error())
	}
	return batchTo(c, dst, keys, func(c commands) (int, error) {
		sources, size, err := borrowAll(&c, make([]bitmap.Bitmap, 0, fewKeys), keys)
		if err != nil {
			return 0, err
		}
		k := c.scope.Key(dst, keyspace.Write)
		if size == 0 {
			k.Delete()
			return 0, nil
		}
		result, err := putScratch(k, size)
		if err != nil {
			return 0, err
		}
		_, err = bitmap.Combine(result.Bytes(), op, sources...)
		k.Changed(EventSet).Log("SET").Text(result.View())
		return size, err
	})
}

// putScratch replaces a key's value with size bytes for the caller to fill. They
// are the old value's if that is as large and no save may read it, since fresh
// memory costs many times what a pass over it does.
func putScratch(k *keyspace.Key, size int) (*str.Raw, error) {
	raw := new(str.Raw)
	old, _ := as[*str.Raw](k.Entry())
	if old != nil && !k.Saving() && old.Cap() >= size && old.String.Size() == raw.SizeAfter(size) {
		raw.String = old.String
	} else if raw.Resize(size) != nil {
		return nil, ErrTooLarge
	}
	// Put copies the old bytes for listeners, so they change only after it.
	if err := k.Put(k.NewObject(raw), 0); err != nil {
		return nil, err
	}
	return raw, raw.Resize(size)
}

// A BitFieldOp is one step of BitField. With neither Set nor Incr it only reads.
type BitFieldOp struct {
	Field     bitmap.Field
	Set, Incr bool
	Value     int64 // to store or to add
	Overflow  bitmap.Overflow
}

// BitField reads and writes integers within a key's string. A Set step gives the
// old value and an Incr step the new one. A step that overflows with
// bitmap.Fail changes nothing, and its result is not Found.
func (c *commands) BitField(key string, ops ...BitFieldOp) ([]Maybe[int64], error) {
	size := 0
	for _, op := range ops {
		if (op.Set && op.Incr) || op.Overflow > bitmap.Fail {
			return nil, invalid("a BitFieldOp takes Set or Incr, and a known Overflow")
		}
		if op.Set || op.Incr {
			size = max(size, op.Field.BytesNeeded())
		}
	}
	if size == 0 {
		return readBits(c, key, func(b bitmap.Bitmap, _ bool) []Maybe[int64] {
			results, _ := applyFields(b, ops)
			return results
		})
	}
	return open(c, key, keyspace.Edit, func(k *keyspace.Key) ([]Maybe[int64], error) {
		b, grew, err := mutableBits(k, size)
		if err != nil {
			return nil, err
		}
		results, changed := applyFields(b, ops)
		if changed || grew {
			logFields(k.Changed(EventSetBit), b, ops)
		}
		return results, nil
	})
}

func applyFields(b bitmap.Bitmap, ops []BitFieldOp) (results []Maybe[int64], changed bool) {
	results = make([]Maybe[int64], len(ops))
	for i, op := range ops {
		r, was := &results[i], b.Field(op.Field)
		switch {
		case op.Set:
			r.Value, r.Found = b.SetField(op.Field, op.Value, op.Overflow)
		case op.Incr:
			r.Value, r.Found = b.AddField(op.Field, op.Value, op.Overflow)
		default:
			r.Value, r.Found = was, true
			continue
		}
		changed = changed || b.Field(op.Field) != was
	}
	return results, changed
}

// logFields logs the bytes that the written fields lie in.
func logFields(k *keyspace.Key, b bitmap.Bitmap, ops []BitFieldOp) {
	const widestField = 9 // bytes that 64 bits can touch
	for _, op := range ops {
		if end := op.Field.BytesNeeded(); op.Set || op.Incr {
			start := max(end-widestField, 0)
			k.Log("SETRANGE").Int(int64(start)).Text(view.String(b[start:end]))
		}
	}
}
