package stream

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/benchtest"
)

func BenchmarkOps(b *testing.B) { ops().Run(b) }

func TestOps(t *testing.T) { require.NoError(t, ops().Check()) }

type step = benchtest.Step

// A fixture is a Stream of n entries and the same in plain Go: a sorted slice
// of entries, which like the stream copies what goes in, and a map of those
// pending. Reads of the slice copy each Fields, but share its strings.
type fixture struct {
	s       Stream
	log     []Entry
	pending map[ID]*PendingEntry
	ordered []PendingEntry // for reads in order, which a map cannot give
	texts   []string
	n       int
}

// idOf puts three entries in each millisecond.
func idOf(i int) ID { return ID{uint64(epoch.UnixMilli()) + uint64(i/3), uint64(i % 3)} }

func timeOf(i int) time.Time { return time.UnixMilli(int64(idOf(i).Ms)) }

func (f *fixture) pick(i int) ID { return idOf(benchtest.Pick(i, f.n-page)) }

func (f *fixture) fields(i int) [4]string {
	return [...]string{"sensor", f.texts[i%len(f.texts)], "reading", f.texts[(i+1)%len(f.texts)]}
}

func (f *fixture) add(i int, o AddOptions) int {
	fields := f.fields(i)
	_, _, _ = f.s.AddWith(timeOf(i), o, fields[:]...)
	return f.s.Len()
}

func (f *fixture) append(i int) int {
	fields := f.fields(i)
	fields[1], fields[3] = strings.Clone(fields[1]), strings.Clone(fields[3])
	f.log = append(f.log, Entry{idOf(i), slices.Clone(fields[:])})
	return len(f.log)
}

func (f *fixture) cut(k int) {
	clear(f.log[:k])
	f.log = f.log[k:]
}

func (f *fixture) find(id ID) int {
	return sort.Search(len(f.log), func(i int) bool { return !f.log[i].ID.less(id) })
}

var kept []Entry

func copies(entries []Entry) int {
	kept = slices.Clone(entries)
	for i := range kept {
		kept[i].Fields = slices.Clone(kept[i].Fields)
	}
	return digest(kept)
}

func digest(entries []Entry) (sum int) {
	for _, e := range entries {
		sum += len(e.Fields[1])
	}
	return sum
}

// deliver makes all entries pending for the consumer "a" of the group "g".
func (f *fixture) deliver() {
	_, _ = f.s.ReadGroup(epoch, "g", "a", ReadGroupOptions{})
	for _, e := range f.log {
		p := PendingEntry{ID: e.ID, Consumer: "a", DeliveredAt: epoch, Deliveries: 1}
		f.pending[e.ID], f.ordered = &p, append(f.ordered, p)
	}
}

func (f *fixture) claim(consumer string, at, count int) int {
	for _, e := range f.log[at : at+count] {
		p := f.pending[e.ID]
		p.Consumer, p.DeliveredAt = consumer, epoch
		p.Deliveries++
	}
	return copies(f.log[at : at+count])
}

const page = 50

func ops() benchtest.Table {
	t := benchtest.Table{
		Package: "stream",
		Forms:   formRows,
		Types:   []any{new(Stream), new(ID), new(Entry)},
		Exempt:  []string{"Len", "Size", "LastID", "DeliveryGrowth", "ID.IsZero", "ID.Next", "ID.Prev"},
		Sizes:   []int{200, 100_000},
	}
	const one, all = "short", "short long integer"
	add := func(op, shapes string, setup func(f *fixture) (inred, plain step)) {
		for shape := range strings.FieldsSeq(shapes) {
			kind, _, _ := strings.Cut(shape, "-")
			t.Rows = append(t.Rows, benchtest.Row{Op: op, Shape: shape, Setup: func(n int) (step, step) {
				f := &fixture{texts: benchtest.Texts(kind, 512), n: n, pending: map[ID]*PendingEntry{}}
				for i := range n {
					f.add(i, AddOptions{})
					f.append(i)
				}
				_ = f.s.CreateGroup("g", Position{})
				return setup(f)
			}})
		}
	}

	add("Add", all, func(f *fixture) (step, step) {
		return func(int) int {
				f.s = Stream{}
				for i := range f.n {
					fields := f.fields(i)
					_, _ = f.s.Add(timeOf(i), fields[:]...)
				}
				return f.s.Len()
			}, func(int) int {
				f.log = nil
				for i := range f.n {
					f.append(i)
				}
				return len(f.log)
			}
	})
	add("AddWith", "short-capped", func(f *fixture) (step, step) {
		return func(i int) int { return f.add(f.n+i, AddOptions{Trim: Trim{MaxLen: f.n}}) },
			func(i int) int { f.cut(1); return f.append(f.n + i) }
	})
	add("Add+Trim", one, func(f *fixture) (step, step) {
		return func(i int) int { _, _ = f.s.Trim(Trim{MinID: idOf(i + 1)}); return f.add(f.n+i, AddOptions{}) },
			func(i int) int { f.cut(f.find(idOf(i + 1))); return f.append(f.n + i) }
	})
	add("Add+Delete", one, func(f *fixture) (step, step) {
		return func(i int) int { f.s.Delete(idOf(f.n/2 + i)); return f.add(f.n+i, AddOptions{}) },
			func(i int) int {
				at := f.find(idOf(f.n/2 + i))
				f.log = slices.Delete(f.log, at, at+1)
				return f.append(f.n + i)
			}
	})
	add("SetID", one, func(f *fixture) (step, step) {
		return func(i int) int { return benchtest.Bit(f.s.SetID(idOf(f.n+i), SetIDOptions{}) == nil) },
			func(i int) int { return benchtest.Bit(!idOf(f.n + i).less(f.log[f.n-1].ID)) }
	})
	add("Range", "short-1 long-1", func(f *fixture) (step, step) {
		return func(i int) int { return digest(f.s.Range(f.pick(i), MaxID(), 1)) },
			func(i int) int { return copies(f.log[f.find(f.pick(i)):][:1]) }
	})
	add("Range", all, func(f *fixture) (step, step) {
		return func(i int) int { return digest(f.s.Range(f.pick(i), MaxID(), page)) },
			func(i int) int { return copies(f.log[f.find(f.pick(i)):][:page]) }
	})
	add("RevRange", one, func(f *fixture) (step, step) {
		return func(int) int { return digest(f.s.RevRange(MaxID(), ID{}, page)) },
			func(int) int { defer func() { slices.Reverse(kept) }(); return copies(f.log[f.n-page:]) }
	})
	add("Read", one, func(f *fixture) (step, step) {
		return func(int) int { return digest(f.s.Read(idOf(f.n-2), 0)) },
			func(int) int { return copies(f.log[f.find(idOf(f.n-2))+1:]) }
	})
	add("All", one, func(f *fixture) (step, step) {
		return func(int) (sum int) {
			for e := range f.s.All() {
				sum += len(e.Fields[1])
			}
			return sum
		}, func(int) int { return digest(f.log) }
	})
	add("Backward", one, func(f *fixture) (step, step) {
		return func(int) (sum int) {
			for e := range f.s.Backward() {
				sum += len(e.Fields[1])
			}
			return sum
		}, func(int) int { return digest(f.log) }
	})
	add("Info", one, func(f *fixture) (step, step) {
		return func(int) int { info := f.s.Info(); return len(info.First.Fields[1]) + len(info.Last.Fields[1]) },
			func(int) int { return copies([]Entry{f.log[0], f.log[f.n-1]}) }
	})

	for _, count := range []int{1, page} {
		add("ReadGroup+Ack+SetGroupID", "short-"+strconv.Itoa(count), func(f *fixture) (step, step) {
			ids := make([]ID, count)
			return func(i int) int {
					if i*count%f.n == 0 {
						_ = f.s.SetGroupID("g", Position{})
					}
					d, _ := f.s.ReadGroup(epoch, "g", "a", ReadGroupOptions{Count: count})
					for j, e := range d.Entries {
						ids[j] = e.ID
					}
					return f.s.Ack("g", ids...) + digest(d.Entries)
				}, func(i int) int {
					sum := copies(f.log[i*count%f.n:][:count])
					for _, e := range kept {
						f.pending[e.ID] = &PendingEntry{ID: e.ID, Consumer: "a", DeliveredAt: epoch, Deliveries: 1}
					}
					for _, e := range kept {
						delete(f.pending, e.ID)
					}
					return count + sum
				}
		})
	}
	consumers := [...]string{"a", "b", "c"}
	add("ReadGroup", "short-history", func(f *fixture) (step, step) {
		f.deliver()
		return func(i int) int {
			d, _ := f.s.ReadGroup(epoch, "g", "a", ReadGroupOptions{History: true, After: f.pick(i), Count: page})
			return digest(d.Entries)
		}, func(i int) int { return f.claim("a", f.find(f.pick(i))+1, page) }
	})
	add("Claim", one, func(f *fixture) (step, step) {
		f.deliver()
		return func(i int) int {
			d, _ := f.s.Claim(epoch, "g", consumers[i%3], ClaimOptions{}, f.pick(i))
			return digest(d.Entries)
		}, func(i int) int { return f.claim(consumers[i%3], f.find(f.pick(i)), 1) }
	})
	add("DeleteWith", one, func(f *fixture) (step, step) {
		f.deliver()
		return func(i int) int { return int(f.s.DeleteWith(Acked, f.pick(i))[0]) },
			func(i int) int { return int(Removed) + benchtest.Bit(f.pending[f.pick(i)] != nil) }
	})
	add("Add+Nack+AckDelete", one, func(f *fixture) (step, step) {
		return func(i int) int {
				f.add(f.n+i, AddOptions{})
				id := f.s.LastID()
				n, _ := f.s.Nack("g", NackOptions{Force: true}, id)
				return n + int(f.s.AckDelete("g", KeepRef, id)[0])
			}, func(i int) int {
				id := idOf(f.n + i)
				f.log = append(f.log, Entry{ID: id, Fields: slices.Clone(f.log[0].Fields)})
				f.pending[id] = &PendingEntry{ID: id}
				n := len(f.pending)
				delete(f.pending, id)
				f.log = f.log[:f.n]
				return n + int(Removed)
			}
	})
	add("AutoClaim", one, func(f *fixture) (step, step) {
		f.deliver()
		return func(i int) int {
			d, _ := f.s.AutoClaim(epoch, "g", consumers[i%3], AutoClaimOptions{Start: f.pick(i), Count: page})
			return digest(d.Entries)
		}, func(i int) int { return f.claim(consumers[i%3], f.find(f.pick(i)), page) }
	})
	list := func(f *fixture, at int) int {
		found := slices.Clone(f.ordered[at : at+page])
		for j := range found {
			found[j].Idle = epoch.Sub(found[j].DeliveredAt)
		}
		return len(found)
	}
	add("Pending", one, func(f *fixture) (step, step) {
		f.deliver()
		return func(i int) int {
			found, _ := f.s.Pending(epoch, "g", PendingOptions{Start: f.pick(i), Count: page})
			return len(found)
		}, func(i int) int { return list(f, f.find(f.pick(i))) }
	})
	add("PendingEntry", one, func(f *fixture) (step, step) {
		f.deliver()
		return func(i int) int { p, _ := f.s.PendingEntry(epoch, "g", f.pick(i)); return int(p.Deliveries) },
			func(i int) int { return int(f.pending[f.pick(i)].Deliveries) }
	})
	add("PendingSummary", one, func(f *fixture) (step, step) {
		f.deliver()
		var sum PendingSummary
		return func(int) int { sum, _ = f.s.PendingSummary("g"); return sum.Count }, func(int) int {
			sum = PendingSummary{f.n, f.ordered[0].ID, f.ordered[f.n-1].ID, []PendingCount{{"a", f.n}}}
			return sum.Count
		}
	})
	add("FullInfo", one, func(f *fixture) (step, step) {
		f.deliver()
		return func(int) int { return 2*page + digest(f.s.FullInfo(epoch, page).Entries) },
			func(int) int { return list(f, 0) + list(f, 0) + copies(f.log[:page]) }
	})
	add("Clone", one, func(f *fixture) (step, step) {
		return func(int) int { return f.s.Clone().Len() }, func(int) int { copies(f.log); return len(kept) }
	})
	add("Checkpoint+Add", one, func(f *fixture) (step, step) {
		return func(int) int {
				c := f.s.Checkpoint()
				n := f.add(f.n, AddOptions{})
				c.Restore()
				c.Release()
				return n
			}, func(int) int {
				n := f.append(f.n)
				f.log = f.log[:f.n]
				return n
			}
	})
	add("Snapshot+Restore", one, func(f *fixture) (step, step) {
		return func(int) int { _ = f.s.Restore(f.s.Snapshot()); return f.s.Len() }, func(int) int { copies(f.log); return len(kept) }
	})
	t.Rows = slices.Concat(t.Rows, rosterRows(), valueRows())
	return t
}

// rosterRows time n groups, and n consumers in one of them, beside maps.
func rosterRows() (rows []benchtest.Row) {
	type fixture struct {
		s         Stream
		groups    map[string]*GroupInfo
		consumers map[string]*ConsumerInfo
	}
	add := func(op string, inred, plain func(f *fixture, name string) int) {
		rows = append(rows, benchtest.Row{Op: op, Sizes: []int{4, 20_000}, Setup: func(n int) (step, step) {
			f, names := &fixture{groups: map[string]*GroupInfo{"g": {}}, consumers: map[string]*ConsumerInfo{}}, benchtest.Texts("short", n)
			_ = f.s.CreateGroup("g", Position{})
			for _, name := range slices.Sorted(slices.Values(names)) {
				_ = f.s.CreateGroup(name, Position{})
				_, _ = f.s.CreateConsumer(epoch, "g", name)
				f.groups[name], f.consumers[name] = &GroupInfo{Name: name}, &ConsumerInfo{Name: name}
			}
			return func(i int) int { return inred(f, names[benchtest.Pick(i, n)]) },
				func(i int) int { return plain(f, names[benchtest.Pick(i, n)]) }
		}})
	}
	add("HasGroup", func(f *fixture, name string) int { return benchtest.Bit(f.s.HasGroup(name)) },
		func(f *fixture, name string) int { return benchtest.Bit(f.groups[name] != nil) })
	add("HasConsumer", func(f *fixture, name string) int { return benchtest.Bit(f.s.HasConsumer("g", name)) },
		func(f *fixture, name string) int { return benchtest.Bit(f.consumers[name] != nil) })
	add("Group", func(f *fixture, name string) int { g, _ := f.s.Group(name); return len(g.Name) },
		func(f *fixture, name string) int { return len(f.groups[name].Name) })
	add("DeleteGroup+CreateGroup", func(f *fixture, name string) int {
		return benchtest.Bit(f.s.DeleteGroup(name) && f.s.CreateGroup(name, Position{}) == nil)
	}, func(f *fixture, name string) int {
		delete(f.groups, name)
		name = strings.Clone(name)
		f.groups[name] = &GroupInfo{Name: name}
		return 1
	})
	add("DeleteConsumer+CreateConsumer", func(f *fixture, name string) int {
		_, _, _ = f.s.DeleteConsumer("g", name)
		created, _ := f.s.CreateConsumer(epoch, "g", name)
		return benchtest.Bit(created)
	}, func(f *fixture, name string) int {
		delete(f.consumers, name)
		name = strings.Clone(name)
		f.consumers[name] = &ConsumerInfo{Name: name, SeenAt: epoch}
		return 1
	})
	add("Groups", func(f *fixture, _ string) int { return len(f.s.Groups()) },
		func(f *fixture, _ string) int { return len(inOrder(f.groups)) })
	add("Consumers", func(f *fixture, _ string) int { all, _ := f.s.Consumers(epoch, "g"); return len(all) },
		func(f *fixture, _ string) int { return len(inOrder(f.consumers)) })
	return rows
}

func inOrder[T any](m map[string]*T) []T {
	all := make([]T, 0, len(m))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		all = append(all, *m[name])
	}
	return all
}

// valueRows time IDs and entries on their own.
func valueRows() (rows []benchtest.Row) {
	add := func(op string, inred, plain step) {
		rows = append(rows, benchtest.Row{Op: op, Sizes: []int{1}, Setup: func(int) (step, step) { return inred, plain }})
	}
	spell := func(dst []byte, id ID) []byte {
		return strconv.AppendUint(append(strconv.AppendUint(dst, id.Ms, 10), '-'), id.Seq, 10)
	}
	var buf []byte
	add("ID.String", func(i int) int { return len(idOf(i).String()) },
		func(i int) int { id := idOf(i); return len(fmt.Sprintf("%d-%d", id.Ms, id.Seq)) })
	add("ID.AppendText", func(i int) int { buf, _ = idOf(i).AppendText(buf[:0]); return len(buf) },
		func(i int) int { buf = spell(buf[:0], idOf(i)); return len(buf) })
	add("ID.MarshalText", func(i int) int { buf, _ = idOf(i).MarshalText(); return len(buf) },
		func(i int) int { buf = spell(make([]byte, 0, 24), idOf(i)); return len(buf) })
	add("ID.Compare", func(i int) int { return idOf(i % 8).Compare(idOf(4)) },
		func(i int) int {
			a, b := idOf(i%8), idOf(4)
			return cmp.Or(cmp.Compare(a.Ms, b.Ms), cmp.Compare(a.Seq, b.Seq))
		})
	text := idOf(5).String()
	parse := func(int) int {
		ms, seq, _ := strings.Cut(text, "-")
		a, _ := strconv.ParseUint(ms, 10, 64)
		b, _ := strconv.ParseUint(seq, 10, 64)
		return int(a + b)
	}
	add("ParseID", func(int) int { id, _ := ParseID(text); return int(id.Ms + id.Seq) }, parse)
	add("ParseStart", func(int) int { id, _ := ParseStart(text); return int(id.Ms + id.Seq) }, parse)
	add("ParseEnd", func(int) int { id, _ := ParseEnd(text); return int(id.Ms + id.Seq) }, parse)
	add("ParseAddID", func(int) int { o, _ := ParseAddID(text); return int(o.ID.Ms + o.ID.Seq) }, parse)
	raw := []byte(text)
	add("ID.UnmarshalText", func(int) int { var id ID; _ = id.UnmarshalText(raw); return int(id.Ms + id.Seq) }, parse)
	e, named := Entry{Fields: sample}, map[string]string{sample[0]: sample[1], sample[2]: sample[3]}
	add("Entry.Get", func(i int) int { v, _ := e.Get(sample[i%2*2]); return len(v) }, func(i int) int { return len(named[sample[i%2*2]]) })
	add("Entry.All", func(int) (sum int) {
		for _, v := range e.All() {
			sum += len(v)
		}
		return sum
	}, func(int) (sum int) {
		for _, v := range named {
			sum += len(v)
		}
		return sum
	})
	return rows
}

var formRows = benchtest.Forms("", false, func(n int) (*Stream, []Entry) {
	f := &fixture{texts: benchtest.Texts("short", n)}
	for i := range n {
		f.add(i, AddOptions{})
		f.append(i)
	}
	return &f.s, f.log
})
