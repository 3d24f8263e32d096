package str

import (
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/sds"
)

// rawOf returns an entry's string for reading, if it is one that changes in place.
func rawOf(e *keyspace.Entry) *Raw {
	if e == nil || e.Kind() != Kind {
		return nil
	}
	raw, _ := e.As[*Raw]()
	return raw
}

// mutable returns a key's string for changing in place, padded with zeros to at
// least n bytes, and whether that lengthened it. It creates the key if need be,
// so the caller must report a change.
func mutable(k *keyspace.Key, n int64) (_ *Raw, grew bool, _ error) {
	raw := rawOf(k.Entry())
	if raw != nil && int64(raw.Len()) >= n {
		return k.Edit().(*Raw), false, nil
	}
	old, err := k.Entry().View()
	if err != nil {
		return nil, false, err
	}
	if n > sds.MaxLen {
		return nil, false, keyspace.ErrTooLarge
	}
	size, exists := max(int(n), len(old)), raw != nil
	if !exists {
		raw = new(Raw)
	}
	if k.Bounded() {
		if err := k.Admit(max(raw.SizeAfter(size)-max(raw.String.Size(), len(old)), 0)); err != nil {
			return nil, false, err
		}
	}
	if exists {
		raw = k.Edit().(*Raw)
		return raw, true, raw.Resize(size)
	}
	if err := raw.Resize(size); err != nil {
		return nil, false, err
	}
	copy(raw.Bytes(), old)
	k.Convert(raw)
	return raw, size > len(old), nil
}

func overwrite(k *keyspace.Key, offset int64, text string) error {
	raw, _, err := mutable(k, min(offset, sds.MaxLen+1)+int64(len(text)))
	if err == nil {
		raw.Modify(int(offset), int(offset)+len(text))
		copy(raw.Bytes()[offset:], text)
	}
	return err
}

// Append adds to the end of a key's string, and returns the new length.
func Append(s *keyspace.Scope, key, text string) (int, error) {
	return s.Update(key, func(k *keyspace.Key) (int, error) {
		old, err := k.Entry().View()
		switch {
		case err != nil:
		case k.Entry() != nil:
			err = overwrite(k, int64(len(old)), text)
		case len(text) > keyspace.MaxString:
			err = keyspace.ErrTooLarge
		default:
			err = k.Put(s.NewString(key, text, false), 0)
		}
		if err != nil {
			return 0, err
		}
		k.Changed("append").Log("APPEND").Text(text)
		return len(old) + len(text), nil
	})
}

// SetRange overwrites a key's string from offset on, and returns the new length.
func SetRange(s *keyspace.Scope, key string, offset int64, text string) (int, error) {
	return s.Update(key, func(k *keyspace.Key) (int, error) {
		old, err := k.Entry().View()
		if err != nil || text == "" {
			return len(old), err
		}
		if err := overwrite(k, offset, text); err != nil {
			return 0, err
		}
		k.Changed("setrange").Log("SETRANGE").Int(offset).Text(text)
		return max(len(old), int(offset)+len(text)), nil
	})
}
