package inspect

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"net/http"
	"runtime"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
)

// Options configure an Inspector. A zero field means the default.
type Options struct {
	// Title names the store on the page.
	Title string
	// ShowValues lets a search show the beginnings of values.
	ShowValues bool
	// SlowerThan is the time from which a call counts as slow. The default is a
	// millisecond. If it is negative no call is timed, which makes most writes, and
	// reads of large collections, a little faster.
	SlowerThan time.Duration
}

// An Inspector watches one store. It is safe for concurrent use.
//
// It has no goroutine and does not keep the store alive. It samples the store's calls
// until it or the store is closed or garbage collected.
type Inspector struct {
	opts     Options
	sampler  *observe.Sampler
	watcher  *observe.Watcher
	history  *history
	hot      *hotKeys
	slow     *slowCalls
	overview *surveyor
	searches *surveyor // apart, since a search waits for a key that a transaction holds
	page     func() *template.Template
}

// Handler is New for those who want only the page.
func Handler(store *inred.Store, opts Options) http.Handler { return New(store, opts) }

// New starts watching a store.
func New(store *inred.Store, opts Options) *Inspector {
	opts.SlowerThan = cmp.Or(opts.SlowerThan, time.Millisecond)
	ks := keyspaceOf(store)
	// The watcher refers to these and not to the Inspector, so that that can be collected.
	past, hot, slow := newHistory(ks), newHotKeys(), new(slowCalls)
	w := &observe.Watcher{Sampled: func(ks *keyspace.Keyspace, uses []observe.Use) {
		past.add(ks, uses)
		hot.add(uses)
	}}
	if opts.SlowerThan > 0 {
		w.Slow, w.SlowerThan = slow.add, opts.SlowerThan
	}
	in := &Inspector{
		opts: opts, sampler: observe.SamplerOf(ks), watcher: w, history: past, hot: hot, slow: slow,
		overview: newSurveyor(brief), searches: newSurveyor(described), page: pageOnce(),
	}
	if opts.ShowValues {
		in.searches.depth = withValues
	}
	in.sampler.Watch(w)
	runtime.AddCleanup(in, (*observe.Watcher).Stop, w)
	return in
}

// Close stops the sampling. Later calls get inred.ErrClosed.
func (in *Inspector) Close() {
	in.watcher.Stop()
	in.sampler.Flush()
}

func (in *Inspector) keyspace() (*keyspace.Keyspace, error) {
	ks := in.sampler.Keyspace()
	if ks == nil || in.watcher.Stopped() {
		return nil, inred.ErrClosed
	}
	return ks, nil
}

// A Report is all that the first page shows.
type Report struct {
	Time time.Time
	// Problems say in a sentence each what needs an operator. A healthy store has none.
	Problems []string
	Vitals
	Process Process
	// History covers the last five minutes, and ends at Time.
	History []Point
	// Hot are the most used keys, the hottest first.
	Hot []HotKey
	// Slow are the slow calls of the last five minutes, the slowest first.
	Slow []SlowCall

	Contents Contents
	// ContentsErr is why Contents is empty, if the keys could not be read.
	ContentsErr string
}

// Report describes the store. It walks the keys as Find does. If that fails or ctx
// ends first, only Contents is missing. Its only error is inred.ErrClosed.
func (in *Inspector) Report(ctx context.Context) (Report, error) {
	ks, err := in.keyspace()
	if err != nil {
		return Report{}, err
	}
	contents, err := in.overview.survey(ctx, ks, "*")
	in.sampler.Flush()
	r := Report{
		Time: time.Now(), Vitals: vitalsOf(ks), Process: readProcess(),
		Hot: in.hot.list(), Slow: in.slow.list(), Contents: contents, ContentsErr: observe.Text(err),
	}
	r.History = in.history.until(r.Time, &r.Vitals, r.Process)
	r.Problems = r.problems()
	return r, nil
}

// Find describes the keys that match a glob pattern as in Redis, in which \xNN
// also stands for a byte. A pattern without wildcards is looked up at once.
//
// Any other takes a walk over the keys, which holds no lock for more than a few
// hundred of them and stops after about a fifth of a second. If that was not enough the
// result is Sampled, and the next call with the same pattern walks on.
func (in *Inspector) Find(ctx context.Context, pattern string) (Contents, error) {
	ks, err := in.keyspace()
	if err != nil {
		return Contents{}, err
	}
	if len(pattern) > maxPattern {
		return Contents{}, fmt.Errorf("%w: a pattern is at most %d bytes long", inred.ErrInvalid, maxPattern)
	}
	return in.searches.survey(ctx, ks, pattern)
}

func (r *Report) problems() (all []string) {
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	if r.Log != nil && r.Log.Err != "" {
		add("The log has failed, so writes are refused: %s", r.Log.Err)
	}
	if link := r.Replica; link != nil {
		if link.Err != "" {
			add("The replica of %s is %s: %s", link.Primary, link.State, link.Err)
		} else if link.State != "streaming" {
			add("The replica of %s is %s, so it shows no new writes.", link.Primary, link.State)
		}
		if link.Stale {
			add("The replica is too stale, so reads fail.")
		}
	}
	if r.Saves.Err != "" {
		add("The last save failed: %s", r.Saves.Err)
	}
	if n := change(r.History, time.Minute).Refused; n > 0 {
		add("The store is full, and refused %s in the last minute.", plural(n, "write"))
	}
	if p := r.Process; p.Limit > 0 && float64(p.Heap) > 0.9*float64(p.Limit) {
		add("The live heap is %s of GOMEMLIMIT, so the collector runs almost without pause.", percent(ratio(p.Heap, p.Limit)))
	}
	return all
}
