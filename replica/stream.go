package replica

import (
	"errors"
	"fmt"
	"math"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/format/wire"
)

// A position is a place in the stream, between transactions.
type position struct {
	offset int64
	db     int // that is selected there
}

// A follower applies the primary's writes. It outlasts links, and is for one goroutine.
type follower struct {
	replica *Replica
	id      string // of the history that the Store is a copy of; empty if a full copy is needed
	applied position
	// unknown has the keys that await a repair, each with the offset up to which it is right.
	unknown  map[string]int64
	warnings int // of skipped keys, since the last full copy
	doubts   doubts

	table *command.Table
	rules []rule
	call  command.Call

	feed // of the present link
}

// A feed is the part of a link's stream that has been read, and not yet applied.
type feed struct {
	link    *link
	server  client
	catalog map[string]keySpec // of commands that a Store lacks
	parser  wire.Parser
	start   int64    // offset at which the parser began
	read    position // the end of the last whole transaction
	db      int
	ackAt   int64 // the end of a request for an acknowledgement, or zero

	steps []step
	owned int         // so many steps have copies of their arguments, and the rest views
	text  arena.Arena // of those copies
	words []string    // backs the steps' lists
}

func newFollower(r *Replica) *follower {
	table := command.NewTable()
	return &follower{replica: r, table: table, rules: makeRules(table), call: command.Call{Tx: new(inred.Tx), Replayed: true}}
}

// shown returns the offset up to which the Store has every write.
func (f *follower) shown() int64 {
	offset := f.applied.offset
	for _, since := range f.unknown {
		offset = min(offset, since)
	}
	return offset
}

// stream applies writes until the link fails.
func (f *follower) stream(l *link) (err error) {
	f.feed = feed{
		link: l, server: client{endpoint: l.server}, catalog: map[string]keySpec{},
		parser: wire.Parser{Strict: true, MaxBulk: math.MaxInt32, MaxRequest: math.MaxInt},
		start:  f.applied.offset, read: f.applied, db: f.applied.db,
	}
	for err == nil {
		if len(f.unknown) == 0 {
			err = f.readGroup()
		}
		if err == nil {
			err = f.apply()
		}
		if err == nil && len(f.doubts.keys) > 0 {
			err = f.resolveDoubts()
		}
	}
	f.publish()
	f.feed = feed{}
	if errors.Is(err, errNeedsCopy) {
		f.id = ""
	}
	return err
}

// publish tells how far the Store has come.
func (f *follower) publish() {
	shown := f.shown()
	f.link.advance(shown, f.read.offset)
	if f.ackAt != 0 && f.ackAt <= shown {
		f.ackAt = 0
		f.link.answerGetAck()
	}
}

// readGroup reads a transaction and, if there is a backlog, a few more. When their
// keys are locked together, the cache misses of finding them overlap.
func (f *follower) readGroup() error {
	const most, backlog = 16, 1 << 10
	for range most {
		before := len(f.steps)
		err := f.readTransaction()
		// Several steps that belong together need an undo log, which is quick only for a few keys.
		if err != nil || len(f.steps) > before+1 || f.parser.Pending() < backlog {
			return err
		}
	}
	return nil
}

// readTransaction adds the steps of the next command, or of all from MULTI to EXEC.
func (f *follower) readTransaction() error {
	for open := false; ; {
		args, err := f.next()
		switch {
		case err != nil:
			return err
		case command.Is(args[0], "multi"):
			open = true
		case command.Is(args[0], "exec"):
			open = false
		case command.Is(args[0], "select") && len(args) == 2:
			db, _ := number.ParseInt(args[1])
			f.db = int(db)
		case command.Is(args[0], "replconf"): // GETACK
			f.ackAt = f.start + f.parser.Offset()
		default:
			if err := f.translate(args); err != nil {
				return err
			}
		}
		if !open {
			f.read = position{f.start + f.parser.Offset(), f.db}
			return nil
		}
	}
}

// next returns the next command. Its slice is valid until the next call.
func (f *follower) next() ([]string, error) {
	for {
		args, err := f.parser.Next()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNeedsCopy, err)
		}
		if args != nil {
			return args, nil
		}
		f.publish()
		f.ownSteps()
		if err := f.parser.Fill(f.link.conn.in); err != nil {
			return nil, err
		}
	}
}

// ownSteps copies the steps' strings out of the parser's buffer.
func (f *feed) ownSteps() {
	for _, s := range f.steps[f.owned:] {
		for _, views := range [...][]string{s.args, s.keys, s.written} {
			for i, view := range views {
				views[i] = f.text.Copy(view)
			}
		}
	}
	f.owned = len(f.steps)
}

// forget drops the steps, and any large buffers that they took.
func (f *feed) forget() {
	const keptWords, keptText = 1 << 12, 64 << 10
	if cap(f.words) > keptWords {
		f.steps, f.words = nil, nil
	}
	if f.text.Size() > keptText {
		f.text = arena.Arena{}
	}
	clear(f.steps)
	clear(f.words)
	f.steps, f.words, f.owned = f.steps[:0], f.words[:0], 0
	f.text.Reset()
}
