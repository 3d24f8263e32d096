package stream

import (
	"cmp"
	"fmt"
	"time"

	"github.com/inred-go/inred/internal/base/jsonform"
)

type jsonStream struct {
	Entries      []jsonEntry `json:"entries"`
	LastID       ID          `json:"lastID"`
	MaxDeletedID ID          `json:"maxDeletedID"`
	EntriesAdded int64       `json:"entriesAdded"`
	Groups       []jsonGroup `json:"groups,omitempty"`
	// Limits is only read. It is all that encoding/json writes of a stream without a JSON form.
	Limits *Limits `json:",omitempty"`
}

type jsonEntry struct {
	ID     ID       `json:"id"`
	Fields []string `json:"fields"`
}

type jsonGroup struct {
	Name            string         `json:"name"`
	LastDeliveredID ID             `json:"lastDeliveredID"`
	EntriesRead     int64          `json:"entriesRead"`
	Consumers       []jsonConsumer `json:"consumers,omitempty"`
}

type jsonConsumer struct {
	Name     string        `json:"name"`
	SeenAt   int64         `json:"seenAt"`
	ActiveAt int64         `json:"activeAt"`
	Pending  []jsonPending `json:"pending,omitempty"`
}

type jsonPending struct {
	ID          ID    `json:"id"`
	DeliveredAt int64 `json:"deliveredAt"`
	Deliveries  int64 `json:"deliveries"`
}

// MarshalJSON returns an object with the entries, the counters, and each group with
// its consumers and what is pending for them. It leaves out the Limits. Times are
// Unix milliseconds, and a string that is not UTF-8 is {"base64":"..."}.
func (c contents) MarshalJSON() ([]byte, error) {
	form := jsonStream{Entries: make([]jsonEntry, 0, c.length), LastID: c.last, MaxDeletedID: c.maxDeleted, EntriesAdded: c.added}
	for e := range (&Stream{contents: c}).All() {
		form.Entries = append(form.Entries, jsonEntry(e))
	}
	for _, g := range c.groups.all() {
		group := jsonGroup{Name: g.name, LastDeliveredID: g.last, EntriesRead: g.entriesRead}
		for _, member := range g.consumers.all() {
			consumer := jsonConsumer{Name: member.name, SeenAt: member.seen, ActiveAt: member.active}
			for id, d := range member.pending.all() {
				consumer.Pending = append(consumer.Pending, jsonPending{id, d.time, d.count})
			}
			group.Consumers = append(group.Consumers, consumer)
		}
		form.Groups = append(form.Groups, group)
	}
	return jsonform.Marshal(&form)
}

// UnmarshalJSON replaces the stream's contents with those that MarshalJSON wrote.
// After [ErrCorrupt], the stream is unchanged.
func (s *Stream) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, func(form jsonStream) error {
		log := Stream{Limits: *cmp.Or(form.Limits, &s.Limits)}
		for _, e := range form.Entries {
			if e.ID.IsZero() {
				return ErrZeroID
			}
			if _, _, err := log.AddWith(time.Time{}, AddOptions{ID: e.ID}, e.Fields...); err != nil {
				return fmt.Errorf("entry %v: %w", e.ID, err)
			}
		}
		snap := log.Snapshot()
		snap.Counters.LastID, snap.Counters.MaxDeletedID, snap.Counters.EntriesAdded = form.LastID, form.MaxDeletedID, form.EntriesAdded
		for _, g := range form.Groups {
			snap.Groups = append(snap.Groups, g.detail())
		}
		err := s.Restore(snap)
		if err == nil {
			s.Limits = log.Limits
		}
		return err
	})
}

func (g jsonGroup) detail() GroupDetail {
	d := GroupDetail{Name: g.Name, LastDeliveredID: g.LastDeliveredID, EntriesRead: g.EntriesRead}
	for _, c := range g.Consumers {
		d.Members = append(d.Members, ConsumerDetail{Name: c.Name, SeenAt: time.UnixMilli(c.SeenAt), ActiveAt: time.UnixMilli(c.ActiveAt)})
		for _, p := range c.Pending {
			d.PendingEntries = append(d.PendingEntries, PendingEntry{ID: p.ID, Consumer: c.Name, DeliveredAt: time.UnixMilli(p.DeliveredAt), Deliveries: p.Deliveries})
		}
	}
	return d
}
