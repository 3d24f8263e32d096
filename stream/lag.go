package stream

// An entry's ordinal is its place among all entries ever added, from 1. The
// stream does not record ordinals, but can tell a few from its counters.

// ordinal returns the number of entries ever added up to id, or Unknown.
func (s *Stream) ordinal(id ID) int64 {
	switch {
	case s.added == 0, s.length == 0 && !s.last.less(id):
		return s.added
	case !id.IsZero() && id.less(s.maxDeleted):
		return Unknown
	case id == s.last:
		return s.added
	case s.last.less(id), s.first.less(id), s.hasHoleFrom(s.first):
		return Unknown
	case id == s.first:
		return s.added - int64(s.length) + 1
	}
	return s.added - int64(s.length)
}

// hasHoleFrom reports whether an entry at or after id was deleted.
func (s *Stream) hasHoleFrom(id ID) bool {
	return s.length > 0 && !s.maxDeleted.IsZero() && !s.maxDeleted.less(id)
}

// advance moves a group to the entry that follows its last.
func (s *Stream) advance(g *group, id ID) {
	if g.entriesRead != Unknown && !g.last.less(s.first) && !s.hasHoleFrom(g.last) {
		g.entriesRead++
	} else {
		g.entriesRead = s.ordinal(id)
	}
	g.last = id
}

// lag returns the number of entries that await a group, or Unknown.
func (s *Stream) lag(g *group) int64 {
	if s.length == 0 || g.last.less(s.first) && s.maxDeleted.less(s.first) {
		return int64(s.length)
	}
	read := g.entriesRead
	if read == Unknown || s.hasHoleFrom(g.last) {
		read = s.ordinal(g.last)
	}
	if read == Unknown {
		return Unknown
	}
	return s.added - read
}
