package cache_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/inred-go/inred/internal/engine/evict/evicttest"
	"github.com/inred-go/inred/internal/format/trace"
)

// The benchmarks here let each write take effect before the next request, so
// that no library loses writes or runs over its bound.

// BenchmarkHitRatio replays the second, fourth and so on of the traces, in
// order of name. The policy's constants were not chosen on these.
func BenchmarkHitRatio(b *testing.B) { replayTraces(b, 1) }

// BenchmarkTuningTraces replays the others.
func BenchmarkTuningTraces(b *testing.B) { replayTraces(b, 0) }

func replayTraces(b *testing.B, first int) {
	dir := cmp.Or(os.Getenv("INRED_TRACES"), "../../../shared/data/traces")
	files, err := os.ReadDir(dir)
	if err != nil {
		b.Skip("set INRED_TRACES to a folder of traces:", err)
	}
	for i := first; i < len(files); i += 2 {
		name, _, _ := strings.Cut(files[i].Name(), ".")
		open := sync.OnceValue(func() *trace.Trace { return must(trace.Open(filepath.Join(dir, files[i].Name()))) })
		for _, percent := range []int{1, 5, 25, 50} {
			for _, im := range policies {
				measure(b, fmt.Sprintf("trace=%s/room=%d%%/impl=%s", name, percent, im.name), func(b *testing.B) {
					t := open()
					c := im.open(config{bound: max(len(t.Keys)*percent/100, 1), inline: true})
					defer c.close()
					b.ReportMetric(c.replay(t), "hit%")
				})
			}
		}
	}
}

func (c cache) replay(t *trace.Trace) (percent float64) {
	hits := 0
	for _, id := range t.Requests {
		if c.get(t.Keys[id]) {
			hits++
		} else {
			c.set(t.Keys[id], value)
			c.settle()
		}
	}
	return 100 * float64(hits) / float64(len(t.Requests))
}

// BenchmarkMadeLoads leaves a library out of a load whose bound it cannot take.
func BenchmarkMadeLoads(b *testing.B) {
	values := strings.Repeat("v", evicttest.MaxValue)
	for _, load := range []struct {
		name string
		evicttest.Load
	}{
		{"zipf/keys=500", evicttest.Zipf(500, 100_000, 300_000, 0.9)},
		{"zipf/keys=10000", evicttest.Zipf(10_000, 200_000, 600_000, 0.8)},
		{"large-scan/gap=100", evicttest.LargeScan(40_000, 100, 2000)},
		{"large-scan/gap=1000", evicttest.LargeScan(40_000, 1000, 500)},
		{"mixed-sizes/count=requests", evicttest.MixedSizes(10<<20, 200_000, 600_000, false)},
		{"mixed-sizes/count=bytes", evicttest.MixedSizes(10<<20, 200_000, 600_000, true)},
		{"read-once/gap=10", evicttest.ReadOnce(28_000, 10, 5000)},
		{"read-once/gap=100", evicttest.ReadOnce(28_000, 100, 5000)},
	} {
		for _, im := range policies {
			open := func() cache { return im.open(config{bound: load.Keys, inline: true}) }
			if load.Bytes != 0 {
				if weighed[im.name] == nil {
					continue
				}
				open = func() cache { return weighed[im.name](load.Bytes) }
			}
			measure(b, "load="+load.name+"/impl="+im.name, func(b *testing.B) {
				c := open()
				defer c.close()
				b.ReportMetric(load.Run(evicttest.Cache{
					Get: func(id int) bool { return c.get(key(id, keyLen)) },
					Set: func(id, size int) {
						c.set(key(id, keyLen), values[:size])
						c.settle()
					},
				}), "hit%")
			})
		}
	}
}
