package streams

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/internal/versiontest"
	"github.com/inred-go/inred/stream"
)

var (
	groups = []string{"", "g", "g\x00"}
	names  = []string{"", "a", "a\x00", "b"}
)

// pick returns an ID that the stream has, or had, or may come to have.
func pick(r *rand.Rand, s *Stream) stream.ID {
	first, last := s.Info().FirstID.Ms, s.LastID().Ms
	first -= min(first, 2)
	return stream.ID{Ms: first + r.Uint64N(max(last, first)-first+2), Seq: r.Uint64N(3)}
}

func changeEntries(r *rand.Rand, s *stream.Stream, id stream.ID, n int) string {
	switch r.IntN(12) {
	case 0:
		return fmt.Sprint(s.Trim(stream.Trim{MaxLen: max(s.Len()-n, 0), Approx: n%3 == 0}))
	case 1:
		return fmt.Sprint(s.Trim(stream.Trim{MinID: id, All: n == 5}))
	case 2, 3:
		deleted := 0
		for _, e := range s.Range(id, stream.MaxID(), n+1) {
			deleted += s.Delete(e.ID)
		}
		return fmt.Sprint(deleted)
	case 4: // go back, so that IDs are used again
		_, _ = s.Trim(stream.Trim{All: n%2 == 0})
		return fmt.Sprint(s.SetID(id, stream.SetIDOptions{}))
	case 5:
		return fmt.Sprint(s.Restore(s.Snapshot()))
	}
	for range n {
		now := time.UnixMilli(int64(s.LastID().Ms) + r.Int64N(2))
		_, _ = s.Add(now, "ab"[r.IntN(2):], strings.Repeat("v", r.IntN(200)))
	}
	return s.LastID().String()
}

func changeGroups(r *rand.Rand, s *Stream, id stream.ID, n int) string {
	group, name, now := groups[r.IntN(len(groups))], names[r.IntN(len(names))], time.UnixMilli(r.Int64N(1000))
	ids := []stream.ID{id}
	pending, _ := s.Pending(now, group, stream.PendingOptions{Start: id, Count: n + 1})
	for _, p := range pending {
		ids = append(ids, p.ID)
	}
	switch r.IntN(16) {
	case 0:
		return fmt.Sprint(n%4 == 0 && s.DeleteGroup(group))
	case 1, 2:
		return fmt.Sprint(s.CreateGroup(group, stream.Position{}))
	case 3:
		return fmt.Sprint(s.SetGroupID(group, stream.Position{After: id}))
	case 4:
		return fmt.Sprint(s.CreateConsumer(now, group, name))
	case 5:
		return fmt.Sprint(s.DeleteConsumer(group, name))
	case 6, 7:
		return fmt.Sprint(s.Ack(group, ids...))
	case 8, 9:
		return fmt.Sprint(s.Claim(now, group, name, stream.ClaimOptions{Force: n%2 == 0, LastID: id}, append(ids, id)...))
	case 10:
		return fmt.Sprint(s.AutoClaim(now, group, name, stream.AutoClaimOptions{Start: id, Count: n, MinIdle: time.Duration(n) * time.Millisecond}))
	case 11, 12:
		return fmt.Sprint(s.ReadGroup(now, group, name, stream.ReadGroupOptions{Count: n, History: true}))
	}
	return fmt.Sprint(s.ReadGroup(now, group, name, stream.ReadGroupOptions{Count: n, NoAck: n == 3}))
}

func changeProducers(r *rand.Rand, s *Stream, n int) ProducerInfo {
	p := s.editProducers()
	switch r.IntN(12) {
	case 0:
		s.producers = history{Window{1, 1 + n}, p.added, p.duplicates, nil}.index()
	case 1:
		p.expire(1000*int64(p.Seconds) + p.added - int64(n))
	case 2:
		p.duplicates++
	default:
		for range n {
			p.remember(names[r.IntN(len(names))], strconv.Itoa(r.IntN(300)), stream.ID{Ms: uint64(p.added + 1)})
		}
	}
	return s.ProducerInfo(0)
}

func remembered(s *Stream) (all []receipt) {
	for _, r := range s.history().receipts {
		if !r.forgotten {
			all = append(all, *r)
		}
	}
	return all
}

func TestVersionsAgreeWithCopies(t *testing.T) {
	scale := 8
	if invariants.Enabled {
		scale = 2 // each write checks the whole stream
	}
	for seed, entries := range []int{1, 2, 5, 100, 0} {
		lim := &value.Limits{StreamNodeEntries: entries}
		versiontest.Model[*Stream]{
			Value: new(Stream),
			Change: func(r *rand.Rand, s *Stream) any {
				id, n := pick(r, s), r.IntN(2<<r.IntN(scale))
				_, _ = s.Trim(stream.Trim{MaxLen: 4 << scale})
				if r.IntN(4) == 0 {
					return changeProducers(r, s, n)
				}
				if r.IntN(2) == 0 {
					return changeEntries(r, s.Under(lim), id, n)
				}
				return changeGroups(r, s, id, n)
			},
			Contents: func(s *Stream) any {
				e, bare := rdb.NewEncoder(0), s.Clone().(*Stream)
				bare.producers = nil // whose bytes depend on when the forgotten were dropped
				_ = bare.Encode(e)
				return []any{e.Dump(), s.ProducerInfo(0), remembered(s)}
			},
			Read: read,
		}.Run(t, uint64(seed), versiontest.Steps(1500))
	}
}

func read(s *Stream) {
	now := time.UnixMilli(1000)
	s.FullInfo(now, 10)
	s.Read(s.Info().FirstID, 10)
	for _, g := range s.Groups() {
		s.Group(g.Name)
		s.DeliveryGrowth(g.Name, "a", 0)
		s.PendingEntry(now, g.Name, g.LastDeliveredID)
		_, _ = s.Consumers(now, g.Name)
		_, _ = s.PendingSummary(g.Name)
		_, _ = s.Pending(now, g.Name, stream.PendingOptions{Consumer: "a"})
	}
}

// backlog returns n entries, of which the older half are pending.
func backlog(n int) *Stream {
	s := new(Stream)
	_ = s.CreateGroup("g", stream.Position{})
	for i := range n {
		_, _ = s.Add(time.UnixMilli(int64(i)), "field", "sixteen bytes...")
		if i%100 == 99 {
			_, _ = s.ReadGroup(time.Time{}, "g", strconv.Itoa(i%3), stream.ReadGroupOptions{Count: 50})
		}
	}
	return s
}

// work adds an entry and trims one, delivers one and acknowledges it.
func work(s *Stream) {
	_, _, _ = s.AddWith(time.Time{}, stream.AddOptions{Trim: stream.Trim{MaxLen: s.Len()}}, "field", "sixteen bytes...")
	d, _ := s.ReadGroup(time.Time{}, "g", "0", stream.ReadGroupOptions{Count: 1})
	s.Ack("g", d.Entries[0].ID)
}

func TestVersionKeepsWhatChanged(t *testing.T) {
	if invariants.Enabled {
		t.Skip("each write checks the whole stream")
	}
	s := backlog(20_000)
	size, v := s.Size(), s.Version()
	work(s)
	assert.InDelta(t, 6000, v.Size(), 4000)
	_, _ = s.Trim(stream.Trim{All: true})
	s.DeleteGroup("g")
	assert.InEpsilon(t, size, v.Size(), 0.1)
}

func BenchmarkVersion(b *testing.B) {
	for _, n := range []int{1000, 10_000_000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			s := backlog(n)
			versiontest.Benchmark(b, s, func(int) { work(s) })
		})
	}
}
