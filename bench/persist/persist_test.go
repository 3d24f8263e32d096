package persist_test

import (
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/internal/redistest"
)

var keys = flag.Int("keys", 1_000_000, "number of string keys; there are a tenth as many hashes")

const (
	keyLen = 16
	value  = "0123456789abcdefghijklmnopqrstuv"
)

// names holds the keys of redis-benchmark in one string, which costs the collector nothing.
type names string

func newNames(n int) names {
	all := make([]byte, 0, n*keyLen)
	for i := range n {
		all = fmt.Appendf(all, "key:%012d", i)
	}
	return names(all)
}

func (n names) len() int { return len(n) / keyLen }

func (n names) at(i int) string { return string(n[i*keyLen:][:keyLen]) }

func (n names) any() string { return n.at(rand.IntN(n.len())) }

func check(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func newStore(b *testing.B) *inred.Store {
	s, err := inred.New(inred.Options{})
	check(b, err)
	return s
}

func filled(b *testing.B, kind string, all names) *inred.Store {
	s := newStore(b)
	var pairs []string
	for i := range 8 {
		pairs = append(pairs, all.at(i), value)
	}
	for i := range all.len() {
		if kind == "string" {
			check(b, s.Set(all.at(i), value))
		} else {
			_, err := s.HSet(all.at(i), pairs...)
			check(b, err)
		}
	}
	return s
}

func do(b *testing.B, server *redistest.Server, args ...string) {
	require.Equal(b, "OK", server.Do(args...).Text)
}

// BenchmarkFile saves to a synced file, and loads it from the system's cache into an empty store.
func BenchmarkFile(b *testing.B) {
	for _, kind := range []string{"string", "hash"} {
		n := map[string]int{"string": *keys, "hash": *keys / 10}[kind]
		b.Run(fmt.Sprintf("type=%s/n=%d", kind, n), func(b *testing.B) {
			server, s := redistest.Start(b, "--rdbcompression", "no"), filled(b, kind, newNames(n))
			path := filepath.Join(server.Dir, "dump.rdb")
			save := func(b *testing.B) {
				_, err := s.SaveFile(b.Context(), path, inred.SaveOptions{})
				check(b, err)
			}
			save(b)
			b.Run("op=load/impl=redis", func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					do(b, server, "FLUSHALL", "SYNC")
					b.StartTimer()
					do(b, server, "DEBUG", "RELOAD", "NOSAVE")
				}
			})
			b.Run("op=load/impl=inred", func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					check(b, s.FlushAll())
					debug.FreeOSMemory() // as in a new process
					b.StartTimer()
					_, err := s.LoadFile(b.Context(), path, inred.LoadOptions{})
					check(b, err)
				}
			})
			b.Run("op=save/impl=redis", func(b *testing.B) {
				if server.Do("DBSIZE").Int == 0 {
					do(b, server, "DEBUG", "RELOAD", "NOSAVE")
				}
				for b.Loop() {
					do(b, server, "SAVE")
				}
			})
			b.Run("op=save/impl=inred", func(b *testing.B) {
				for b.Loop() {
					save(b)
				}
			})
		})
	}
}

// BenchmarkSetDuringSave times each Set of one writer that never rests, beside
// a save or, for comparison, for half a second alone.
func BenchmarkSetDuringSave(b *testing.B) {
	all := newNames(*keys)
	s, path := filled(b, "string", all), filepath.Join(b.TempDir(), "dump.rdb")
	for _, saving := range []bool{false, true} {
		b.Run(fmt.Sprintf("n=%d/saving=%t", *keys, saving), func(b *testing.B) {
			took := make([]time.Duration, 0, 1<<23)
			for b.Loop() {
				ctx, done := context.WithCancel(b.Context())
				var writer sync.WaitGroup
				writer.Go(func() {
					for ctx.Err() == nil && len(took) < cap(took) {
						key, start := all.any(), time.Now()
						if err := s.Set(key, value); err != nil {
							b.Error(err)
						}
						took = append(took, time.Since(start))
					}
				})
				if !saving {
					time.Sleep(time.Second / 2)
				} else if _, err := s.SaveFile(ctx, path, inred.SaveOptions{}); err != nil {
					b.Error(err)
				}
				done()
				writer.Wait()
			}
			slices.Sort(took)
			b.ReportMetric(float64(took[len(took)*9999/10000].Microseconds()), "p99.99-us")
			b.ReportMetric(float64(took[len(took)-1].Microseconds()), "max-us")
			b.ReportMetric(float64(len(took)), "sets")
		})
	}
}

// BenchmarkLoggedSet writes random keys into an empty store, which rewrites its
// log by default as Redis does. Redis has 50 clients with pipelines of 64.
func BenchmarkLoggedSet(b *testing.B) {
	all := newNames(*keys)
	for _, c := range []struct {
		policy        aof.SyncPolicy
		sets, writers int
		pipeline      string
	}{
		{aof.SyncEverySecond, 3_000_000, 1, "64"},
		{aof.SyncAlways, 20_000, 50, "1"},
	} {
		name := fmt.Sprintf("sync=%v/n=%d", c.policy, *keys)
		b.Run(name+"/impl=redis", func(b *testing.B) {
			server := redistest.Start(b, "--appendonly", "yes", "--appendfsync", c.policy.String(), "--rdbcompression", "no")
			var perSecond float64
			for b.Loop() {
				out, err := exec.Command("redis-benchmark", "-s", server.Socket, "--csv", "-P", c.pipeline,
					"-n", strconv.Itoa(c.sets), "-r", strconv.Itoa(*keys), "SET", "key:__rand_int__", value).Output()
				check(b, err)
				rows, err := csv.NewReader(strings.NewReader(string(out))).ReadAll()
				check(b, err)
				perSecond, err = strconv.ParseFloat(rows[1][1], 64)
				check(b, err)
			}
			b.ReportMetric(1e9/perSecond, "ns/op")
		})
		b.Run(name+"/impl=inred", func(b *testing.B) {
			s, err := aof.Open(b.TempDir(), aof.Options{Sync: c.policy})
			check(b, err)
			defer s.Close()
			runtime.GC()
			for b.Loop() {
				var writers sync.WaitGroup
				for range c.writers {
					writers.Go(func() {
						for range c.sets / c.writers {
							_ = s.Set(all.any(), value) // a failure stays in the Status
						}
					})
				}
				writers.Wait()
			}
			check(b, s.Status().Err)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.sets), "ns/op")
		})
	}
}
