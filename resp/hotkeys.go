package resp

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
	"github.com/inred-go/inred/sketch/topk"
)

const hotFlags = command.Admin | command.NoScript

var hotKeySpecs = []command.Spec{
	container("hotkeys"),
	spec("hotkeys|start", -2, hotFlags, (*client).startHotKeys),
	spec("hotkeys|stop", 2, hotFlags, (*client).stopHotKeys),
	spec("hotkeys|get", 2, hotFlags, (*client).getHotKeys),
	spec("hotkeys|reset", 2, hotFlags, (*client).resetHotKeys),
	help("hotkeys",
		"START METRICS <count> [CPU] [NET] [CALLS] [COUNT <k>] [DURATION <seconds>] [SAMPLE <ratio>] [SLOTS <count> <slot> ...]",
		"    Rank keys by the time or the bytes of commands, or by their uses, with those of Go calls.",
		"STOP | GET | RESET", "    End the ranking, return it, or forget it."),
}

// The metrics. Calls is not in Redis.
const (
	byCPU = iota
	byNet
	byCalls
	metricCount
)

var metricNames = [metricCount]string{"CPU", "NET", "CALLS"}

// lapUnit divides the stopwatch's ticks, so that a sketch's count lasts for hours.
const lapUnit = 64

// A ranking is one run of HOTKEYS.
type ranking struct {
	rankingOptions
	running  atomic.Bool
	cancel   context.CancelFunc
	samplers []*observe.Sampler
	watcher  observe.Watcher

	all, selected, sampled cost // of commands that have keys: those in any slot, in the slots, and counted

	mu         sync.Mutex
	tops       [metricCount]*topk.Sketch // nil unless asked for
	begin, end moment
}

type cost struct{ lap, bytes atomic.Int64 }

func (c *cost) add(lap, bytes int64) {
	c.lap.Add(lap)
	c.bytes.Add(bytes)
}

type moment struct {
	at           time.Time
	system, user time.Duration
}

func thisMoment() moment {
	system, user, _ := processorTime() // zero where the system does not tell
	return moment{time.Now(), system, user}
}

func (c *client) startHotKeys(call *command.Call) error {
	const errRunning = command.Error("ERR hotkey tracking session already in progress")
	s := c.server
	old := s.ranking.Load()
	if old != nil && old.running.Load() {
		return errRunning
	}
	opts, err := parseRanking(call.Args[2:], s.opts.Cluster)
	if err != nil {
		return err
	}
	if opts.metrics[byCalls] && c.multi { // joining a sampler takes every lock
		return command.Error("ERR METRICS CALLS cannot be started inside a transaction")
	}
	r := &ranking{rankingOptions: opts, begin: thisMoment()}
	for i, asked := range opts.metrics {
		if asked {
			r.tops[i], _ = topk.New(topk.Options{K: int(opts.k), Width: 4096}) // the options are valid
		}
	}
	if opts.metrics[byCalls] {
		r.watcher.Sampled = r.countUses
		for _, store := range s.set.All() {
			r.samplers = append(r.samplers, observe.SamplerOf(bridge.Scope(store).Keyspace()))
		}
	}
	lasts := time.Duration(math.MaxInt64)
	if opts.seconds > 0 {
		lasts = time.Duration(opts.seconds) * time.Second
	}
	var life context.Context
	life, r.cancel = context.WithTimeout(s.life, lasts)
	r.running.Store(true)
	if !s.ranking.CompareAndSwap(old, r) {
		r.cancel()
		return errRunning
	}
	context.AfterFunc(life, func() { r.stop() })
	for _, sampler := range r.samplers {
		sampler.Watch(&r.watcher)
	}
	call.OK()
	return nil
}

// stop reports whether the ranking was running.
func (r *ranking) stop() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.running.Swap(false) {
		return false
	}
	r.end = thisMoment()
	r.watcher.Stop()
	r.cancel()
	return true
}

// freshRanking returns the server's ranking, or nil, with the latest samples in it.
func (c *client) freshRanking() *ranking {
	r := c.server.ranking.Load()
	if r != nil && !c.multi {
		for _, sampler := range r.samplers {
			sampler.Flush()
		}
	}
	return r
}

func (c *client) stopHotKeys(call *command.Call) error {
	if r := c.freshRanking(); r != nil && r.stop() {
		call.OK()
	} else {
		call.Null()
	}
	return nil
}

func (c *client) resetHotKeys(call *command.Call) error {
	r := c.server.ranking.Load()
	if r != nil && r.running.Load() {
		return command.Error("ERR hotkey tracking session in progress, stop tracking first")
	}
	c.server.ranking.CompareAndSwap(r, nil)
	call.OK()
	return nil
}

// count shares a command's time by the stopwatch, and its bytes, among its keys.
func (r *ranking) count(cmd *command.Command, args []string, lap uint64, replyBytes int) {
	var buf [8]string
	keys := cmd.AppendKeys(buf[:0], args)
	if len(keys) == 0 {
		return
	}
	took, bytes := max(int64(lap), 0), int64(requestBytes(args)+max(replyBytes, 0)) // the counters of two cores may differ
	r.all.add(took, bytes)
	if !r.selects(keys[0]) {
		return
	}
	r.selected.add(took, bytes)
	if rand.Int64N(r.ratio) != 0 {
		return
	}
	r.sampled.add(took, bytes)
	shares := [...]int64{byCPU: (took + lapUnit/2) / lapUnit, byNet: bytes}
	r.mu.Lock()
	defer r.mu.Unlock()
	for metric, share := range shares {
		if top := r.tops[metric]; top != nil {
			for _, key := range keys {
				top.AddN(key, uint64(max(share/int64(len(keys)), 1)))
			}
		}
	}
}

// requestBytes returns the length of a command as an array of bulk strings.
func requestBytes(args []string) int {
	header := func(n int) (length int) {
		for length = len("$0\r\n"); n >= 10; n /= 10 {
			length++
		}
		return length
	}
	total := header(len(args))
	for _, arg := range args {
		total += header(len(arg)) + len(arg) + len("\r\n")
	}
	return total
}

func (r *ranking) countUses(_ *keyspace.Keyspace, uses []observe.Use) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, u := range uses {
		if head, _ := u.Key.Head(); r.selects(head) {
			r.tops[byCalls].AddN(string(u.Key), uint64(u.Weight))
		}
	}
}

func (c *client) getHotKeys(call *command.Call) error {
	r := c.freshRanking()
	if r == nil {
		call.Null()
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	end := r.end
	if r.running.Load() {
		end = thisMoment()
	}
	micros := func(lap int64) int64 { return c.server.slow.watch.duration(uint64(lap)).Microseconds() }
	number := func(n int64) func() { return func() { call.Int(n) } }
	top := func(metric int, item func(topk.Item) (string, int64)) func() {
		return func() {
			items := r.tops[metric].List()
			call.Array(2 * len(items))
			for _, each := range items {
				key, n := item(each)
				call.Bulk(key)
				call.Int(n)
			}
		}
	}
	type field struct {
		name  string
		shown bool
		write func()
	}
	some, sampled, cpu, net := r.slots != nil, r.slots != nil && r.ratio > 1, r.metrics[byCPU], r.metrics[byNet]
	fields := slices.DeleteFunc([]field{
		{"tracking-active", true, number(oneIf(r.running.Load()))},
		{"sample-ratio", true, number(r.ratio)},
		{"selected-slots", true, func() { writeSlotRanges(call, r.slots) }},
		{"sampled-commands-selected-slots-us", sampled, number(micros(r.sampled.lap.Load()))},
		{"all-commands-selected-slots-us", some, number(micros(r.selected.lap.Load()))},
		{"all-commands-all-slots-us", true, number(micros(r.all.lap.Load()))},
		{"net-bytes-sampled-commands-selected-slots", sampled, number(r.sampled.bytes.Load())},
		{"net-bytes-all-commands-selected-slots", some, number(r.selected.bytes.Load())},
		{"net-bytes-all-commands-all-slots", true, number(r.all.bytes.Load())},
		{"collection-start-time-unix-ms", true, number(r.begin.at.UnixMilli())},
		{"collection-duration-ms", true, number(end.at.Sub(r.begin.at).Milliseconds())},
		{"total-cpu-time-user-ms", cpu, number((end.user - r.begin.user).Milliseconds())},
		{"total-cpu-time-sys-ms", cpu, number((end.system - r.begin.system).Milliseconds())},
		{"total-net-bytes", net, func() { call.Int(int64(r.tops[byNet].Total())) }},
		{"by-cpu-time-us", cpu, top(byCPU, func(i topk.Item) (string, int64) { return i.Name, max(micros(int64(i.Count)*lapUnit), 1) })},
		{"by-net-bytes", net, top(byNet, func(i topk.Item) (string, int64) { return i.Name, int64(i.Count) })},
		{"by-calls", r.metrics[byCalls], top(byCalls, func(i topk.Item) (string, int64) {
			key, length := observe.ShortName(i.Name).Head()
			if length > len(key) {
				key += fmt.Sprintf("... (%d more bytes)", length-len(key))
			}
			return key, int64(i.Count)
		})},
	}, func(f field) bool { return !f.shown })
	call.Array(1) // for each node
	call.Map(len(fields))
	for _, f := range fields {
		call.Bulk(f.name)
		f.write()
	}
	return nil
}

// writeSlotRanges writes each run as its first and last slot, or as its only one.
func writeSlotRanges(call *command.Call, chosen []int64) {
	var runs [][]int64
	for i, slot := range chosen {
		if i > 0 && chosen[i-1] == slot-1 {
			runs[len(runs)-1] = []int64{runs[len(runs)-1][0], slot}
		} else {
			runs = append(runs, []int64{slot})
		}
	}
	if chosen == nil {
		runs = [][]int64{{0, slots - 1}}
	}
	call.Array(len(runs))
	for _, run := range runs {
		call.Array(len(run))
		ints(call, run...)
	}
}
