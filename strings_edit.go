package inred

import (
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/str"
	"github.com/inred-go/inred/sds"
)

// mutable returns a key's string for changing in place, padded with zeros to at
// least n bytes. It creates the key if need be, so the caller must report a change.
func mutable(k *keyspace.Key, n int64) (*str.Raw, error) {
	old, err := k.Entry().View()
	if err != nil {
		return nil, err
	}
	if n > sds.MaxLen {
		return nil, ErrTooLarge
	}
	size := max(int(n), len(old))
	raw, _ := as[*str.Raw](k.Entry())
	exists := raw != nil
	if !exists {
		raw = new(str.Raw)
	}
	if k.Bounded() {
		if err := k.Admit(raw.SizeAfter(size) - max(raw.String.Size(), len(old))); err != nil {
			return nil, err
		}
	}
	if exists {
		raw = k.Edit().(*str.Raw)
		if size == len(old) {
			return raw, nil
		}
		return raw, raw.Resize(size)
	}
	if err := raw.Resize(size); err != nil {
		return nil, err
	}
	copy(raw.Bytes(), old)
	k.Convert(raw)
	return raw, nil
}

// Append adds to the end of a key's string, and returns the new length.
func (c *commands) Append(key, value string) (int, error) {
	return open(c, key, keyspace.Edit, func(k *keyspace.Key) (int, error) {
		old, err := k.Entry().View()
		switch {
		case err != nil:
		case k.Entry() != nil:
			err = overwrite(k, int64(len(old)), value)
		case len(value) > keyspace.MaxString:
			err = ErrTooLarge
		default:
			err = k.Put(c.scope.NewString(key, value, false), 0)
		}
		if err != nil {
			return 0, err
		}
		k.Changed(EventAppend).Log("APPEND").Text(value)
		return len(old) + len(value), nil
	})
}

func overwrite(k *keyspace.Key, offset int64, value string) error {
	raw, err := mutable(k, min(offset, sds.MaxLen+1)+int64(len(value)))
	if err == nil {
		copy(raw.Bytes()[offset:], value)
	}
	return err
}

// SetRange overwrites a key's string from offset on, padding it with zeros to
// get there, and returns the new length.
func (c *commands) SetRange(key string, offset int64, value string) (int, error) {
	if offset < 0 {
		return 0, ErrOutOfRange
	}
	return open(c, key, keyspace.Edit, func(k *keyspace.Key) (int, error) {
		old, err := k.Entry().View()
		if err != nil || value == "" {
			return len(old), err
		}
		if err := overwrite(k, offset, value); err != nil {
			return 0, err
		}
		k.Changed(EventSetRange).Log("SETRANGE").Int(offset).Text(value)
		return max(len(old), int(offset)+len(value)), nil
	})
}

// GetRange returns the bytes from start to end inclusive, where -1 is the last.
func (c *commands) GetRange(key string, start, end int64) (string, error) {
	return readString(c, key, func(s string, _ bool) (string, error) {
		from, to := sds.Bounds(len(s), start, end)
		return strings.Clone(s[from:to]), nil
	})
}

// StrLen returns the length of a key's string.
func (c *commands) StrLen(key string) (int, error) {
	return readString(c, key, func(s string, _ bool) (int, error) { return len(s), nil })
}
