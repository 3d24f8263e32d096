package stream

import "errors"

// ErrTrimMode means that a Trim has none of the RefModes.
var ErrTrimMode = errors.New("stream: unknown mode of trimming")

// RefMode says what removing an entry means for the groups that still refer to it.
type RefMode uint8

// The modes, under Redis's names.
const (
	KeepRef RefMode = iota // it stays pending for them
	DelRef                 // it stops being pending
	Acked                  // it is not removed until every group has read and acknowledged it
)

// String returns the mode's name in a command, such as "DELREF".
func (m RefMode) String() string {
	if m > Acked {
		return "unknown"
	}
	return [...]string{"KEEPREF", "DELREF", "ACKED"}[m]
}

// Removal is what became of an entry that was to be removed. Its values are Redis's.
type Removal int8

// The outcomes.
const (
	Missing    Removal = -1 // it was not in the stream; for AckDelete, not pending
	Removed    Removal = 1
	Referenced Removal = 2 // it was kept, under Acked
)

// unread reports whether some group has yet to be given id.
func (s *Stream) unread(id ID) bool {
	for _, g := range s.groups.all() {
		if g.last.less(id) {
			return true
		}
	}
	return false
}

// holders returns the groups in which id is pending.
func (s *Stream) holders(id ID) (names []string) {
	for _, g := range s.groups.all() {
		if g.pending.get(id) != nil {
			names = append(names, g.name)
		}
	}
	return names
}

// free deals with the references to id, and reports whether it may be removed.
func (s *Stream) free(mode RefMode, id ID) bool {
	switch mode {
	case Acked:
		return !s.unread(id) && s.holders(id) == nil
	case DelRef:
		for _, name := range s.holders(id) {
			s.Ack(name, id)
		}
	}
	return true
}

// DeleteWith removes entries, as XDELEX does.
func (s *Stream) DeleteWith(mode RefMode, ids ...ID) []Removal {
	results := make([]Removal, len(ids))
	for i, id := range ids {
		switch {
		case !s.free(mode, id):
			results[i] = Referenced
		case s.Delete(id) > 0:
			results[i] = Removed
		default:
			results[i] = Missing
		}
	}
	return results
}

// AckDelete acknowledges entries and removes those that were pending, as XACKDEL does.
func (s *Stream) AckDelete(group string, mode RefMode, ids ...ID) []Removal {
	results := make([]Removal, len(ids))
	for i, id := range ids {
		switch {
		case s.Ack(group, id) == 0:
			results[i] = Missing
		case s.free(mode, id):
			s.Delete(id)
			results[i] = Removed
		default:
			results[i] = Referenced
		}
	}
	return results
}

// trimEach is trim for the modes that must look at each entry.
func (s *Stream) trimEach(t Trim) int {
	budget, before, maxDeleted := s.trimBudget(t), s.length, s.maxDeleted
	var master ID // of the block in hand
	var begun, last bool
	for from, more := s.first, true; more && before-s.length < budget; {
		var r row
		c := s.seek(from)
		if !c.next(&r) || (t.byLength() && s.length <= t.MaxLen) || (!t.byLength() && !r.id.less(t.MinID)) {
			break
		}
		if !begun || c.block().master != master {
			if last {
				break
			}
			// As in Redis, a block that could make the stream short enough is the last to be tried.
			master, begun, last = c.block().master, true, t.byLength() && s.length-c.live < t.MaxLen
		}
		if t.Mode == Acked && s.unread(r.id) { // and so is all that follows
			break
		}
		if s.free(t.Mode, r.id) {
			s.Delete(r.id)
		}
		from, more = r.id.Next()
	}
	s.maxDeleted = maxDeleted // trimming does not count
	return before - s.length
}
