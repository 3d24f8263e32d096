package scaling_test

import (
	"math"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

const small, large = 500, 8000

// A row prepares a job of n items on an empty store. The job reports how many
// items it dealt with, which must be n.
type row struct {
	name    string
	prepare func(s *inred.Store, n int) (job func() int)
}

func rows() []row {
	return slices.Concat(keyRows(), algebraRows(), waiterRows(), watchRows(), subscriberRows())
}

func (r row) time(tb testing.TB, n int) time.Duration {
	s := must(inred.New(inred.Options{}))
	defer s.Close()
	job := r.prepare(s, n)
	runtime.GC()
	start := time.Now()
	done := job()
	took := time.Since(start)
	require.Equal(tb, n, done)
	return took
}

func BenchmarkGrowth(b *testing.B) {
	for _, r := range rows() {
		b.Run(r.name, func(b *testing.B) {
			few, many := math.Inf(1), math.Inf(1)
			for b.Loop() {
				few = min(few, float64(r.time(b, small))/small)
				many = min(many, float64(r.time(b, large))/large)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(few, "ns/item-small")
			b.ReportMetric(many, "ns/item-large")
			b.ReportMetric(many/few, "growth")
		})
	}
}

func TestEveryJobDealsWithAllItsItems(t *testing.T) {
	for _, r := range rows() {
		t.Run(r.name, func(t *testing.T) { r.time(t, 75) })
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// series returns prefix+"0", prefix+"1" and so on, from the number given.
func series(prefix string, from, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(from+i)
	}
	return names
}

// count returns how many of the items pass a test.
func count[T any](items []T, passes func(T) bool) (n int) {
	for _, item := range items {
		if passes(item) {
			n++
		}
	}
	return n
}

// all turns a job's single verdict into its count of items.
func all(n int, ok bool) int {
	if ok {
		return n
	}
	return 0
}
