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
	"github.com/inred-go/inred/test/redistest"
)

var keys = flag.Int("keys", 1_000_000, "number of string keys; there are a tenth as many hashes")

const value = "0123456789abcdefghijklmnopqrstuv"

// name makes a key as redis-benchmark does, so that it is in the cache as a client's would be.
func name(i int) string {
	key := []byte("key:000000000000")
	for at := len(key) - 1; i > 0; at, i = at-1, i/10 {
		key[at] += byte(i % 10)
	}
	return string(key)
}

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

func filled(b *testing.B, kind string, n int) *inred.Store {
	s := newStore(b)
	var pairs []string
	for i := range 8 {
		pairs = append(pairs, name(i), value)
	}
	for i := range n {
		if kind == "string" {
			check(b, s.Set(name(i), value))
		} else {
			_, err := s.HSet(name(i), pairs...)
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
			server, s := redistest.Start(b, "--rdbcompression", "no"), filled(b, kind, n)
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
					do(b, server, "MEMORY", "PURGE")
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
	s, path := filled(b, "string", *keys), filepath.Join(b.TempDir(), "dump.rdb")
	for _, saving := range []bool{false, true} {
		b.Run(fmt.Sprintf("n=%d/saving=%t", *keys, saving), func(b *testing.B) {
			took := make([]time.Duration, 0, 1<<23)
			for b.Loop() {
				ctx, done := context.WithCancel(b.Context())
				var writer sync.WaitGroup
				writer.Go(func() {
					for ctx.Err() == nil && len(took) < cap(took) {
						key, start := name(rand.IntN(*keys)), time.Now()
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
// log by default as Redis does. Redis always has 50 clients, which pipeline
// unless each write is synced.
func BenchmarkLoggedSet(b *testing.B) {
	for _, c := range []struct {
		policy        aof.SyncPolicy
		sets, writers int
		pipeline      string
	}{
		{aof.SyncEverySecond, 3_000_000, 1, "64"},
		{aof.SyncEverySecond, 3_000_000, 50, "64"},
		{aof.SyncAlways, 20_000, 50, "1"},
	} {
		row := fmt.Sprintf("sync=%v/writers=%d/n=%d", c.policy, c.writers, *keys)
		b.Run(row+"/impl=redis", func(b *testing.B) {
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
		b.Run(row+"/impl=inred", func(b *testing.B) {
			s, err := aof.Open(b.TempDir(), aof.Options{Sync: c.policy})
			check(b, err)
			defer s.Close()
			runtime.GC()
			for b.Loop() {
				var writers sync.WaitGroup
				for range c.writers {
					writers.Go(func() {
						for range c.sets / c.writers {
							_ = s.Set(name(rand.IntN(*keys)), value) // a failure stays in the Status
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

// BenchmarkReplay starts from a log of one Set for each key, with no snapshot.
func BenchmarkReplay(b *testing.B) {
	dir, opts := filepath.Join(b.TempDir(), "appendonlydir"), aof.Options{RewriteMinBytes: -1}
	s, err := aof.Open(dir, opts)
	check(b, err)
	for i := range *keys {
		check(b, s.Set(name(i), value))
	}
	check(b, s.Close())
	row := fmt.Sprintf("n=%d", *keys)
	b.Run(row+"/impl=redis", func(b *testing.B) {
		for b.Loop() {
			server := redistest.Start(b, "--dir", filepath.Dir(dir), "--appendonly", "yes", "--auto-aof-rewrite-percentage", "0")
			require.EqualValues(b, *keys, server.Do("DBSIZE").Int)
		}
	})
	b.Run(row+"/impl=inred", func(b *testing.B) {
		for b.Loop() {
			s, err := aof.Open(dir, opts)
			check(b, err)
			require.EqualValues(b, *keys, s.Stats().Keys)
			check(b, s.Close())
		}
	})
}
