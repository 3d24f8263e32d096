package nearcache_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/nearcache"
)

// BenchmarkPropagation times a write, from before it is sent until a reader with
// its own store and connections, who has the old value, gets the new one.
func BenchmarkPropagation(b *testing.B) {
	for _, deployment := range []struct {
		name  string
		start func(*testing.B) rueidis.ClientOption
	}{
		{"single", func(b *testing.B) rueidis.ClientOption { return startNode(b).options() }},
		{"sentinel", func(b *testing.B) rueidis.ClientOption { _, _, group := startGroup(b); return group }},
		{"cluster", func(b *testing.B) rueidis.ClientOption { return startCluster(b)[0].options() }},
	} {
		b.Run("server="+deployment.name, func(b *testing.B) {
			server := deployment.start(b)
			writer, reader := startProcess(b, server, options{}), startProcess(b, server, options{})
			var times []time.Duration
			for i := 0; b.Loop(); i++ {
				key, value, start := strconv.Itoa(i%16), strconv.Itoa(i), time.Now()
				for writer.set(key, value); reader.get(key) != value; {
					time.Sleep(time.Microsecond) // spinning would take a core from the servers
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
		})
	}
}

func BenchmarkCopy(b *testing.B) {
	const n = 100_000
	store, client := newStore(b), dial(b, startNode(b).options())
	for i := range n {
		require.NoError(b, store.Set("key:"+strconv.Itoa(i), "a value that is 32 bytes long..."))
	}
	for b.Loop() {
		_, err := nearcache.Copy(b.Context(), store, client, nearcache.CopyOptions{Replace: true})
		require.NoError(b, err)
	}
	b.ReportMetric(n*float64(b.N)/b.Elapsed().Seconds(), "keys/s")
}
