package resp

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/ticks"
	"github.com/inred-go/inred/internal/command"
)

const watchFlags = anytime | command.Admin

var slowSpecs = []command.Spec{
	container("slowlog"),
	spec("slowlog|get", -2, watchFlags, (*client).getSlowLog),
	spec("slowlog|len", 2, watchFlags, locked(func(l *slowLog, call *command.Call) { call.Int(int64(len(l.entries))) })),
	spec("slowlog|reset", 2, watchFlags, locked(func(l *slowLog, call *command.Call) {
		l.entries = nil
		call.OK()
	})),
	help("slowlog", "GET [<count>]", "    Return the latest slow commands.", "LEN | RESET", "    Count or forget them."),
}

// A slowLog keeps what SLOWLOG and LATENCY tell.
type slowLog struct {
	watch stopwatch
	// In microseconds, entries and milliseconds, as CONFIG has them.
	slowerThan, maxLen, spikeFrom atomic.Int64
	suspect                       atomic.Int64 // the lower of the two thresholds, in microseconds

	mu      sync.Mutex
	entries []slowEntry // the oldest first
	nextID  int64
	events  map[string]*spikes
}

type slowEntry struct {
	id, at, micros int64
	args           []string
	addr, name     string
}

// A stopwatch times commands by the processor's counter, which is far cheaper than
// the clock. The two are compared now and then, for the counter's rate.
type stopwatch struct {
	origin  time.Time
	counter uint64 // at the origin
}

func (w *stopwatch) now() uint64 {
	if ticks.Window == 0 {
		return uint64(time.Since(w.origin))
	}
	return ticks.Now()
}

// tick returns the nanoseconds for which one step of now stands.
func (w *stopwatch) tick() float64 {
	return float64(time.Since(w.origin)) / float64(max(w.now()-w.counter, 1))
}

func (w *stopwatch) duration(n uint64) time.Duration { return time.Duration(float64(n) * w.tick()) }

func (l *slowLog) init() {
	l.watch = stopwatch{time.Now(), ticks.Now()}
	l.slowerThan.Store(10_000)
	l.maxLen.Store(128)
	l.events = map[string]*spikes{}
	l.retune()
}

// retune follows a change of the thresholds.
func (l *slowLog) retune() {
	l.mu.Lock()
	defer l.mu.Unlock()
	micros := int64(math.MaxInt64)
	if n := l.slowerThan.Load(); n >= 0 {
		micros = n
	}
	if n := l.spikeFrom.Load(); n > 0 {
		micros = min(micros, min(n, math.MaxInt32)*1e3)
	}
	l.suspect.Store(micros)
}

func (l *slowLog) setting(name string, value *atomic.Int64, least int64) command.Setting {
	s := bound(name, value, command.Between(least, math.MaxInt64))
	parse := s.Parse
	s.Parse = func(text string) (func(), error) {
		apply, err := parse(text)
		return func() {
			apply()
			l.retune()
		}, err
	}
	return s
}

// noteSlow records a command that took so long, if that is slow.
func (c *client) noteSlow(cmd *command.Command, args []string, took time.Duration) {
	l := &c.server.slow
	if cmd.Flags&command.SkipSlowlog != 0 {
		return
	}
	at := time.Now().Unix()
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := l.slowerThan.Load(); n >= 0 && took.Microseconds() >= n {
		addr, _ := c.addrs()
		l.entries = append(l.entries, slowEntry{l.nextID, at, took.Microseconds(), abridged(redacted(cmd, args)), addr, c.name})
		l.entries, l.nextID = l.entries[max(int64(len(l.entries))-l.maxLen.Load(), 0):], l.nextID+1
	}
	if n := l.spikeFrom.Load(); n > 0 && took.Milliseconds() >= n {
		event := "command"
		if cmd.Flags&command.Fast != 0 {
			event = "fast-command"
		}
		l.addSpike(event, at, took.Milliseconds())
	}
}

// abridged returns a copy of arguments, cut as in Redis.
func abridged(args []string) []string {
	const maxArgs, maxBytes = 32, 128
	kept := slices.Clone(args[:min(len(args), maxArgs)])
	for i, arg := range kept {
		kept[i] = strings.Clone(arg[:min(len(arg), maxBytes)])
		if len(arg) > maxBytes {
			kept[i] += fmt.Sprintf("... (%d more bytes)", len(arg)-maxBytes)
		}
	}
	if len(args) > maxArgs {
		kept[maxArgs-1] = fmt.Sprintf("... (%d more arguments)", len(args)-maxArgs+1)
	}
	return kept
}

func locked(run func(*slowLog, *command.Call)) func(*client, *command.Call) error {
	return func(c *client, call *command.Call) error {
		l := &c.server.slow
		l.mu.Lock()
		defer l.mu.Unlock()
		run(l, call)
		return nil
	}
}

func (c *client) getSlowLog(call *command.Call) error {
	count, ok := int64(10), true
	if len(call.Args) > 3 {
		return unknownSubcommand(call.Args)
	} else if len(call.Args) == 3 {
		count, ok = number.ParseInt(call.Args[2])
	}
	if !ok || count < -1 {
		return command.Error("ERR count should be greater than or equal to -1")
	}
	return locked(func(l *slowLog, call *command.Call) {
		latest := l.entries
		if n := int64(len(latest)); count >= 0 && count < n {
			latest = latest[n-count:]
		}
		call.Array(len(latest))
		for _, e := range slices.Backward(latest) {
			call.Array(6)
			ints(call, e.id, e.at, e.micros)
			call.Strings(e.args)
			bulks(call, e.addr, e.name)
		}
	})(c, call)
}

func ints(call *command.Call, items ...int64) {
	for _, n := range items {
		call.Int(n)
	}
}
