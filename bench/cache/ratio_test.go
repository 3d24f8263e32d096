package cache_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/inred-go/inred/internal/format/trace"
)

// BenchmarkHitRatio lets each write take effect before the next request, so
// that no library loses writes or runs over its bound. It leaves out
// freecache, which cannot be bounded by a number of keys.
func BenchmarkHitRatio(b *testing.B) {
	dir := cmp.Or(os.Getenv("INRED_TRACES"), "../../../shared/data/traces")
	files, err := os.ReadDir(dir)
	if err != nil {
		b.Skip("set INRED_TRACES to a folder of traces:", err)
	}
	for _, file := range files {
		name, _, _ := strings.Cut(file.Name(), ".")
		open := sync.OnceValue(func() *trace.Trace { return must(trace.Open(filepath.Join(dir, file.Name()))) })
		for _, percent := range []int{5, 25} {
			for _, im := range impls {
				if im.name == "freecache" {
					continue
				}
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
