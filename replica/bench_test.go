package replica

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/test/redistest"
)

// A load makes the ith of a run of writes.
type load struct {
	name string
	make func(i int) [][]string
}

func loads() []load {
	random, value := rand.New(rand.NewPCG(1, 2)), strings.Repeat("v", 40)
	name := func(prefix string, n int) string { return prefix + strconv.Itoa(random.IntN(n)) }
	mixed := func(i int) []string {
		switch i % 5 {
		case 0:
			return []string{"SET", name("session:", 200_000), value, "EX", "3600"}
		case 1:
			return []string{"HSET", name("user:", 20_000), name("field", 10), name("", 1e6)}
		case 2:
			return []string{"ZADD", name("board:", 4), name("", 1e6), name("player", 20_000)}
		case 3:
			return []string{"SADD", name("tags:", 5000), name("tag", 100)}
		}
		return []string{"RPUSH", name("log:", 100), value}
	}
	return []load{
		{"strings", func(int) [][]string { return [][]string{{"SET", name("key:", 1e6), value}} }},
		{"mixed", func(i int) [][]string { return [][]string{mixed(i)} }},
		{"transactions", func(i int) [][]string {
			if i%4 != 0 {
				return nil
			}
			return [][]string{{"MULTI"}, mixed(i), mixed(i + 1), mixed(i + 2), mixed(i + 3), {"EXEC"}}
		}},
	}
}

func (l load) run(b *testing.B, server *redistest.Server, writes int) {
	var commands [][]string
	for i := range writes {
		if commands = append(commands, l.make(i)...); len(commands) >= 2000 || i == writes-1 {
			server.Pipeline(commands)
			commands = commands[:0]
		}
	}
	require.NotEqual(b, "0", server.Do("DBSIZE").Text)
}

var roomy = []string{"--repl-backlog-size", "1gb", "--client-output-buffer-limit", "replica 0 0 0", "--repl-ping-replica-period", "3600", "--repl-timeout", "7200"}

// chase makes a real replica follow, and returns once it has the primary's last write.
func chase(primary, secondary *redistest.Server) {
	want := primary.Do("GET", "last").Text
	secondary.Do("REPLICAOF", "127.0.0.1", primary.Port())
	for secondary.Do("GET", "last").Text != want {
		time.Sleep(2 * time.Millisecond)
	}
}

func report(b *testing.B, ours, theirs []time.Duration) {
	slices.Sort(ours)
	slices.Sort(theirs)
	a, z := ours[len(ours)/2], theirs[len(theirs)/2]
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(a.Seconds()*1000, "inred-ms")
	b.ReportMetric(z.Seconds()*1000, "redis-ms")
	b.ReportMetric(z.Seconds()/a.Seconds(), "ratio")
}

// BenchmarkCopy times a first copy, from the request to the first read. The real
// replica loads from the socket, which is its fastest way.
func BenchmarkCopy(b *testing.B) {
	for _, l := range loads()[:2] {
		b.Run(l.name, func(b *testing.B) {
			primary := startPrimary(b, redistest.Redis, roomy...)
			l.run(b, primary, 1e6)
			primary.Do("SET", "last", "1")
			var ours, theirs []time.Duration
			for b.Loop() {
				secondary := startPrimary(b, redistest.Redis, "--repl-diskless-load", "swapdb")
				began := time.Now()
				chase(primary, secondary)
				theirs = append(theirs, time.Since(began))
				secondary.Kill()

				began = time.Now()
				r := open(b, Options{Addr: primary.Addr})
				ours = append(ours, time.Since(began))
				require.EqualValues(b, primary.Do("DBSIZE").Int, r.Stats().Keys)
				require.NoError(b, r.Close())
			}
			report(b, ours, theirs)
		})
	}
}

// BenchmarkStream times how long each replica takes over the same backlog of
// 300,000 writes, so that the primary's own speed does not bound it.
func BenchmarkStream(b *testing.B) {
	for _, l := range loads() {
		b.Run(l.name, func(b *testing.B) {
			primary, net := startPrimary(b, redistest.Redis, roomy...), new(network)
			secondary := startSecondary(b, redistest.Redis, primary)
			r := open(b, Options{Addr: primary.Addr, Dial: net.dial})
			nowhere := startPrimary(b, redistest.Redis, "--rename-command", "PSYNC", "", "--rename-command", "SYNC", "", "--rename-command", "PING", "")
			var ours, theirs []time.Duration
			for b.Loop() {
				net.cut()
				secondary.Do("REPLICAOF", "127.0.0.1", nowhere.Port())
				l.run(b, primary, 300_000)
				primary.Do("INCR", "last")

				began := time.Now()
				chase(primary, secondary)
				theirs = append(theirs, time.Since(began))

				net.mend()
				for r.Status().State != Streaming { // its pause between tries is not timed
					time.Sleep(100 * time.Microsecond)
				}
				began = time.Now()
				require.NoError(b, r.CatchUp(b.Context()))
				ours = append(ours, time.Since(began))
			}
			require.Equal(b, "2", primary.Info("sync_full"))
			report(b, ours, theirs)
		})
	}
}

// BenchmarkLag sends 50,000 writes a second for three seconds, without waiting for
// replies. The last of each burst is timed from before it is sent until it changes
// the Store, so the figure includes the primary's own delay.
func BenchmarkLag(b *testing.B) {
	const rate, writes = 50_000, 150_000
	primary, l := startPrimary(b, redistest.Redis), loads()[1]
	sent, lags := make(chan time.Time, writes), make([]time.Duration, 0, writes)
	primary.Do("SET", "last", "first")
	r := open(b, Options{Addr: primary.Addr, Store: inred.Options{OnRemove: func(removal inred.Removal) {
		if removal.Key == "last" {
			lags = append(lags, time.Since(<-sent))
		}
	}}})
	conn, err := net.Dial("tcp", primary.Addr)
	require.NoError(b, err)
	defer conn.Close()
	encode := func(dst []byte, args ...string) []byte {
		w := command.Writer{Buf: dst}
		w.Strings(args)
		return w.Buf
	}
	requests, ends := []byte(nil), []int{0}
	for i := range writes {
		requests = encode(requests, l.make(i)[0]...)
		ends = append(ends, len(requests))
	}
	burst, took := encode(nil, "CLIENT", "REPLY", "OFF"), time.Duration(0)
	for b.Loop() {
		began := time.Now()
		for done := 0; done < writes; time.Sleep(200 * time.Microsecond) {
			due := min(int(time.Since(began)*rate/time.Second), writes)
			burst = encode(append(burst, requests[ends[done]:ends[due]]...), "SET", "last", fmt.Sprint("at ", time.Since(began)))
			sent <- time.Now()
			_, err := conn.Write(burst)
			require.NoError(b, err)
			burst, done = burst[:0], due
		}
		took += time.Since(began)
	}
	await(b, "the last write", func() bool { return len(sent) == 0 })
	require.NoError(b, r.Close())
	slices.Sort(lags)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N*writes)/took.Seconds(), "writes/s")
	b.ReportMetric(float64(len(lags)), "bursts")
	for name, share := range map[string]float64{"p50": 0.5, "p99": 0.99, "p99.9": 0.999} {
		b.ReportMetric(float64(lags[int(share*float64(len(lags)))].Microseconds()), name+"-µs")
	}
}
