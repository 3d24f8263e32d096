package stream

import "time"

// Counters are what a stream knows of itself without reading an entry.
type Counters struct {
	Length int
	// Blocks is the number of blocks, Redis's radix-tree-keys.
	Blocks int
	// FirstID is that of the first entry, or zero if there is none.
	FirstID ID
	// LastID is the last one given out, even if that entry is gone.
	LastID ID
	// MaxDeletedID is the greatest that Delete removed. Trimming does not count.
	MaxDeletedID ID
	EntriesAdded int64
}

// Info is the answer of XINFO STREAM.
type Info struct {
	Counters
	Groups int
	// First and Last are zero in an empty stream.
	First, Last Entry
}

// FullInfo is the answer of XINFO STREAM FULL.
type FullInfo struct {
	Counters
	Entries []Entry
	Groups  []GroupDetail
}

// GroupInfo is one row of XINFO GROUPS.
type GroupInfo struct {
	Name               string
	Consumers, Pending int
	LastDeliveredID    ID
	// EntriesRead and Lag count the entries behind and ahead of the group.
	// Either can be Unknown. A wrong count given to SetID can make Lag negative.
	EntriesRead, Lag int64
}

// ConsumerInfo is one row of XINFO CONSUMERS.
type ConsumerInfo struct {
	Name    string
	Pending int
	// SeenAt is when it last tried to read or claim, and Idle the time since.
	SeenAt time.Time
	Idle   time.Duration
	// ActiveAt is when it last took on an entry, and Inactive the time since.
	// If it never did, they are zero and -1 ms.
	ActiveAt time.Time
	Inactive time.Duration
}

// GroupDetail is a group with its pending entries and consumers.
type GroupDetail struct {
	GroupInfo
	PendingEntries []PendingEntry
	Members        []ConsumerDetail
	// Nacked counts the pending entries that Nack has released.
	Nacked int
}

// ConsumerDetail is a consumer with its pending entries.
type ConsumerDetail struct {
	ConsumerInfo
	PendingEntries []PendingEntry
}

func (s *Stream) counters() Counters {
	return Counters{s.length, len(s.blocks.all()), s.first, s.last, s.maxDeleted, s.added}
}

// Info describes the stream.
func (s *Stream) Info() Info {
	info := Info{Counters: s.counters(), Groups: s.groups.len()}
	if s.length > 0 {
		info.First = s.Range(ID{}, MaxID(), 1)[0]
		info.Last = s.RevRange(MaxID(), ID{}, 1)[0]
	}
	return info
}

// FullInfo describes the stream, its groups and their consumers. Each list of
// entries or pending entries is cut at count, unless that is zero or less.
func (s *Stream) FullInfo(now time.Time, count int) FullInfo {
	return FullInfo{s.counters(), s.Range(ID{}, MaxID(), count), hideNobody(s.details(now.UnixMilli(), count))}
}

func (s *Stream) details(now int64, count int) []GroupDetail {
	var details []GroupDetail
	first := PendingOptions{Count: count}
	for _, g := range s.groups.all() {
		d := GroupDetail{GroupInfo: s.describe(g), PendingEntries: listPending(&g.pending, now, first)}
		for _, c := range g.consumers.all() {
			d.Members = append(d.Members, ConsumerDetail{c.describe(now), listPending(&c.pending, now, first)})
		}
		details = append(details, d)
	}
	return details
}

// Groups describes the groups, in order of name.
func (s *Stream) Groups() []GroupInfo {
	infos := make([]GroupInfo, 0, s.groups.len())
	for _, g := range s.groups.all() {
		infos = append(infos, s.show(g))
	}
	return infos
}

// Group describes one group, or returns false if it does not exist.
func (s *Stream) Group(name string) (GroupInfo, bool) {
	if g := s.groups.get(name); g != nil {
		return s.show(g), true
	}
	return GroupInfo{}, false
}

// Consumers describes a group's consumers, in order of name.
func (s *Stream) Consumers(now time.Time, group string) ([]ConsumerInfo, error) {
	g := s.groups.get(group)
	if g == nil {
		return nil, ErrNoGroup
	}
	infos := make([]ConsumerInfo, 0, g.consumers.len())
	for _, c := range g.consumers.all() {
		if c.name != Nobody {
			infos = append(infos, c.describe(now.UnixMilli()))
		}
	}
	return infos, nil
}

func (s *Stream) describe(g *group) GroupInfo {
	return GroupInfo{g.name, g.consumers.len(), g.pending.len(), g.last, g.entriesRead, s.lag(g)}
}

func (c *consumer) describe(now int64) ConsumerInfo {
	info := ConsumerInfo{
		Name: c.name, Pending: c.pending.len(),
		SeenAt: time.UnixMilli(c.seen), Idle: since(c.seen, now), Inactive: -time.Millisecond,
	}
	if c.active != never {
		info.ActiveAt, info.Inactive = time.UnixMilli(c.active), since(c.active, now)
	}
	return info
}
