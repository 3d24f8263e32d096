package inred

import (
	"time"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// Dump returns a key's value, without its TTL, in the form that Restore and
// Redis's RESTORE take. Only Restore takes a Bloom filter or a Go value.
func (c *commands) Dump(key string) ([]byte, error) {
	var unlocked *keyspace.Entry
	payload, err := open(c, key, keyspace.Read, func(k *keyspace.Key) ([]byte, error) {
		switch e := k.Entry(); {
		case e == nil:
			return nil, ErrNotFound
		case e.Kind().Immutable:
			unlocked = e // its codec is the caller's code
			return nil, nil
		default:
			return snapshot.Dump(snapshot.ValueOf(e))
		}
	})
	if unlocked != nil && err == nil {
		return snapshot.Dump(snapshot.ValueOf(unlocked))
	}
	return payload, err
}

// RestoreArgs are the options of RESTORE.
type RestoreArgs struct {
	Expiry  Expiry
	Replace bool // otherwise a key that exists is ErrExists

	// Idle and Freq, if set, are the key's history for an LRU or an LFU policy.
	Idle Maybe[time.Duration]
	Freq Maybe[uint8]
}

// Restore stores a value from Dump, or from the DUMP of Redis or Valkey.
func (c *commands) Restore(key string, payload []byte, args RestoreArgs) error {
	if err := args.Expiry.check(&c.scope); err != nil {
		return err
	}
	// Decoding can be slow, so it comes before the lock.
	settings := c.scope.Keyspace().Settings()
	v, bad := rdb.ParseDump(payload, value.Decoder(&settings.Limits))
	var e *keyspace.Entry
	if bad == nil {
		e, bad = snapshot.NewEntry(&c.scope, key, v, args.Expiry.timed())
	}
	return only(open(c, key, keyspace.Write, func(k *keyspace.Key) (none, error) {
		deadline := args.Expiry.deadline(k.Op)
		switch {
		case k.Entry() != nil && !args.Replace:
			return none{}, ErrExists
		case bad != nil:
			return none{}, bad
		case args.Expiry.Keep:
			deadline = k.Deadline()
		case deadline != 0 && k.Reached(deadline):
			k.Delete()
			return none{}, nil
		}
		if err := k.Supplant(e, deadline, EventRestore); err != nil {
			return none{}, err
		}
		if args.Idle.Found {
			k.SetUsage(args.Idle.Value.Milliseconds(), -1)
		}
		if args.Freq.Found {
			k.SetUsage(-1, int(args.Freq.Value))
		}
		snapshot.Log(k)
		return none{}, nil
	}))
}
