package command

import (
	"cmp"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/types/streams"
	"github.com/inred-go/inred/stream"
)

// message takes the IDMP or IDMPAUTO option of XADD, and reports whether one is next.
func (p *parser) message(args *inred.XAddArgs) bool {
	const repeated = "ERR syntax error, IDMP/IDMPAUTO specified multiple times"
	switch {
	case p.option("idmpauto", 1):
		p.check(args.Producer == "", repeated)
		args.Producer = p.next()
		p.check(args.Producer != "", "ERR syntax error, IDMPAUTO requires a non-empty producer ID")
	case p.option("idmp", 2):
		p.check(args.Producer == "", repeated)
		args.Producer, args.IdempotentID = p.next(), p.next()
		p.check(args.Producer != "", "ERR syntax error, IDMP requires a non-empty producer ID")
		p.check(args.IdempotentID != "", "ERR syntax error, IDMP requires a non-empty idempotent ID")
	default:
		return false
	}
	return true
}

// replayAdd repeats an idempotent XADD. Its writer has put in the entry's ID, or
// has left the * of a duplicate.
func (c *Call) replayAdd(args inred.XAddArgs, fields []string) (stream.ID, error) {
	if args.ID.IsZero() {
		return stream.ID{}, streams.CountDuplicate(c.scope(), c.Args[1])
	}
	m := streams.Message{Producer: args.Producer, Name: args.IdempotentID}
	return streams.XAddOnce(c.scope(), c.Args[1], m, args.AddOptions, !args.NoMkStream, fields)
}

func xCfgSet(c *Call) error {
	var w streams.Window
	p := c.from(2)
	read := func(n *int, name string, most int, unit string) {
		p.check(*n == 0, Error("ERR "+name+" specified multiple times"))
		*n = p.int()
		if *n < 1 || *n > most {
			p.fail(Errorf("ERR %s must be between 1 and %d %s", name, most, unit))
		}
	}
	p.check(p.more(), "ERR At least one parameter must be specified")
	for p.more() {
		switch {
		case p.option("idmp-duration", 1):
			read(&w.Seconds, "IDMP-DURATION", streams.MaxWindow.Seconds, "seconds")
		case p.option("idmp-maxsize", 1):
			read(&w.Size, "IDMP-MAXSIZE", streams.MaxWindow.Size, "entries")
		default:
			p.fail(ErrSyntax)
		}
	}
	if p.err != nil {
		return c.keyErrorOr(inred.TypeStream, p.err)
	}
	return c.ok(streams.XCfgSet(c.scope(), c.Args[1], w))
}

func xIdmpRecord(c *Call) error {
	id, badID := stream.ParseID(c.Args[4])
	p := c.from(2)
	m := streams.Message{Producer: p.next(), Name: p.next()}
	p.check(m.Producer != "", "ERR producer ID must be non-empty")
	p.check(m.Name != "", "ERR idempotent ID must be non-empty")
	if err := cmp.Or(badID, p.err); err != nil {
		return err
	}
	err := streams.XIdmpRecord(c.scope(), c.Args[1], m, id)
	err = reword(err, streams.ErrNoEntry, "ERR No such message in stream")
	return c.ok(reword(err, streams.ErrOtherEntry, "ERR IID already exists for this producer with a different stream ID"))
}
