package inred

import (
	"strconv"
	"time"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// copies is Entry.Value for one call that may name a key many times. It copies a
// string that changes in place only once, so that arguments cannot multiply it.
type copies map[*keyspace.Entry]string

func (seen *copies) valueOf(e *keyspace.Entry) (string, bool) {
	if value, ok := (*seen)[e]; ok {
		return value, true
	}
	value, err := e.Value()
	if err == nil && e.Object() != nil {
		if *seen == nil {
			*seen = copies{}
		}
		(*seen)[e] = value
	}
	return value, err == nil
}

// readString runs fn on a key's string, or on an empty one if it is missing.
// The string is valid only during fn.
func readString[R any](c *commands, key string, fn func(s string, exists bool) (R, error)) (R, error) {
	return open(c, key, keyspace.Read, func(k *keyspace.Key) (r R, err error) {
		s, err := k.Entry().View()
		if err != nil {
			return r, err
		}
		return fn(s, k.Entry() != nil)
	})
}

// Get returns a key's string. It takes no lock and makes no copy, unless the
// value has been edited in place, as by Append or SetBit.
func (c *commands) Get(key string) (string, error) { return c.scope.Get(key) }

// AppendGet appends a key's string to dst. After an error it returns dst as it was.
func (c *commands) AppendGet(dst []byte, key string) ([]byte, error) {
	out, err := glimpse(c, key, keyspace.Read, func(g keyspace.Glimpse) ([]byte, error) {
		if g.Entry == nil {
			return nil, ErrNotFound
		}
		if _, ok := g.Entry.Counter(); ok {
			return strconv.AppendInt(dst, g.Counter, 10), nil
		}
		s, err := g.Entry.View()
		return append(dst, s...), err
	})
	if err != nil {
		return dst, err
	}
	return out, nil
}

// GetEx returns a key's string and changes its TTL.
func (c *commands) GetEx(key string, expiry Expiry) (string, error) {
	if err := expiry.check(&c.scope); err != nil {
		return "", err
	}
	return c.getThen(key, func(k *keyspace.Key) {
		if expiry.timed() {
			expireKey(k, expiry.deadline(k.Op))
		} else if expiry.Persist {
			persistKey(k)
		}
	})
}

// GetDel returns a key's string and deletes the key.
func (c *commands) GetDel(key string) (string, error) {
	return c.getThen(key, func(k *keyspace.Key) { k.Delete() })
}

func (c *commands) getThen(key string, then func(*keyspace.Key)) (string, error) {
	return open(c, key, keyspace.Write, func(k *keyspace.Key) (string, error) {
		k.CountRead()
		value, err := k.Entry().Value()
		if err == nil {
			then(k)
		} else if k.Entry() == nil {
			k.Vacant()
		}
		return value, err
	})
}

// Set stores a string with no TTL, in place of whatever the key held.
func (c *commands) Set(key, value string) error { return c.set(key, value, 0) }

// SetEx is Set with a TTL, which must be positive. It is also PSETEX.
func (c *commands) SetEx(key, value string, ttl time.Duration) error {
	if ttl <= 0 {
		return ErrInvalidTTL
	}
	return c.set(key, value, ttl)
}

// SetBytes stores a copy of value, with a TTL unless that is zero.
func (c *commands) SetBytes(key string, value []byte, ttl time.Duration) error {
	if ttl < 0 {
		return ErrInvalidTTL
	}
	return c.set(key, view.String(value), ttl)
}

func (c *commands) set(key, value string, ttl time.Duration) error {
	k, e, err := c.scope.SetOrOpen(key, value, millis(ttl))
	if k == nil {
		return err
	}
	var deadline int64
	if ttl != 0 {
		deadline = after(k.Op, ttl)
	}
	return k.Close(putString(k, e, value, deadline, expireLast))
}

// eventOrder says where the event of a new deadline goes among those of a write.
type eventOrder uint8

const (
	expireNever eventOrder = iota // the deadline is not the command's own
	expireLast
	expireFirst // as in Redis's MSETEX
)

// putString stores e, which holds value.
func putString(k *keyspace.Key, e *keyspace.Entry, value string, deadline int64, order eventOrder) error {
	if err := k.Put(e, deadline); err != nil {
		return err
	}
	if order == expireFirst && deadline != 0 {
		k.Notify(EventExpire)
	}
	log := k.Changed(EventSet).Log("SET").Text(value)
	if deadline != 0 {
		log.Text("PXAT").Int(deadline)
		if order == expireLast {
			k.Notify(EventExpire)
		}
	}
	return nil
}

// SetArgs are the options of SET.
type SetArgs struct {
	If     Condition // NX, XX, IfEq or IfNe
	Match  string    // what IfEq and IfNe compare with
	Expiry Expiry
	Get    bool // return the old value, which must then be a string
}

// SetResult is the outcome of SetArgs.
type SetResult struct {
	Stored bool
	Old    Maybe[string] // if Get was set
}

// SetArgs is Set with options.
func (c *commands) SetArgs(key, value string, args SetArgs) (r SetResult, err error) {
	if err := args.Expiry.check(&c.scope); err != nil {
		return r, err
	}
	if args.If&(GT|LT) != 0 || args.If&(args.If-1) != 0 || args.If > IfNe {
		return r, invalid("SetArgs takes one of NX, XX, IfEq and IfNe")
	}
	if args.Match != "" && args.If < IfEq {
		return r, invalid("Match needs IfEq or IfNe")
	}
	k, e, err := c.scope.OpenToSet(key, value, args.Expiry.timed())
	if err != nil {
		return r, err
	}
	defer func() { err = k.Close(err) }()
	if args.Get {
		if k.CountRead(); k.Entry() != nil {
			if r.Old.Value, err = k.Entry().Value(); err != nil {
				return r, err
			}
			r.Old.Found = true
		}
	}
	if ok, err := args.If.allowsValue(k.Entry(), args.Match); !ok {
		return r, err
	}
	if err := storeString(k, e, value, &args.Expiry, expireLast); err != nil {
		return SetResult{}, err
	}
	r.Stored = true
	return r, nil
}

func storeString(k *keyspace.Key, e *keyspace.Entry, value string, expiry *Expiry, order eventOrder) error {
	switch deadline := expiry.deadline(k.Op); {
	case expiry.Keep:
		return putString(k, e, value, k.Deadline(), expireNever)
	case deadline != 0 && k.Reached(deadline) && order == expireLast: // MSETEX leaves the key to expire
		k.Delete()
		return nil
	default:
		return putString(k, e, value, deadline, order)
	}
}

// allowsValue reports whether a key, whose entry may be nil, meets the condition.
func (c Condition) allowsValue(e *keyspace.Entry, match string) (bool, error) {
	if e == nil {
		return c&(XX|IfEq) == 0, nil
	}
	if c&(IfEq|IfNe) == 0 {
		return c != NX, nil
	}
	s, err := e.View()
	return err == nil && (s == match) == (c == IfEq), err
}

// SetNX stores a string only if the key is missing, with a TTL unless that is
// zero, and reports whether it did.
func (c *commands) SetNX(key, value string, ttl time.Duration) (bool, error) {
	r, err := c.SetArgs(key, value, SetArgs{If: NX, Expiry: Expiry{TTL: ttl}})
	return r.Stored, err
}

// GetSet is Set that returns the old string, if there was one.
func (c *commands) GetSet(key, value string) (Maybe[string], error) {
	r, err := c.SetArgs(key, value, SetArgs{Get: true})
	return r.Old, err
}

// DelEx deletes a key if its string equals match (IfEq) or does not (IfNe), and
// reports whether it did.
func (c *commands) DelEx(key string, condition Condition, match string) (bool, error) {
	if condition != IfEq && condition != IfNe {
		return false, invalid("DelEx takes IfEq or IfNe")
	}
	return open(c, key, keyspace.Write, func(k *keyspace.Key) (bool, error) {
		k.CountRead()
		ok, err := condition.allowsValue(k.Entry(), match)
		return ok && k.Delete(), err
	})
}
