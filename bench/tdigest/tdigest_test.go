package tdigest_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sort"
	"sync"
	"testing"

	"github.com/DataDog/sketches-go/ddsketch"
	caio "github.com/caio/go-tdigest/v5"
	influx "github.com/influxdata/tdigest"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/sketch/tdigest"
	"github.com/inred-go/inred/test/heaptest"
)

type sketch struct {
	add      func(float64) error
	quantile func(float64) float64
}

var impls = []struct {
	name string
	make func() sketch
}{
	{"inred", func() sketch {
		d := new(tdigest.Digest)
		return sketch{d.Add, d.Quantile}
	}},
	{"caio", func() sketch {
		d, _ := caio.New()
		return sketch{d.Add, d.Quantile}
	}},
	{"influxdata", func() sketch {
		d := influx.NewWithCompression(100)
		return sketch{func(v float64) error { d.Add(v, 1); return nil }, d.Quantile}
	}},
	{"ddsketch", func() sketch {
		d, _ := ddsketch.NewDefaultDDSketch(0.01)
		return sketch{d.Add, func(q float64) float64 { v, _ := d.GetValueAtQuantile(q); return v }}
	}},
}

// latencies are log-normal, and grow by a factor over the stream.
func latencies(n int, growth float64) []float64 {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = 20 * math.Exp(r.NormFloat64()) * math.Pow(growth, float64(i)/float64(n))
	}
	return values
}

func filled(b *testing.B, s sketch, values []float64) sketch {
	for _, v := range values {
		if err := s.add(v); err != nil {
			b.Fatal(err)
		}
	}
	return s
}

func each(b *testing.B, prefix string, run func(b *testing.B, empty func() sketch)) {
	for _, impl := range impls {
		b.Run(prefix+"impl="+impl.name, func(b *testing.B) { run(b, impl.make) })
	}
}

// BenchmarkAdd fills a new sketch. The figure is for one value.
func BenchmarkAdd(b *testing.B) {
	for _, stream := range []struct {
		name   string
		values []float64
	}{
		{"n=5000/stream=steady/", latencies(5000, 1)},
		{"n=500000/stream=steady/", latencies(500_000, 1)},
		{"n=500000/stream=rising/", latencies(500_000, 10)},
	} {
		each(b, stream.name, func(b *testing.B, empty func() sketch) {
			for b.Loop() {
				filled(b, empty(), stream.values)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(stream.values)), "ns/op")
		})
	}
}

var asked = []float64{0.5, 0.9, 0.99, 0.999}

func BenchmarkQuantile(b *testing.B) {
	values := latencies(50_000, 1)
	each(b, "", func(b *testing.B, empty func() sketch) {
		s := filled(b, empty(), values)
		for i := 0; b.Loop(); i++ {
			s.quantile(asked[i&3])
		}
	})
}

func BenchmarkAddThenQuantile(b *testing.B) {
	values := latencies(1<<16, 1)
	each(b, "", func(b *testing.B, empty func() sketch) {
		s := filled(b, empty(), values)
		for i := 0; b.Loop(); i++ {
			_ = s.add(values[i&(1<<16-1)])
			s.quantile(0.99)
		}
	})
}

// BenchmarkShared has all processors use one key of a Store, or one rival behind a lock.
func BenchmarkShared(b *testing.B) {
	store, err := inred.New(inred.Options{})
	require.NoError(b, err)
	defer store.Close()
	require.NoError(b, store.TDigestCreate("latency"))
	values := latencies(1<<16, 1)
	for _, impl := range impls {
		var mu sync.Mutex
		rival := impl.make()
		s := sketch{
			func(v float64) error { mu.Lock(); defer mu.Unlock(); return rival.add(v) },
			func(q float64) float64 { mu.Lock(); defer mu.Unlock(); return rival.quantile(q) },
		}
		if impl.name == "inred" {
			s.add = func(v float64) error { return store.TDigestAdd("latency", v) }
			s.quantile = func(q float64) float64 { answers, _ := store.TDigestQuantile("latency", q); return answers[0] }
		}
		filled(b, s, values)
		run := func(op string, step func(i int)) {
			b.Run("op="+op+"/impl="+impl.name, func(b *testing.B) {
				b.RunParallel(func(pb *testing.PB) {
					for i := 0; pb.Next(); i++ {
						step(i)
					}
				})
			})
		}
		run("add", func(i int) { _ = s.add(values[i&(1<<16-1)]) })
		run("quantile", func(i int) { s.quantile(asked[i&3]) })
	}
}

// BenchmarkError reports the worst error in rank at p99 and p99.9 over ten streams,
// in millionths of the count, and the heap that one sketch holds.
func BenchmarkError(b *testing.B) {
	const n, streams = 50_000, 10
	values := latencies(n*streams, 1)
	each(b, "", func(b *testing.B, empty func() sketch) {
		for b.Loop() {
			var kept []sketch
			worst := 0.0
			for part := range slices.Chunk(values, n) {
				s, sorted := filled(b, empty(), part), slices.Sorted(slices.Values(part))
				for _, q := range asked[2:] {
					worst = max(worst, math.Abs(float64(sort.SearchFloat64s(sorted, s.quantile(q)))/n-q))
				}
				kept = append(kept, s)
			}
			with := heaptest.Live()
			runtime.KeepAlive(kept)
			b.ReportMetric(float64(with-heaptest.Live())/streams, "bytes")
			b.ReportMetric(1e6*worst, "error-ppm")
			b.ReportMetric(0, "ns/op")
		}
	})
}
