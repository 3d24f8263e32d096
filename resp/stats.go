package resp

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/command"
)

// maxErrorCodes bounds the codes counted, since scripts can make them up.
const maxErrorCodes = 128

// A counter counts the calls of one command.
type counter struct {
	rejected, failed atomic.Int64
	calls            atomic.Pointer[histogram] // nil before the first
}

// count counts a call that began and ended at two readings of the stopwatch, and
// returns how long it took.
func (c *client) count(cmd *command.Command, began, ended uint64, err error) time.Duration {
	const callsPerTick = 64 // since reading the clock can cost as much as a call
	if c.counted%callsPerTick == 0 {
		c.tick = c.server.slow.watch.tick()
	}
	c.counted++
	took := time.Duration(float64(max(int64(ended-began), 0)) * c.tick) // the counters of two cores may differ
	n := &c.counters[cmd.ID]
	if n.calls.Load() == nil {
		n.calls.CompareAndSwap(nil, new(histogram))
	}
	n.calls.Load().add(took)
	if err != nil {
		n.failed.Add(1)
	}
	return took
}

// stats are the figures of INFO that the server keeps.
type stats struct {
	connections, refused, cutOff atomic.Int64
	inAtReset, outAtReset        atomic.Int64
	saved                        atomic.Int64       // writes that had been counted at the last save
	commands                     []*command.Command // by ID

	mu      sync.Mutex
	stripes [16][]counter // by client, so that cores seldom share a line
	errors  int64
	codes   map[string]int64
	peak    int64 // of the bytes in use, whenever someone has asked
}

func (s *stats) stripe(client int64) []counter {
	s.mu.Lock()
	defer s.mu.Unlock()
	stripe := &s.stripes[client%int64(len(s.stripes))]
	if *stripe == nil {
		*stripe = make([]counter, len(s.commands))
	}
	return *stripe
}

func (s *stats) failed(err error) {
	code, _, _ := strings.Cut(command.Text(err), " ")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.errors++; s.codes == nil {
		s.codes = map[string]int64{}
	}
	if len(code) <= 32 && isPlain(code) && (s.codes[code] > 0 || len(s.codes) < maxErrorCodes) {
		s.codes[strings.Clone(code)]++
	}
}

func (s *stats) errorCounts() (total int64, byCode map[string]int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.errors, maps.Clone(s.codes)
}

// A usage is the sum of a command's counters.
type usage struct {
	calls, rejected, failed, nanos int64
	counts                         [buckets]int64
}

func (s *stats) usages() []usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]usage, len(s.commands))
	for _, stripe := range &s.stripes {
		for id := range stripe {
			n, sum := &stripe[id], &all[id]
			sum.rejected += n.rejected.Load()
			sum.failed += n.failed.Load()
			if h := n.calls.Load(); h != nil {
				sum.nanos += h.nanos.Load()
				for i := range h.counts {
					count := h.counts[i].Load()
					sum.counts[i] += count
					sum.calls += count
				}
			}
		}
	}
	return all
}

func (s *stats) notePeak(bytes int64) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peak = max(s.peak, bytes)
	return s.peak
}

// writes counts the write commands that have succeeded since the last reset.
func (s *stats) writes() (n int64) {
	for id, u := range s.usages() {
		if s.commands[id].Flags&command.Write != 0 {
			n += u.calls - u.failed
		}
	}
	return n
}

// changes counts the writes since the last save.
func (s *stats) changes() int64 { return s.writes() - s.saved.Load() }

// traffic returns the bytes that all clients have ever sent and been sent.
func (s *Server) traffic() (in, out int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in, out = s.departed.in, s.departed.out
	for _, c := range s.clients {
		in, out = in+c.sight().received, out+c.out.total()
	}
	return in, out
}

func (s *Server) resetStats() {
	in, out := s.traffic()
	s.stats.inAtReset.Store(in)
	s.stats.outAtReset.Store(out)
	s.stats.saved.Add(-s.stats.writes())
	s.stats.reset()
}

func (s *stats) reset() {
	zero := func(figures ...*atomic.Int64) {
		for _, figure := range figures {
			figure.Store(0)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.errors, s.codes, s.peak = 0, nil, 0
	zero(&s.connections, &s.refused, &s.cutOff)
	for _, stripe := range &s.stripes {
		for id := range stripe {
			n := &stripe[id]
			zero(&n.rejected, &n.failed)
			if n.calls.Load() != nil {
				n.calls.Store(new(histogram))
			}
		}
	}
}
