package resp

import (
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/command"
)

var latencySpecs = []command.Spec{
	container("latency"),
	spec("latency|latest", 2, adminFlags, locked((*slowLog).latest)),
	spec("latency|history", 3, adminFlags, locked((*slowLog).history)),
	spec("latency|reset", -2, adminFlags, locked((*slowLog).resetEvents)),
	spec("latency|histogram", -2, adminFlags, (*client).histograms),
	help("latency", "LATEST", "    Return the last spike of each event.", "HISTORY <event>", "    Return an event's spikes.",
		"RESET [<event> ...]", "    Forget spikes.", "HISTOGRAM [<command> ...]", "    Count calls by how long they took."),
}

// buckets is the size of a histogram. Bucket i counts the calls that took under 2^i
// microseconds, and the last one also those of over half a minute.
const buckets = 26

// A histogram times the calls of one command.
type histogram struct {
	nanos  atomic.Int64
	counts [buckets]atomic.Int64
}

func (h *histogram) add(took time.Duration) {
	h.nanos.Add(int64(took))
	h.counts[min(bits.Len64(uint64(took.Microseconds())), buckets-1)].Add(1)
}

func (c *client) histograms(call *command.Call) error {
	usages, names := c.server.stats.usages(), call.Args[2:]
	cmds := slices.DeleteFunc(call.Table.All(), func(cmd *command.Command) bool {
		asked := func(name string) bool { return covers(strings.ToLower(name), cmd.Name) }
		return usages[cmd.ID].calls == 0 || (len(names) > 0 && !slices.ContainsFunc(names, asked))
	})
	call.Map(len(cmds))
	for _, cmd := range cmds {
		u := &usages[cmd.ID]
		var pairs []int64 // a bound, and the calls up to it
		var sum int64
		for i, n := range u.counts {
			if n > 0 {
				sum += n
				pairs = append(pairs, 1<<i, sum)
			}
		}
		call.Bulk(cmd.Name)
		call.Map(2)
		call.Bulk("calls")
		call.Int(u.calls)
		call.Bulk("histogram_usec")
		call.Map(len(pairs) / 2)
		ints(call, pairs...)
	}
	return nil
}

// spikes are an event's worst milliseconds, for each second that had one.
type spikes struct {
	samples [][2]int64
	worst   int64
}

func (l *slowLog) addSpike(event string, at, millis int64) {
	const kept = 160
	s := l.events[event]
	if s == nil {
		s = new(spikes)
		l.events[event] = s
	}
	s.worst = max(s.worst, millis)
	if last := len(s.samples) - 1; last >= 0 && s.samples[last][0] == at {
		s.samples[last][1] = max(s.samples[last][1], millis)
	} else {
		s.samples = append(s.samples[max(len(s.samples)+1-kept, 0):], [2]int64{at, millis})
	}
}

func (l *slowLog) latest(call *command.Call) {
	call.Array(len(l.events))
	for _, event := range slices.Sorted(maps.Keys(l.events)) {
		s := l.events[event]
		last := s.samples[len(s.samples)-1]
		call.Array(4)
		call.Bulk(event)
		ints(call, last[0], last[1], s.worst)
	}
}

func (l *slowLog) history(call *command.Call) {
	var samples [][2]int64
	if s := l.events[call.Args[2]]; s != nil {
		samples = s.samples
	}
	call.Array(len(samples))
	for _, sample := range samples {
		call.Array(2)
		ints(call, sample[:]...)
	}
}

func (l *slowLog) resetEvents(call *command.Call) {
	before, names := len(l.events), call.Args[2:]
	maps.DeleteFunc(l.events, func(event string, _ *spikes) bool { return len(names) == 0 || slices.Contains(names, event) })
	call.Int(int64(before - len(l.events)))
}
