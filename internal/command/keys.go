package command

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
)

var keySpecs = []Spec{
	{"del", -2, Write, onlyKeys, del, "Del", "O(k)"},
	{"unlink", -2, Write | Fast, onlyKeys, del, "Del", "O(k)"},
	{"exists", -2, ReadOnly | Fast, onlyKeys, exists, "Exists", "O(k)"},
	{"touch", -2, ReadOnly | Fast, onlyKeys, touch, "Touch", "O(k)"},
	{"type", 2, ReadOnly | Fast, oneKey, typeOf, "Type", "O(1)"},
	{"rename", 3, Write, twoKeys, rename, "Rename", "O(1)"},
	{"renamenx", 3, Write | Fast, twoKeys, renameNX, "RenameNX", "O(1)"},
	{"copy", -3, Write | DenyOOM | AllKeys, twoKeys, copyKey, "Copy", "O(n)"},
	{"move", 3, Write | Fast | AllKeys, oneKey, move, "", "O(n)"},
	{"keys", 2, ReadOnly | AllKeys, noKeys, keys, "Keys", "O(keys in the store)"},
	{"scan", -2, ReadOnly | AllKeys, noKeys, scan, "Scan, ScanAll", "O(count) a step"},
	{"randomkey", 1, ReadOnly | AllKeys, noKeys, randomKey, "RandomKey", "O(1)"},
	{"dump", 2, ReadOnly, oneKey, dump, "Dump", "O(n)"},
	{"restore", -4, Write | DenyOOM, oneKey, restore, "Restore", "O(n), or O(n log n) for a sorted set"},
	{Name: "object", Arity: -2},
	{"object|encoding", 3, ReadOnly, secondKey, objectEncoding, "ObjectEncoding", "O(1)"},
	{"object|freq", 3, ReadOnly, secondKey, objectFreq, "ObjectFreq", "O(1)"},
	{"object|idletime", 3, ReadOnly, secondKey, objectIdleTime, "ObjectIdleTime", "O(1)"},
	{"object|refcount", 3, ReadOnly, secondKey, objectRefCount, "", "O(1)"},
	helpSpec("object",
		"ENCODING <key>", "    Name the way that the value is held.",
		"FREQ <key>", "    Tell how often the key is used, under a policy that counts uses.",
		"IDLETIME <key>", "    Tell the seconds since the key was used, under an LRU policy.",
		"REFCOUNT <key>", "    Answer 1, because keys share no values."),
}

func del(c *Call) error            { return c.count(c.Tx.Del(c.Args[1:]...)) }
func exists(c *Call) error         { return c.count(c.Tx.Exists(c.Args[1:]...)) }
func touch(c *Call) error          { return c.count(c.Tx.Touch(c.Args[1:]...)) }
func rename(c *Call) error         { return c.ok(c.Tx.Rename(c.Args[1], c.Args[2])) }
func renameNX(c *Call) error       { return c.bit(c.Tx.RenameNX(c.Args[1], c.Args[2])) }
func keys(c *Call) error           { return c.list(c.Tx.Keys(c.Args[1])) }
func randomKey(c *Call) error      { return c.text(c.Tx.RandomKey()) }
func objectEncoding(c *Call) error { return c.text(c.Tx.ObjectEncoding(c.Args[2])) }

func typeOf(c *Call) error {
	t, err := c.Tx.Type(c.Args[1])
	if missing(err) {
		t, err = "none", nil
	}
	c.Status(string(t))
	return err
}

const errSameKey Error = "ERR source and destination objects are the same"

func copyKey(c *Call) error {
	replace, to := false, c.DB
	p := c.from(3)
	for p.more() {
		switch {
		case p.word("replace"):
			replace = true
		case p.word("db"):
			to = c.database(&p)
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.check(c.Args[1] != c.Args[2] || to != c.DB, errSameKey); p.err != nil {
		return p.err
	}
	if to != c.DB {
		return c.bit(c.Session.Copy(c.DB, c.Args[1], to, c.Args[2], replace))
	}
	return c.bit(c.Tx.Copy(c.Args[1], c.Args[2], replace))
}

func dump(c *Call) error {
	payload, err := c.Tx.Dump(c.Args[1])
	return c.text(view.String(payload), err)
}

func restore(c *Call) error {
	const errBusy Error = "BUSYKEY Target key name already exists."
	var args inred.RestoreArgs
	form := px
	p := c.from(4)
	for p.more() {
		switch {
		case p.word("replace"):
			args.Replace = true
		case p.word("absttl"):
			form = pxat
		case !args.Freq.Found && p.word("idletime"):
			seconds := p.int64()
			p.check(seconds >= 0, "ERR Invalid IDLETIME value, must be >= 0")
			args.Idle = inred.Maybe[time.Duration]{Value: millis(min(seconds, maxMillis) * 1000), Found: true}
		case !args.Idle.Found && p.word("freq"):
			freq := p.int64()
			p.check(freq >= 0 && freq <= math.MaxUint8, "ERR Invalid FREQ value, must be >= 0 and <= 255")
			args.Freq = inred.Maybe[uint8]{Value: uint8(freq), Found: true}
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil {
		return p.err
	}
	p = c.from(2)
	ttl := p.int64()
	if p.check(ttl >= 0 || form.allowsEarly(c), "ERR Invalid TTL value, must be >= 0"); ttl != 0 && p.err == nil {
		args.Expiry, p.err = form.expiry(c, ttl)
	}
	if p.err == nil {
		return c.ok(reword(c.Tx.Restore(c.Args[1], view.Bytes(c.Args[3]), args), inred.ErrExists, errBusy))
	}
	if _, err := c.typeOf(c.Args[1]); err == nil && !args.Replace {
		return errBusy
	}
	return p.err
}

const policyNote = " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

func objectFreq(c *Call) error {
	n, err := c.Tx.ObjectFreq(c.Args[2])
	if errors.Is(err, inred.ErrNotTracked) && strings.HasSuffix(PolicyName(new(c.scope().Keyspace().Settings())), "-lfu") {
		return Error("ERR The adaptive policy only stands in for LFU, access frequency not tracked. Use HOTKEYS, or set maxmemory-policy to allkeys-lfu.")
	}
	return c.countIfFound(n, reword(err, inred.ErrNotTracked, "ERR An LFU maxmemory policy is not selected, access frequency not tracked."+policyNote))
}

func objectIdleTime(c *Call) error {
	idle, err := c.Tx.ObjectIdleTime(c.Args[2])
	if errors.Is(err, inred.ErrNotTracked) && c.scope().Keyspace().Settings().Policy.LFU() {
		return Error("ERR An LFU maxmemory policy is selected, idle time not tracked." + policyNote)
	}
	err = reword(err, inred.ErrNotTracked, "ERR An LRU maxmemory policy is not selected, idle time not tracked."+policyNote)
	return c.countIfFound(narrow(int64(idle/time.Second)), err)
}

func objectRefCount(c *Call) error {
	_, err := c.typeOf(c.Args[2])
	return c.countIfFound(1, err)
}
