package stream

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"testing"
)

func BenchmarkAdd(b *testing.B) {
	for name, trim := range map[string]Trim{"exact": {MaxLen: 1000}, "approx": {MaxLen: 1000, Approx: true}} {
		b.Run("trim="+name+"/impl=inred", func(b *testing.B) {
			var s Stream
			for b.Loop() {
				_, _, _ = s.AddWith(epoch, AddOptions{Trim: trim}, sample...)
			}
		})
	}
	b.Run("trim=none/impl=inred", func(b *testing.B) {
		var s Stream
		for b.Loop() {
			_, _ = s.Add(epoch, sample...)
		}
		b.ReportMetric(float64(s.Size())/float64(s.Len()), "B/entry")
	})
	b.Run("trim=none/impl=slice", func(b *testing.B) {
		var log []Entry
		for b.Loop() {
			log = append(log, deepCopy(Entry{ID{1, uint64(len(log))}, sample}))
		}
	})
}

func deepCopy(e Entry) Entry {
	e.Fields = slices.Clone(e.Fields)
	for i, f := range e.Fields {
		e.Fields[i] = strings.Clone(f)
	}
	return e
}

func BenchmarkRange(b *testing.B) {
	for _, n := range []int{1000, 1_000_000} {
		s := filled(n)
		start := func(i int) ID {
			at := uint64(i * 7919 % (n - 100))
			return ID{s.first.Ms + at/100, at % 100}
		}
		for _, count := range []int{1, 100} {
			name := fmt.Sprintf("n=%d/count=%d/impl=", n, count)
			b.Run(name+"inred", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					s.Range(start(i), MaxID(), count)
				}
			})
			b.Run(name+"slice", func(b *testing.B) {
				log := s.Range(ID{}, MaxID(), 0)
				for i := 0; b.Loop(); i++ {
					id := start(i)
					at := sort.Search(n, func(j int) bool { return !log[j].ID.less(id) })
					page := slices.Clone(log[at : at+count])
					for j := range page {
						page[j].Fields = slices.Clone(page[j].Fields)
					}
				}
			})
		}
	}
}

func BenchmarkReadGroupAndAck(b *testing.B) {
	for _, count := range []int{1, 100} {
		b.Run(fmt.Sprintf("count=%d/impl=inred", count), func(b *testing.B) {
			s, ids := filled(100_000), make([]ID, 0, count)
			for b.Loop() {
				d, _ := s.ReadGroup(epoch, "g", "worker", ReadGroupOptions{Count: count})
				ids = ids[:0]
				for _, e := range d.Entries {
					ids = append(ids, e.ID)
				}
				if s.Ack("g", ids...) == 0 {
					_ = s.SetGroupID("g", Position{})
				}
			}
		})
	}
}
