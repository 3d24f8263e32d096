package command

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
)

var groupSpecs = []Spec{
	{Name: "xgroup", Arity: -2},
	{"xgroup|create", -5, Write | DenyOOM, secondKey, xGroupCreate, "XGroupCreate, XGroupCreateMkStream", "O(1)"},
	{"xgroup|setid", -5, Write, secondKey, xGroupSetID, "XGroupSetID", "O(1)"},
	{"xgroup|destroy", 4, Write, secondKey, xGroupDestroy, "XGroupDestroy", "O(1)"},
	{"xgroup|createconsumer", 5, Write | DenyOOM, secondKey, xGroupCreateConsumer, "XGroupCreateConsumer", "O(1)"},
	{"xgroup|delconsumer", 5, Write, secondKey, xGroupDelConsumer, "XGroupDelConsumer", "O(m log n)"},
	helpSpec("xgroup",
		"CREATE <key> <group> <id|$> [MKSTREAM] [ENTRIESREAD <count>]", "    Add a group that reads on from the ID.",
		"SETID <key> <group> <id|$> [ENTRIESREAD <count>]", "    Move a group to the ID.",
		"DESTROY <key> <group>", "    Remove a group.",
		"CREATECONSUMER <key> <group> <consumer>", "    Add a consumer to a group.",
		"DELCONSUMER <key> <group> <consumer>", "    Remove a consumer, and forget what is pending for it."),
	{"xreadgroup", -7, Write | Blocking, KeySpec{Find: streamKeys}, xReadGroup, "XReadGroup, XReadGroupBlock", "O((k + m) log n); with CLAIM, also what is pending"},
	{"xack", -4, Write | Fast, oneKey, xAck, "XAck", "O(k log n)"},
	{"xpending", -3, ReadOnly, oneKey, xPending, "XPending, XPendingExt", "O(log n + m)"},
	{"xclaim", -6, Write | Fast, oneKey, xClaim, "XClaim", "O(k log n)"},
	{"xautoclaim", -6, Write | Fast, oneKey, xAutoClaim, "XAutoClaim", "O(count × log n)"},
}

// findGroup returns why a group cannot be used, or nil.
func (c *Call) findGroup(key, group string) error {
	_, err := c.Tx.XPendingExt(key, group, stream.PendingOptions{Count: 1})
	return err
}

// noGroup words ErrNoGroup for the commands that do not tell it from a missing key.
func noGroup(err error, key, group, where string) error {
	if errors.Is(err, stream.ErrNoGroup) {
		return Errorf("NOGROUP No such key '%s' or consumer group '%s'%s", whole(key), whole(group), where)
	}
	return err
}

// noGroupIn words ErrNoGroup for the subcommands of XGROUP and XINFO.
func (c *Call) noGroupIn(err error) error {
	if errors.Is(err, stream.ErrNoGroup) {
		return Errorf("NOGROUP No such consumer group '%s' for key name '%s'", whole(c.Args[3]), whole(c.Args[2]))
	}
	return err
}

func (c *Call) xGroupError(err error) error {
	return reword(c.noGroupIn(err), inred.ErrNotFound,
		"ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.")
}

// parsePosition reads XGROUP CREATE or SETID.
func (c *Call) parsePosition(creating bool) (at stream.Position, makeStream bool, err error) {
	p := c.from(5)
	for p.more() {
		switch {
		case creating && p.word("mkstream"):
			makeStream = true
		case p.option("entriesread", 1):
			read := p.int64()
			p.check(read >= stream.Unknown, "ERR value for ENTRIESREAD must be positive or -1")
			at.EntriesRead = &read
		default:
			p.fail(c.badSubcommand())
		}
	}
	if p.err != nil {
		return at, false, p.err
	}
	switch id := c.Args[4]; {
	case len(c.Args) > 8:
		err = c.badSubcommand()
	case id == "$":
		at.End = true
	case id == "+" && !creating:
		at.After = stream.MaxID()
	case id != "-" || creating:
		at.After, err = stream.ParseID(id)
	}
	if err == nil {
		return at, makeStream, nil
	}
	exists, earlier := c.holds(c.Args[2], inred.TypeStream)
	if !exists && !makeStream {
		earlier = inred.ErrNotFound
	} else if !creating {
		earlier = c.findGroup(c.Args[2], c.Args[3])
	}
	return at, false, cmp.Or(earlier, err)
}

func xGroupCreate(c *Call) error {
	at, makeStream, err := c.parsePosition(true)
	if err == nil && makeStream {
		err = c.Tx.XGroupCreateMkStream(c.Args[2], c.Args[3], at)
	} else if err == nil {
		err = c.Tx.XGroupCreate(c.Args[2], c.Args[3], at)
	}
	return c.xGroupError(c.ok(err))
}

func xGroupSetID(c *Call) error {
	at, _, err := c.parsePosition(false)
	if err == nil {
		err = c.Tx.XGroupSetID(c.Args[2], c.Args[3], at)
	}
	return c.xGroupError(c.ok(err))
}

func xGroupDestroy(c *Call) error {
	return c.xGroupError(c.bit(c.Tx.XGroupDestroy(c.Args[2], c.Args[3])))
}

func xGroupCreateConsumer(c *Call) error {
	return c.xGroupError(c.bit(c.Tx.XGroupCreateConsumer(c.Args[2], c.Args[3], c.Args[4])))
}

func xGroupDelConsumer(c *Call) error {
	return c.xGroupError(c.count(c.Tx.XGroupDelConsumer(c.Args[2], c.Args[3], c.Args[4])))
}

func xReadGroup(c *Call) error {
	r, err := c.parseStreamRead(true)
	if err != nil {
		return err
	}
	for i, id := range r.ids {
		switch id {
		case ">":
		case "$", "+":
			err = Errorf("ERR The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The %[1]s ID would just return an empty result set.", id)
		default:
			if r.History == nil {
				r.History = make([]inred.Maybe[stream.ID], len(r.ids))
			}
			r.History[i].Found = true
			r.History[i].Value, err = stream.ParseID(id)
		}
		if err != nil {
			return c.groupErrorOr(r.Keys[:i+1], r.Group, err)
		}
	}
	var results []inred.XEntries
	if r.blocks {
		w := c.wait(r.timeout)
		results, err = c.Tx.XReadGroupBlock(w, r.XReadGroupArgs)
		err = w.end(err)
	} else {
		results, err = c.Tx.XReadGroup(r.XReadGroupArgs)
	}
	if errors.Is(err, stream.ErrNoGroup) {
		return c.groupErrorOr(r.Keys, r.Group, noGroup(err, r.Keys[0], r.Group, inXReadGroup))
	}
	c.unbounded = r.History == nil
	return r.reply(c, results, err)
}

const inXReadGroup = " in XREADGROUP with GROUP option"

// groupErrorOr names the first of the keys that lacks the group, or returns bad.
func (c *Call) groupErrorOr(keys []string, group string, bad error) error {
	for _, key := range keys {
		if err := c.findGroup(key, group); err != nil {
			return noGroup(err, key, group, inXReadGroup)
		}
	}
	return bad
}

func xAck(c *Call) error {
	p := c.from(3)
	ids := p.ids()
	if p.err == nil {
		return c.count(c.Tx.XAck(c.Args[1], c.Args[2], ids...))
	} else if err := c.findGroup(c.Args[1], c.Args[2]); !errors.Is(err, stream.ErrNoGroup) {
		return cmp.Or(err, p.err)
	}
	return c.count(0, nil)
}

func xPending(c *Call) error {
	key, group := c.Args[1], c.Args[2]
	p := c.from(3)
	if !p.more() {
		return noGroup(c.pendingSummary(c.Tx.XPending(key, group)), key, group, "")
	}
	var o stream.PendingOptions
	if p.check(len(p.rest) >= 3 && len(p.rest) <= 6, ErrSyntax); p.word("idle") {
		o.MinIdle = millis(p.int64())
		p.check(len(p.rest) >= 3, ErrSyntax)
	}
	ends := parser{rest: p.take(2)}
	o.Count, o.Start, o.End = p.int(), ends.idBy(stream.ParseStart), ends.idBy(stream.ParseEnd)
	if p.more() {
		o.Consumer = p.next()
		o.Unnamed = o.Consumer == ""
	}
	err := cmp.Or(p.err, ends.err)
	var entries []stream.PendingEntry
	if err == nil && (o.Count <= 0 || o.End.IsZero()) { // which to the facade mean no bound
		err = c.findGroup(key, group)
	} else if err == nil {
		entries, err = c.Tx.XPendingExt(key, group, o)
	}
	each(c, entries, func(e stream.PendingEntry) {
		c.Array(4)
		c.id(e.ID)
		c.Bulk(e.Consumer)
		c.Int(e.Idle.Milliseconds())
		c.Int(e.Deliveries)
	})
	return noGroup(err, key, group, "")
}

func (c *Call) pendingSummary(s stream.PendingSummary, err error) error {
	c.Array(4)
	if c.Int(int64(s.Count)); s.Count == 0 {
		c.Null()
		c.Null()
		c.NullArray()
		return err
	}
	c.id(s.First)
	c.id(s.Last)
	each(c, s.Consumers, func(p stream.PendingCount) { c.Strings([]string{p.Consumer, strconv.Itoa(p.Count)}) })
	return err
}

func (c *Call) claimed(entries []stream.Entry, justIDs bool) {
	if justIDs {
		each(c, entries, func(e stream.Entry) { c.id(e.ID) })
	} else {
		each(c, entries, c.entry)
	}
}

func xClaim(c *Call) error {
	key, group := c.Args[1], c.Args[2]
	p := c.from(4)
	o := stream.ClaimOptions{MinIdle: millis(p.int64Or("ERR Invalid min-idle-time argument for XCLAIM"))}
	var ids []stream.ID
	for ; p.more(); p.next() {
		id, err := stream.ParseID(p.rest[0])
		if err != nil {
			break
		}
		ids = append(ids, id)
	}
	for p.more() {
		switch {
		case p.word("force"):
			o.Force = true
		case p.word("justid"):
			o.JustID = true
		case p.option("idle", 1):
			o.Time, o.Idle = time.Time{}, millis(p.int64Or("ERR Invalid IDLE option argument for XCLAIM"))
		case p.option("time", 1):
			o.Time, o.Idle = time.UnixMilli(p.int64Or("ERR Invalid TIME option argument for XCLAIM")), 0
		case p.option("retrycount", 1):
			count := p.int64Or("ERR Invalid RETRYCOUNT option argument for XCLAIM")
			o.RetryCount = &count
		case p.option("lastid", 1):
			o.LastID = p.id()
		default:
			p.fail(Errorf("ERR Unrecognized XCLAIM option '%s'", whole(p.next())))
		}
	}
	if p.err != nil {
		return noGroup(cmp.Or(c.findGroup(key, group), p.err), key, group, "")
	}
	entries, err := c.Tx.XClaim(key, group, c.Args[3], o, ids...)
	c.claimed(entries, o.JustID)
	return noGroup(err, key, group, "")
}

func xAutoClaim(c *Call) error {
	const maxCount = math.MaxInt64 / 16
	key, group := c.Args[1], c.Args[2]
	p := c.from(4)
	o := stream.AutoClaimOptions{
		MinIdle: millis(p.int64Or("ERR Invalid min-idle-time argument for XAUTOCLAIM")),
		Start:   p.idBy(stream.ParseStart),
	}
	for p.more() {
		switch {
		case p.word("count"):
			o.Count = narrow(p.within(1, maxCount, "ERR COUNT must be > 0"))
		case p.word("justid"):
			o.JustID = true
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil {
		return p.err
	}
	d, err := c.Tx.XAutoClaim(key, group, c.Args[3], o)
	c.Array(3)
	c.id(d.Next)
	c.claimed(d.Entries, o.JustID)
	each(c, d.Deleted, c.id)
	return noGroup(err, key, group, "")
}
