package command

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/stream"
)

var streamSpecs = []Spec{
	{"xadd", -5, Write | DenyOOM | Fast, oneKey, xAdd, "XAdd, XAddArgs", "O(1), plus what it trims"},
	{"xlen", 2, ReadOnly | Fast, oneKey, xLen, "XLen", "O(1)"},
	{"xrange", -4, ReadOnly, oneKey, xRange, "XRange", "O(log n + m)"},
	{"xrevrange", -4, ReadOnly, oneKey, xRevRange, "XRevRange", "O(log n + m)"},
	{"xdel", -3, Write | Fast, oneKey, xDel, "XDel", "O(k log n)"},
	{"xtrim", -4, Write, oneKey, xTrim, "XTrim", "O(m)"},
	{"xsetid", -3, Write | DenyOOM | Fast, oneKey, xSetID, "XSetID", "O(1)"},
	{"xcfgset", -2, Write | Fast, oneKey, xCfgSet, "XCfgSet", "O(1)"},
	{"xidmprecord", 5, Write | DenyOOM | Fast, oneKey, xIdmpRecord, "", "O(log n)"},
	{"xread", -4, ReadOnly | Blocking, KeySpec{Find: streamKeys}, xRead, "XRead, XReadBlock", "O(k log n + m)"},
}

func (p *parser) idBy(parse func(string) (stream.ID, error)) stream.ID {
	id, err := parse(p.next())
	p.fail(err)
	return id
}

func (p *parser) id() stream.ID { return p.idBy(stream.ParseID) }

// ids reads all the arguments that are left.
func (p *parser) ids() []stream.ID {
	ids := make([]stream.ID, 0, len(p.rest))
	for p.more() {
		ids = append(ids, p.id())
	}
	return ids
}

func (c *Call) id(id stream.ID) {
	var digits [41]byte
	text, _ := id.AppendText(digits[:0])
	c.Bulk(view.String(text))
}

func (c *Call) entry(e stream.Entry) {
	c.Array(2)
	if c.id(e.ID); e.Fields == nil {
		c.NullArray() // it is pending, and has been deleted
	} else {
		c.Strings(e.Fields)
	}
}

func xLen(c *Call) error { return c.count(c.Tx.XLen(c.Args[1])) }

// trimOptions are those that XADD and XTRIM share.
type trimOptions struct {
	stream.Trim
	bounded, limited, hasMode bool
	limit                     int
}

// read takes the next option, and reports whether there is one.
func (o *trimOptions) read(p *parser) bool {
	switch byLength := p.option("maxlen", 1); {
	case byLength || p.option("minid", 1):
		p.check(!o.bounded, "ERR syntax error, MAXLEN and MINID options at the same time are not compatible")
		if o.bounded, o.Approx = true, p.option("~", 1); !o.Approx {
			p.option("=", 1)
		}
		if byLength {
			o.MaxLen = p.int()
			o.All = o.MaxLen == 0
			p.check(o.MaxLen >= 0, "ERR The MAXLEN argument must be >= 0.")
		} else {
			o.MinID = p.id()
		}
	case p.option("limit", 1):
		o.limited, o.limit = true, p.int()
		p.check(o.limit >= 0, "ERR The LIMIT argument must be >= 0.")
	case !o.hasMode && p.refMode(&o.Mode):
		o.hasMode = true
	default:
		return false
	}
	return true
}

func (o *trimOptions) finish(c *Call, p *parser, optional bool) stream.Trim {
	if c.Replayed && !o.Approx { // Redis makes a trim exact, and leaves its LIMIT in
		o.limited = false
	}
	p.check(o.bounded || o.limit == 0, "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy")
	p.check(o.bounded || optional, "ERR syntax error, XTRIM must be called with a trimming strategy")
	p.check(o.Approx || !o.limited, "ERR syntax error, LIMIT cannot be used without the special ~ option")
	if o.limited {
		o.Limit = cmp.Or(o.limit, -1)
	}
	return o.Trim
}

func xAdd(c *Call) error {
	var args inred.XAddArgs
	var trim trimOptions
	p := c.from(2)
	for p.more() {
		if p.word("nomkstream") {
			args.NoMkStream = true
		} else if !p.message(&args) && !trim.read(&p) {
			break
		}
	}
	var zeroID error // which Redis reports last
	if p.more() {
		id := p.next()
		args.AddOptions, p.err = stream.ParseAddID(id)
		if errors.Is(p.err, stream.ErrZeroID) {
			zeroID, p.err = p.err, nil
		}
		p.check(args.Producer == "" || id == "*" || c.Replayed, "ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs")
	}
	if args.Trim = trim.finish(c, &p, true); len(p.rest) == 0 || len(p.rest)%2 == 1 {
		p.fail(c.wrongArity())
	}
	if err := cmp.Or(p.err, zeroID); err != nil {
		return err
	}
	var id stream.ID
	var err error
	if c.Replayed && args.Producer != "" {
		id, err = c.replayAdd(args, p.rest)
	} else {
		id, err = c.Tx.XAddArgs(c.Args[1], args, p.rest...)
	}
	if err != nil {
		return c.nullIfMissing(err)
	}
	c.id(id)
	return nil
}

func xTrim(c *Call) error {
	var o trimOptions
	p := c.from(2)
	for p.more() {
		p.check(o.read(&p), ErrSyntax)
	}
	trim := o.finish(c, &p, false)
	if p.err != nil {
		return p.err
	}
	return c.count(c.Tx.XTrim(c.Args[1], trim))
}

func xRange(c *Call) error    { return c.entryRange(c.Args[2], c.Args[3], false) }
func xRevRange(c *Call) error { return c.entryRange(c.Args[3], c.Args[2], true) }

func (c *Call) entryRange(low, high string, reverse bool) error {
	start, badStart := stream.ParseStart(low)
	end, badEnd := stream.ParseEnd(high)
	count, counted := 0, false
	p := c.from(4)
	for p.word("count") {
		count, counted = p.int(), true
	}
	err := cmp.Or(badStart, badEnd, p.end())
	var entries []stream.Entry
	switch {
	case err != nil:
	case counted && count <= 0:
		var exists bool
		if exists, err = c.holds(c.Args[1], inred.TypeStream); exists {
			c.NullArray()
			return err
		}
	case reverse:
		entries, err = c.Tx.XRevRange(c.Args[1], end, start, count)
	default:
		entries, err = c.Tx.XRange(c.Args[1], start, end, count)
	}
	each(c, entries, c.entry)
	return err
}

func xDel(c *Call) error {
	p := c.from(2)
	ids := p.ids()
	if p.err == nil {
		return c.count(c.Tx.XDel(c.Args[1], ids...))
	} else if err := c.keyErrorOr(inred.TypeStream, p.err); !missing(err) {
		return err
	}
	return c.count(0, nil)
}

func xSetID(c *Call) error {
	var o stream.SetIDOptions
	p := c.from(2)
	id := p.id()
	for p.more() {
		switch {
		case p.word("entriesadded"):
			added := p.int64()
			p.check(added >= 0, "ERR entries_added must be positive")
			o.EntriesAdded = &added
		case p.word("maxdeletedid"):
			if o.MaxDeletedID = p.id(); id.Compare(o.MaxDeletedID) < 0 {
				p.fail(stream.ErrIDBelowGivenDeleted)
			}
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil {
		return p.err
	}
	return c.ok(c.Tx.XSetID(c.Args[1], id, o))
}

func streamKeys(args []string) []string {
	for p := (parser{rest: args[1:]}); p.more(); {
		switch {
		case p.word("streams"):
			return p.rest[:len(p.rest)/2]
		case p.word("group"):
			p.take(2)
		case p.word("count"), p.word("block"), p.word("claim"):
			p.take(1)
		default:
			p.next()
		}
	}
	return nil
}

// A streamRead holds the arguments of XREAD and XREADGROUP.
type streamRead struct {
	inred.XReadGroupArgs
	ids     []string
	blocks  bool
	timeout time.Duration
}

func (c *Call) parseStreamRead(byGroup bool) (r streamRead, err error) {
	p := c.from(1)
	groupOnly := func(option string) {
		if !byGroup {
			p.fail(Errorf("ERR The %s option is only supported by XREADGROUP. You called XREAD instead.", option))
		}
	}
	named := false
	for p.err == nil && !p.option("streams", 1) {
		switch {
		case p.word("block"):
			r.blocks, r.timeout = true, c.timeout(&p, p.int64Or("ERR timeout is not an integer or out of range"))
		case p.word("count"):
			r.Count = max(p.int(), 0)
		case p.option("group", 2):
			groupOnly("GROUP")
			r.Group, r.Consumer, named = p.next(), p.next(), true
		case p.option("claim", 1):
			groupOnly("CLAIM")
			idle := p.int64Or("ERR min-idle-time is not an integer or out of range")
			p.check(idle >= 0, "ERR min-idle-time must be a positive integer")
			r.Claim = new(millis(idle))
		case p.word("noack"):
			groupOnly("NOACK")
			r.NoAck = true
		default:
			p.fail(ErrSyntax)
		}
	}
	if byGroup {
		p.check(len(p.rest)%2 == 0, "ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be specified.")
		p.check(named, "ERR Missing GROUP option for XREADGROUP")
	} else {
		p.check(len(p.rest)%2 == 0, "ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.")
	}
	r.Keys = p.take(len(p.rest) / 2)
	r.ids = p.rest
	return r, p.err
}

func xRead(c *Call) error {
	r, err := c.parseStreamRead(false)
	if err != nil {
		return err
	}
	from := make([]inred.XFrom, len(r.Keys))
	for i, id := range r.ids {
		from[i] = inred.XFrom{Key: r.Keys[i], New: id == "$", Last: id == "+"}
		if id == ">" {
			err = Error("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")
		} else if id != "$" && id != "+" {
			from[i].After, err = stream.ParseID(id)
		}
		if err != nil {
			for _, key := range r.Keys[:i+1] {
				_, wrongType := c.holds(key, inred.TypeStream)
				err = cmp.Or(wrongType, err)
			}
			return err
		}
	}
	if !r.blocks {
		results, err := c.Tx.XRead(r.Count, from...)
		return r.reply(c, results, err)
	}
	w := c.wait(r.timeout)
	results, err := c.Tx.XReadBlock(w, r.Count, from...)
	return r.reply(c, results, w.end(err))
}

func (r *streamRead) reply(c *Call, results []inred.XEntries, err error) error {
	if err != nil {
		return c.nullArrayIfMissing(err)
	}
	c.aggregate('%', len(results))
	for _, read := range results {
		if !c.RESP3 {
			c.Array(2)
		}
		c.Bulk(read.Key)
		if r.Claim != nil && r.ids[slices.Index(r.Keys, read.Key)] == ">" {
			c.claimedEntries(read)
		} else {
			each(c, read.Entries, c.entry)
		}
	}
	return nil
}

// claimedEntries appends entries with their idle times and counts of deliveries.
func (c *Call) claimedEntries(read inred.XEntries) {
	c.Array(len(read.Entries))
	for i, e := range read.Entries {
		var past stream.Claimed
		if i < len(read.Claimed) {
			past = read.Claimed[i]
		}
		c.Array(4)
		c.id(e.ID)
		c.Strings(e.Fields)
		c.Int(past.Idle.Milliseconds())
		c.Int(past.Deliveries)
	}
}
