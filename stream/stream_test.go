package stream

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/ziplist"
)

var long = flag.Bool("long", false, "run the long versions of random tests")

var sample = []string{"sensorid", "sixteen bytes...", "readings", "sixteen bytes..."}

// filled returns n entries, a hundred to the millisecond, and the group "g".
func filled(n int) *Stream {
	s := new(Stream)
	for i := range n {
		_, _ = s.Add(epoch.Add(time.Duration(i/100)*time.Millisecond), sample...)
	}
	_ = s.CreateGroup("g", Position{})
	return s
}

func TestLayout(t *testing.T) {
	var s Stream
	_, _, err := s.AddWith(epoch, AddOptions{ID: ID{5, 0}}, "a", "x")
	require.NoError(t, err)
	_, _, err = s.AddWith(epoch, AddOptions{ID: ID{7, 1}}, "b", "y", "c", "z")
	require.NoError(t, err)
	want := listpack("2 0 1 a 0  2 0 0 x 4  0 2 1 2 b y c z 8")
	assert.Equal(t, []Block{{ID{5, 0}, want}}, s.Snapshot().Blocks)
}

func listpack(elements string) []byte {
	var l ziplist.List
	for e := range strings.FieldsSeq(elements) {
		l.AppendString(e)
	}
	return l.Bytes()
}

func TestAutomaticIDs(t *testing.T) {
	var s Stream
	for _, step := range []struct {
		ms   int64
		want ID
	}{{-5, ID{0, 1}}, {7, ID{7, 0}}, {7, ID{7, 1}}, {3, ID{7, 2}}, {8, ID{8, 0}}} {
		id, err := s.Add(time.UnixMilli(step.ms), "a", "b")
		require.NoError(t, err)
		assert.Equal(t, step.want, id)
	}
	require.NoError(t, s.SetID(ID{9, MaxID().Seq}, SetIDOptions{}))
	id, _ := s.Add(time.UnixMilli(9), "a", "b")
	assert.Equal(t, ID{10, 0}, id)
}

func TestErrorsChangeNothing(t *testing.T) {
	s := filled(3)
	before := s.Clone().Snapshot()
	add := func(o AddOptions, fields ...string) error {
		_, _, err := s.AddWith(epoch, o, fields...)
		return err
	}
	minusTwo := int64(-2)
	assert.ErrorIs(t, add(AddOptions{}), ErrFields)
	assert.ErrorIs(t, add(AddOptions{}, "a"), ErrFields)
	assert.ErrorIs(t, add(AddOptions{}, slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 1024)...), ErrTooLarge)
	assert.ErrorIs(t, add(AddOptions{Trim: Trim{MaxLen: -1}}, "a", "b"), ErrNegative)
	assert.ErrorIs(t, add(AddOptions{Trim: Trim{MaxLen: 1, All: true}}, "a", "b"), ErrTrimBound)
	assert.ErrorIs(t, add(AddOptions{Trim: Trim{MaxLen: 1, Limit: 1}}, "a", "b"), ErrTrimLimit)
	assert.ErrorIs(t, s.SetGroupID("g", Position{End: true, EntriesRead: &minusTwo}), ErrNegative)
	assert.ErrorIs(t, s.SetID(MaxID(), SetIDOptions{EntriesAdded: &minusTwo}), ErrNegative)
	_, err := s.AutoClaim(epoch, "g", "c", AutoClaimOptions{Count: -1})
	assert.ErrorIs(t, err, ErrNegative)
	n, err := s.Trim(Trim{})
	assert.NoError(t, err)
	assert.Zero(t, n)
	assert.Equal(t, before, s.Snapshot())
}

func TestDeliveriesTellTheirEffects(t *testing.T) {
	s := filled(3)
	ids := []ID{s.first, {s.first.Ms, 1}, s.last}
	d, err := s.ReadGroup(epoch, "g", "a", ReadGroupOptions{Count: 2})
	require.NoError(t, err)
	assert.True(t, d.ConsumerCreated && d.GroupMoved)

	later := epoch.Add(time.Minute)
	d, _ = s.ReadGroup(later, "g", "a", ReadGroupOptions{History: true, After: ids[0]})
	assert.Equal(t, Delivery{Entries: []Entry{{ids[1], sample}}}, d)
	p, _ := s.PendingEntry(later.Add(time.Second), "g", ids[1])
	assert.Equal(t, PendingEntry{ids[1], "a", later, time.Second, 2}, p)

	s.Delete(ids[0])
	d, _ = s.Claim(later, "g", "", ClaimOptions{Force: true, JustID: true, LastID: ids[2], Time: epoch}, ids[0], ids[2])
	assert.Equal(t, Delivery{Entries: []Entry{{ID: ids[2]}}, Deleted: ids[:1], ConsumerCreated: true, GroupMoved: true}, d)
	list, _ := s.Pending(later, "g", PendingOptions{Unnamed: true})
	assert.Equal(t, []PendingEntry{{ids[2], "", epoch, time.Minute, 1}}, list)
	list, _ = s.Pending(later, "g", PendingOptions{End: ids[1]})
	assert.Len(t, list, 1)

	consumers, _ := s.Consumers(later.Add(time.Second), "g")
	assert.Equal(t, ConsumerInfo{"a", 1, later, time.Second, epoch, 61 * time.Second}, consumers[1])
}

func TestDeliveriesStopAtTheGreatestCount(t *testing.T) {
	s, most := filled(1), int64(math.MaxInt64)
	_, _ = s.Claim(epoch, "g", "c", ClaimOptions{Force: true, RetryCount: &most}, s.first)
	_, _ = s.ReadGroup(epoch, "g", "c", ReadGroupOptions{History: true})
	_, _ = s.Claim(epoch, "g", "c", ClaimOptions{}, s.first)
	_, _ = s.AutoClaim(epoch, "g", "c", AutoClaimOptions{})
	p, _ := s.PendingEntry(epoch, "g", s.first)
	assert.Equal(t, most, p.Deliveries)
}

// runModel holds a stream to a slice of entries. Unlike the comparison with
// Redis it sets the last ID back, and fills blocks past 127 entries.
func runModel(t *testing.T, ops []byte) {
	s, model := &Stream{}, []Entry{}
	require.NoError(t, s.CreateGroup("g", Position{}))
	for i := 0; i+1 < len(ops); i += 2 {
		arg := int(ops[i+1])
		id := ID{s.last.Ms - min(s.last.Ms, uint64(arg%5)), uint64(arg / 5 % 3)}
		after := func(id ID) int {
			return len(model) - len(slices.DeleteFunc(slices.Clone(model), func(e Entry) bool { return !id.less(e.ID) }))
		}
		switch ops[i] % 10 {
		default:
			for j := range 1 + arg/240*140 {
				fields := []string{"ab"[arg%3/2:], strconv.Itoa(arg << (j % 50))}
				added, err := s.Add(time.UnixMilli(int64(s.last.Ms)+int64(arg%2)), fields...)
				require.NoError(t, err)
				model = append(model, Entry{added, fields})
			}
		case 0:
			s.Limits = Limits{arg%6 - 1, -1}
		case 1, 2:
			s.Delete(id)
			model = slices.DeleteFunc(model, func(e Entry) bool { return e.ID == id })
		case 3:
			_, _ = s.Trim(Trim{MaxLen: arg})
			if arg > 0 {
				model = model[max(0, len(model)-arg):]
			}
		case 4:
			_, _ = s.Trim(Trim{MinID: id})
			model = slices.DeleteFunc(model, func(e Entry) bool { return e.ID.less(id) })
		case 5:
			_ = s.SetID(s.last, SetIDOptions{MaxDeletedID: ID{0, 1}})
			_ = s.SetID(id, SetIDOptions{})
		case 6:
			want := model[after(s.groups.get("g").last):]
			d, _ := s.ReadGroup(epoch, "g", "c", ReadGroupOptions{Count: 3, NoAck: true})
			require.Equal(t, entryWords(want[:min(3, len(want))]...), entryWords(d.Entries...))
		}
		require.NoError(t, s.check())
		require.Equal(t, len(model), s.Len())
		require.True(t, slices.EqualFunc(model[after(id):], s.Read(id, 0), sameEntry))
	}
	require.True(t, slices.EqualFunc(model, slices.Collect(s.All()), sameEntry))
	slices.Reverse(model)
	require.True(t, slices.EqualFunc(model, slices.Collect(s.Backward()), sameEntry))
}

func sameEntry(a, b Entry) bool { return a.ID == b.ID && slices.Equal(a.Fields, b.Fields) }

func FuzzStream(f *testing.F) {
	for seed := range byte(20) {
		ops := make([]byte, 400)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(ops)
		f.Add(ops)
	}
	f.Fuzz(func(t *testing.T, ops []byte) { runModel(t, ops[:min(len(ops), 400)]) })
}

func FuzzParseID(f *testing.F) {
	f.Add("5-18446744073709551615")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseAddID(text)
		if id, err := ParseEnd(text); err == nil {
			var again ID
			quoted, _ := json.Marshal(id)
			require.NoError(t, json.Unmarshal(quoted, &again))
			require.Equal(t, id, again)
		}
	})
}

func TestRestoreRefuses(t *testing.T) {
	elements := func(text string) func(*Snapshot) {
		return func(s *Snapshot) { s.Blocks[0].Listpack = listpack(text) }
	}
	for name, damage := range map[string]func(*Snapshot){
		"no listpack":       func(s *Snapshot) { s.Blocks[0].Listpack = nil },
		"no entries":        elements("0 0 1 a 0"),
		"wrong counts":      elements("1 1 1 a 0  2 0 0 x 4  2 0 1 x 4"),
		"too many names":    elements("2 0 99 a 0  2 0 0 x 4  2 0 1 x 4"),
		"wrong length":      elements("2 0 1 a 0  2 0 0 x 4  2 0 1 x 5"),
		"cut entry":         elements("2 0 1 a 0  2 0 0 x 4  2 0 1"),
		"unknown flag":      elements("2 0 1 a 0  2 0 0 x 4  6 0 1 x 4"),
		"text for an ID":    elements("2 0 1 a 0  2 0 0 x 4  2 0 z x 4"),
		"repeated ID":       elements("2 0 1 a 0  2 0 0 x 4  2 0 0 x 4"),
		"before the master": elements("2 0 1 a 0  2 -1 0 x 4  2 0 1 x 4"),
		"after the last ID": elements("2 0 1 a 0  2 0 0 x 4  2 0 2 x 4"),
		"repeated block":    func(s *Snapshot) { s.Blocks = append(s.Blocks, s.Blocks[0]) },
		"wrong total":       func(s *Snapshot) { s.Counters.Length-- },
		"too few added":     func(s *Snapshot) { s.Counters.EntriesAdded-- },
		"repeated group":    func(s *Snapshot) { s.Groups = append(s.Groups, s.Groups[0]) },
		"repeated consumer": func(s *Snapshot) { s.Groups[0].Members = slices.Repeat(s.Groups[0].Members, 2) },
		"missing consumer":  func(s *Snapshot) { s.Groups[0].Members = nil },
		"pending twice":     func(s *Snapshot) { s.Groups[0].PendingEntries[1].ID = s.Counters.FirstID },
	} {
		s := filled(2)
		_, _ = s.ReadGroup(epoch, "g", "c", ReadGroupOptions{})
		before, snap := s.Clone().Snapshot(), s.Snapshot()
		damage(&snap)
		assert.ErrorIs(t, s.Restore(snap), ErrCorrupt, name)
		assert.Equal(t, before, s.Snapshot(), name)
	}
}

func TestCloneAndResultsAreIndependent(t *testing.T) {
	s := filled(200)
	d, _ := s.ReadGroup(epoch, "g", "c", ReadGroupOptions{})
	clone, want := s.Clone(), s.FullInfo(epoch, 0)
	_, _ = s.ReadGroup(epoch.Add(time.Hour), "g", "c", ReadGroupOptions{History: true})
	s.Ack("g", s.first)
	_, _ = s.Trim(Trim{MaxLen: 1})
	assert.Equal(t, want, clone.FullInfo(epoch, 0))
	assert.Equal(t, want.Entries, d.Entries)
}

func TestReadersDoNotWrite(t *testing.T) {
	s := filled(300)
	_, _ = s.ReadGroup(epoch, "g", "c", ReadGroupOptions{})
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			assert.Len(t, slices.Collect(s.Backward()), 300)
			assert.Equal(t, s.FullInfo(epoch, 0), s.Clone().FullInfo(epoch, 0))
			assert.Equal(t, s.Info().Counters, s.Snapshot().Counters)
		})
	}
	wg.Wait()
}

func TestRangeAllocatesByCall(t *testing.T) {
	s := filled(1000)
	assert.LessOrEqual(t, testing.AllocsPerRun(10, func() { s.Range(ID{s.first.Ms, 50}, MaxID(), 100) }), 5.0)
	assert.Zero(t, testing.AllocsPerRun(10, func() { s.Read(s.last, 1) }))
}

func TestSize(t *testing.T) {
	if invariants.Enabled {
		t.Skip("checks make large streams slow")
	}
	deliver := func(entries, consumers int) *Stream {
		s := filled(entries)
		for i := range entries {
			_, _ = s.ReadGroup(epoch, "g", "consumer "+strconv.Itoa(1e6+i%consumers), ReadGroupOptions{Count: 1})
		}
		return s
	}
	for _, c := range []struct {
		name      string
		copies    int
		tolerance float64
		build     func() *Stream
	}{
		{"large", 1, 0.01, func() *Stream { return filled(100_000) }},
		{"small", 5000, 0.05, func() *Stream { return filled(3) }},
		{"trimmed", 50, 0.05, func() *Stream {
			s := filled(3000)
			_, _ = s.Trim(Trim{MaxLen: 150})
			return s
		}},
		{"pending", 1, 0.1, func() *Stream { return deliver(20_000, 8) }},
		{"many consumers", 1, 0.1, func() *Stream { return deliver(10_000, 3000) }},
	} {
		streams := make([]*Stream, c.copies)
		before, size := int(heaptest.Live()), 0
		for i := range streams {
			streams[i] = c.build()
			size += alloc.Of[Stream]() + streams[i].Size()
		}
		assert.InEpsilon(t, int(heaptest.Live())-before, size, c.tolerance, c.name)
		runtime.KeepAlive(streams)
	}
	var s Stream
	for ms := range 200_000 {
		_, _ = s.Add(epoch.Add(time.Duration(ms)*time.Millisecond), sample...)
	}
	perEntry := float64(s.Size()) / float64(s.Len())
	t.Log("bytes per entry:", perEntry)
	assert.LessOrEqual(t, perEntry, 45.0)
}

func TestDeliveryGrowthBoundsReadsAndClaims(t *testing.T) {
	if invariants.Enabled {
		t.Skip("each write checks the whole stream")
	}
	s, r := filled(5000), rand.New(rand.NewPCG(1, 1))
	assert.Zero(t, s.DeliveryGrowth("none", "c", 1))
	for i := range 300 {
		consumer, count := strconv.Itoa(r.IntN(40)), 1+r.IntN(40)
		if i == 250 {
			count = 0
		}
		before, bound := s.Size(), s.DeliveryGrowth("g", consumer, count)
		switch i % 3 {
		case 1:
			_, _ = s.ReadGroup(epoch, "g", consumer, ReadGroupOptions{Count: count})
		case 0:
			_, _ = s.AutoClaim(epoch, "g", consumer, AutoClaimOptions{Count: count})
		default:
			var ids []ID
			for range count {
				ids = append(ids, ID{s.first.Ms + r.Uint64N(50), r.Uint64N(100)})
			}
			_, _ = s.Claim(epoch, "g", consumer, ClaimOptions{Force: true}, ids...)
		}
		require.LessOrEqual(t, s.Size()-before, bound, "step %d", i)
	}

	s = filled(5000)
	_, _ = s.ReadGroup(epoch, "g", "c", ReadGroupOptions{Count: 2950})
	before, bound := s.Size(), s.DeliveryGrowth("g", "c", 0)
	_, _ = s.ReadGroup(epoch, "g", "c", ReadGroupOptions{})
	assert.InEpsilon(t, s.Size()-before, bound, 0.05)
}
