package str

import (
	"iter"

	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// ReadBits is Read for a bitmap.
func ReadBits[R any](s *keyspace.Scope, key string, fn func(bitmap.Bitmap) R) (R, error) {
	return Read(s, key, func(text string, _ bool) R { return fn(view.Bytes(text)) })
}

// BitPos returns the offset of the first such bit in a range, or -1.
func BitPos(s *keyspace.Scope, key string, bit bool, r bitmap.Range) (int64, error) {
	return Read(s, key, func(text string, exists bool) int64 {
		if !exists && !bit {
			return 0
		}
		return bitmap.Bitmap(view.Bytes(text)).Pos(bit, r)
	})
}

// SetBit sets or clears a bit, which lies in the last of size bytes, and returns what it was.
func SetBit(s *keyspace.Scope, key string, offset int64, size int, bit bool) (bool, error) {
	return s.Update(key, func(k *keyspace.Key) (bool, error) {
		if raw := rawOf(k.Entry()); raw != nil && raw.Len() >= size && bitmap.Bitmap(raw.Bytes()).Get(offset) == bit {
			return bit, nil
		}
		raw, grew, err := mutable(k, int64(size))
		if err != nil {
			return false, err
		}
		raw.Modify(size-1, size)
		b := bitmap.Bitmap(raw.Bytes())
		was, err := b.Set(offset, bit)
		if grew || was != bit {
			digit := "0"
			if bit {
				digit = "1"
			}
			k.Changed("setbit").Log("SETBIT").Int(offset).Text(digit)
		}
		return was, err
	})
}

// fewKeys is how many keys a command can work through without allocating.
const fewKeys = 8

// BitOp stores in dst a bitwise combination of keys' strings, and returns its length.
func BitOp(s *keyspace.Scope, op bitmap.Op, dst string, keys []string) (int, error) {
	const briefBytes = 4 << 20 // about a millisecond's work
	var long bool
	size, err := s.EditMany(append(append(make([]string, 0, fewKeys), dst), keys...), func(batch keyspace.Scope) (int, error) {
		sources, size, err := bitmapsAt(&batch, make([]bitmap.Bitmap, 0, fewKeys), keys, keyspace.Read)
		long = int64(size)*int64(len(keys)) > briefBytes && !s.InBatch()
		if err != nil || long {
			return 0, err
		}
		return storeBits(&batch, dst, size, func(k *keyspace.Key) (*Raw, error) {
			result, err := putScratch(&batch, k, size)
			if err == nil {
				_, err = bitmap.Combine(result.Bytes(), op, sources...)
			}
			return result, err
		})
	})
	if err != nil || !long {
		return size, err
	}
	return s.GatherInto(dst, keys, func(held keyspace.Scope) (int, error) {
		sources, size, err := bitmapsAt(&held, nil, keys, keyspace.Inspect) // the reads have been counted
		if err != nil {
			return 0, err
		}
		result := new(Raw)
		if result.Resize(size) != nil {
			return 0, keyspace.ErrTooLarge
		}
		if _, err := bitmap.Combine(result.Bytes(), op, sources...); err != nil {
			return 0, err
		}
		return storeBits(&held, dst, size, func(k *keyspace.Key) (*Raw, error) {
			return result, k.Put(held.NewObject(dst, result, false), 0)
		})
	})
}

// bitmapsAt appends the strings of a batch's keys, and returns the length of the longest.
func bitmapsAt(batch *keyspace.Scope, dst []bitmap.Bitmap, keys []string, mode keyspace.Mode) (_ []bitmap.Bitmap, size int, err error) {
	for _, key := range keys {
		text, err := batch.Lookup(key, mode).View()
		if err != nil {
			return nil, 0, err
		}
		dst, size = append(dst, view.Bytes(text)), max(size, len(text))
	}
	return dst, size, nil
}

// storeBits has put give a key its new value, or deletes the key if that is empty.
func storeBits(batch *keyspace.Scope, key string, size int, put func(*keyspace.Key) (*Raw, error)) (int, error) {
	return batch.Update(key, func(k *keyspace.Key) (int, error) {
		if size == 0 {
			k.Delete()
			return 0, nil
		}
		result, err := put(k)
		if err != nil {
			return 0, err
		}
		k.Changed("set").Log("SET").Text(result.View())
		return size, nil
	})
}

// putScratch replaces a key's value with size bytes for the caller to fill. They
// are the old value's if that is as large and nobody else may read it, since fresh
// memory costs many times what a pass over it does.
func putScratch(s *keyspace.Scope, k *keyspace.Key, size int) (*Raw, error) {
	raw, old := new(Raw), rawOf(k.Entry())
	if old != nil && old.Cap() >= size && old.String.Size() == raw.SizeAfter(size) && k.Recyclable() {
		raw.String = nocopy.Move(&old.String)
	} else if raw.Resize(size) != nil {
		return nil, keyspace.ErrTooLarge
	}
	// Put may be refused, so the old bytes change only after it.
	if err := k.Put(s.NewObject(k.Name(), raw, false), 0); err != nil {
		return nil, err
	}
	return raw, raw.Resize(size)
}

// A FieldOp is one step of BitField. The facade documents it.
type FieldOp struct {
	Field     bitmap.Field
	Set, Incr bool
	Value     int64
	Overflow  bitmap.Overflow
}

// written yields the bytes that each step which writes may touch.
func written(ops []FieldOp) iter.Seq2[int, int] {
	const widestField = 9 // bytes that 64 bits can touch
	return func(yield func(start, end int) bool) {
		for _, op := range ops {
			if end := op.Field.BytesNeeded(); (op.Set || op.Incr) && !yield(max(end-widestField, 0), end) {
				return
			}
		}
	}
}

// BitField reads and writes integers within a key's string.
func BitField(s *keyspace.Scope, key string, ops []FieldOp) ([]types.Maybe[int64], error) {
	size := 0
	for _, end := range written(ops) {
		size = max(size, end)
	}
	if size == 0 {
		return ReadBits(s, key, func(b bitmap.Bitmap) []types.Maybe[int64] {
			results, _ := applyFields(b, ops)
			return results
		})
	}
	return s.Update(key, func(k *keyspace.Key) ([]types.Maybe[int64], error) {
		raw, grew, err := mutable(k, int64(size))
		if err != nil {
			return nil, err
		}
		for start, end := range written(ops) {
			raw.Modify(start, end)
		}
		results, changed := applyFields(raw.Bytes(), ops)
		if changed || grew {
			k.Changed("setbit")
			for start, end := range written(ops) {
				k.Log("SETRANGE").Int(int64(start)).Text(raw.View()[start:end])
			}
		}
		return results, nil
	})
}

func applyFields(b bitmap.Bitmap, ops []FieldOp) (results []types.Maybe[int64], changed bool) {
	results = make([]types.Maybe[int64], len(ops))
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
