package inspect

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// A SlowCall is the slowest call of one command from one line of code.
type SlowCall struct {
	// Command is the Go method, such as "ZUnionStore", "Atomic" or "cache.Delete".
	Command string
	// Caller is the function that called it, or "a client" of package resp. Source is its file and line.
	Caller, Source string
	// Key is one of the call's keys, if it named any.
	Key Name
	// Took leaves out the wait for locks and for the log, but not that for a processor.
	Took time.Duration
	Time time.Time
	// Count is how many such calls were slow.
	Count int64
}

// maxSites bounds the places that a minute's record has.
const maxSites = 256

type site struct{ command, source string }

// slowCalls keeps one call for each place and minute, so that a flood of slightly
// slow calls cannot push out a very slow one.
type slowCalls struct {
	mu      sync.Mutex
	minutes []slowMinute
}

type slowMinute struct {
	start time.Time
	calls map[site]SlowCall
}

func merge(calls map[site]SlowCall, call SlowCall) {
	at := site{call.Command, call.Source}
	old := calls[at]
	count := old.Count + call.Count
	if old.Took > call.Took {
		call = old
	}
	call.Count = count
	calls[at] = call
}

func slowestFirst(a, b SlowCall) int { return cmp.Compare(b.Took, a.Took) }

// add runs on the goroutine that made the call.
func (s *slowCalls) add(slow keyspace.SlowCall) {
	call := callOnStack()
	if call.Command == "" { // the store's own work, such as expiry
		return
	}
	call.Key, call.Took, call.Time, call.Count = nameOf(slow.Key), slow.Took, time.Now(), 1
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget()
	if len(s.minutes) == 0 || time.Since(s.minutes[len(s.minutes)-1].start) >= time.Minute {
		s.minutes = append(s.minutes, slowMinute{call.Time, map[site]SlowCall{}})
	}
	calls := s.minutes[len(s.minutes)-1].calls
	merge(calls, call)
	if len(calls) > maxSites {
		quickest := slices.MaxFunc(slices.Collect(maps.Values(calls)), slowestFirst)
		delete(calls, site{quickest.Command, quickest.Source})
	}
}

func (s *slowCalls) forget() {
	s.minutes = slices.DeleteFunc(s.minutes, func(m slowMinute) bool { return time.Since(m.start) > memory })
}

func (s *slowCalls) list() []SlowCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget()
	all := map[site]SlowCall{}
	for _, m := range s.minutes {
		for _, call := range m.calls {
			merge(all, call)
		}
	}
	return slices.SortedFunc(maps.Values(all), slowestFirst)[:min(len(all), listed)]
}

var module = reflect.TypeFor[inred.Store]().PkgPath()

// callOnStack names the outermost public function among the library's frames at
// the top of the stack, and the frame that called it.
func callOnStack() (call SlowCall) {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	var handler string // of a client's command, in case that calls no public method
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		pkg, name := splitFunction(frame.Function)
		dir, ours := strings.CutPrefix(pkg+"/", module+"/")
		top, _, _ := strings.Cut(dir, "/")
		switch {
		case slices.Contains([]string{"runtime", "sync", "slices", "maps", "time"}, pkg):
		case !ours || strings.HasSuffix(frame.File, "_test.go") || slices.Contains([]string{"examples", "test", "bench", "interop"}, top):
			call.Caller = frame.Function[strings.LastIndexByte(pkg, '/')+1:]
			call.Source = fmt.Sprintf("%s:%d", frame.File, frame.Line)
			return call
		case top == "inspect":
			return SlowCall{}
		case dir == "internal/command/" && name == "Run":
			return SlowCall{Command: cmp.Or(call.Command, handler), Caller: "a client"}
		case strings.Contains(dir, "internal/") && dir != "internal/command/":
		case !token.IsExported(name) || top == "internal":
			if !strings.HasPrefix(name, "func") && token.IsIdentifier(name) {
				handler = name
			}
		case top == "":
			call.Command = name
		default:
			call.Command = top + "." + name
		}
	}
	return call
}

// splitFunction turns "a/b.(*T[...]).M" into "a/b" and "M".
func splitFunction(function string) (pkg, name string) {
	function = strings.TrimSuffix(strings.ReplaceAll(function, "[...]", ""), "-fm")
	slash := strings.LastIndexByte(function, '/') + 1
	base, _, _ := strings.Cut(function[slash:], ".")
	return function[:slash] + base, function[strings.LastIndexByte(function, '.')+1:]
}
