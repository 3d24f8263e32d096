package aof

import (
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/inred-go/inred"
)

func BenchmarkSet(b *testing.B) {
	keys := make([]string, 1024)
	for i := range keys {
		keys[i] = "key:" + strconv.Itoa(i)
	}
	run := func(b *testing.B, s *inred.Store) {
		for i := 0; b.Loop(); i++ {
			must(0, s.Set(keys[i%len(keys)], "0123456789abcdefghijklmnopqrstuv"))
		}
	}
	b.Run("log=none", func(b *testing.B) { run(b, must(inred.New(inred.Options{}))) })
	for _, policy := range policies {
		b.Run("log="+policy.String(), func(b *testing.B) { run(b, mustOpen(b, b.TempDir(), Options{Sync: policy}).Store) })
	}
}

// BenchmarkBusy writes, replays and rewrites 100,000 keys beside goroutines that
// never rest. With four for each processor, a fair share takes five times as long.
func BenchmarkBusy(b *testing.B) {
	for _, spinners := range []int{0, 4 * runtime.GOMAXPROCS(0)} {
		var stop atomic.Bool
		var spinning sync.WaitGroup
		for range spinners {
			spinning.Go(func() {
				for !stop.Load() {
					continue
				}
			})
		}
		s := mustOpen(b, b.TempDir(), Options{RewriteMinBytes: -1})
		steps := []struct {
			name string
			run  func()
		}{
			{"write", func() {
				must(0, s.FlushAll())
				for i := range 100_000 {
					must(0, s.Set("key:"+strconv.Itoa(i), "0123456789abcdefghijklmnopqrstuv"))
				}
			}},
			{"replay", func() { s = reopen(b, s) }},
			{"rewrite", func() { must(0, s.Rewrite(b.Context())) }},
		}
		for _, step := range steps {
			b.Run("spinners="+strconv.Itoa(spinners)+"/op="+step.name, func(b *testing.B) {
				for b.Loop() {
					step.run()
				}
			})
		}
		stop.Store(true)
		spinning.Wait()
	}
}
