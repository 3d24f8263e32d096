package stream

import (
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/ziplist"
)

func (s *Stream) verify() {
	if invariants.Enabled {
		invariants.Must(s.check())
	}
}

// check returns the first broken invariant, or nil.
func (s *Stream) check() error {
	held := 0
	for _, b := range s.blocks.all() {
		if err := new(ziplist.List).UnmarshalBinary(b.data()); err != nil {
			return fmt.Errorf("invariant 1: %w", err)
		}
		held += b.size()
	}
	if held != s.blockBytes {
		return fmt.Errorf("invariant 6: blocks of %d bytes are recorded as %d", held, s.blockBytes)
	}
	first, err := s.checkEntries()
	if err != nil {
		return err
	}
	var front row
	if c := s.front(); first != s.first || c.next(&front) && front.id != first {
		return fmt.Errorf("invariant 3: the first entry is %v, not %v or %v", first, s.first, front.id)
	}
	held = 0
	for name, g := range s.groups.all() {
		if name != g.name {
			return fmt.Errorf("invariant 4: group %q is kept as %q", g.name, name)
		}
		if err := g.check(); err != nil {
			return fmt.Errorf("group %q: %w", g.name, err)
		}
		held += g.size()
	}
	if held != s.groupBytes {
		return fmt.Errorf("invariant 6: groups of %d bytes are recorded as %d", held, s.groupBytes)
	}
	return nil
}

// checkEntries checks blocks that are sound listpacks, and returns the first ID.
func (s *Stream) checkEntries() (first ID, err error) {
	blocks, length := s.blocks.all(), 0
	var latest ID // of the live entries
	for i := range blocks {
		b := &blocks[i]
		if err := b.checkLayout(); err != nil {
			return ID{}, fmt.Errorf("invariant 1: block %v: %w", b.master, err)
		}
		if !latest.less(b.master) || s.last.less(b.master) || i > 0 && !blocks[i-1].master.less(b.master) {
			return ID{}, fmt.Errorf("invariant 2: block %v is out of order", b.master)
		}
		c := cursor{blocks: blocks[i : i+1]}
		c.open(0)
		for r := (row{}); c.next(&r); latest = r.id {
			if !latest.less(r.id) || r.id.less(b.master) || s.last.less(r.id) {
				return ID{}, fmt.Errorf("invariant 2: entry %v is out of order", r.id)
			}
			if length++; length == 1 {
				first = r.id
			}
		}
	}
	if length != s.length || s.added < int64(length) {
		return ID{}, fmt.Errorf("invariant 3: %d entries, but a length of %d with %d added", length, s.length, s.added)
	}
	return first, nil
}

// A scanner reads elements whose meaning is in doubt.
type scanner struct {
	rest []byte
	bad  bool
}

func (s *scanner) next() (v pack.Value) {
	if s.bad = s.bad || len(s.rest) == 0; !s.bad {
		var n int
		v, n = pack.Read(s.rest, 0)
		s.rest = s.rest[n:]
	}
	return v
}

func (s *scanner) integer() int64 {
	v := s.next()
	s.bad = s.bad || !v.IsInt
	return v.Int
}

// within reads an integer from least to most.
func (s *scanner) within(least, most int) int {
	n := s.integer()
	if s.bad = s.bad || n < int64(least) || n > int64(most); s.bad {
		return 0
	}
	return int(n)
}

func (s *scanner) skip(n int) {
	for ; n > 0 && !s.bad; n-- {
		s.next()
	}
}

func (b *block) checkLayout() error {
	s := scanner{rest: b.data()[pack.HeaderLen:b.end()]}
	most := len(s.rest) / 2
	live, deleted, width := s.within(0, most), s.within(0, most), s.within(1, most)
	s.skip(width)
	if s.within(0, 0); s.bad || len(s.rest) == 0 {
		return errors.New("malformed header")
	}
	for len(s.rest) > 0 {
		flags := s.within(0, flagDeleted|flagSharedNames)
		s.integer()
		s.integer()
		strings, length := width, width+3
		if flags&flagSharedNames == 0 {
			strings = 2 * s.within(1, most/2)
			length = strings + 4
		}
		s.skip(strings)
		if s.within(length, length); s.bad {
			return errors.New("malformed entry")
		}
		if flags&flagDeleted == 0 {
			live--
		} else {
			deleted--
		}
	}
	if live != 0 || deleted != 0 {
		return errors.New("wrong counts")
	}
	return nil
}

func (g *group) check() error {
	pending, members := 0, 0
	for name, c := range g.consumers.all() {
		if name != c.name {
			return fmt.Errorf("invariant 4: consumer %q is kept as %q", c.name, name)
		}
		for id, d := range c.pending.all() {
			if d.owner.name != name || d.owner.epoch == g.epoch && d.owner != c || g.pending.get(id) != d {
				return fmt.Errorf("invariant 5: %v is not pending for %q", id, c.name)
			}
		}
		pending += c.pending.len()
		members += c.size()
	}
	if pending != g.pending.len() {
		return fmt.Errorf("invariant 5: consumers hold %d of %d pending entries", pending, g.pending.len())
	}
	if members != g.members {
		return fmt.Errorf("invariant 6: consumers of %d bytes are recorded as %d", members, g.members)
	}
	return nil
}
