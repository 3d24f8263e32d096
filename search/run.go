package search

import (
	"errors"
	"math"
	"sync"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// errStale means that the store has moved on, and the query must run again.
var errStale = errors.New("search: the answer is out of date")

// A run is the state of one query. Runs are pooled, so that a query allocates
// only its answer.
type run struct {
	planner
	index *Index
	scope keyspace.Scope
	build *build // how far the contents are built; nil if all the way

	root  []node // one: the query's matches that are alive
	asked []node // one: its matches, dead or alive
	dead  []node // none or one: the hashes that are dead but not yet collected

	gone    map[string]bool // keys whose fields are all dead, which a replica keeps
	counted int             // matches, if a sort has visited them all
	chosen  []uint32
	best    []ranked
	large   []largeHit
}

var runs = sync.Pool{New: func() any { return new(run) }}

func (x *Index) newRun() *run {
	r := runs.Get().(*run)
	r.index, r.scope = x, x.scope
	return r
}

func (r *run) release() {
	r.index, r.scope, r.gone = nil, keyspace.Scope{}, nil
	empty(&r.large)
	runs.Put(r)
}

// begin locks the index for reading and plans a query. Unless it fails, end must follow.
func (r *run) begin(q *Query) error {
	now, err := r.lock(true)
	if err != nil {
		return err
	}
	r.asked = r.take(1)
	r.plan(&r.asked[0], q, required)
	r.root = r.asked
	if r.findDead(now) {
		r.root = r.take(1)
		parts := r.take(2)
		parts[0] = r.asked[0]
		r.not(&parts[1], r.dead)
		r.and(&r.root[0], parts)
	}
	if err := r.err; err != nil {
		r.end()
		return err
	}
	return nil
}

func (r *run) end() {
	r.forget()
	r.root, r.asked, r.dead = nil, nil, nil
	r.chosen, r.counted = r.chosen[:0], 0
	if cap(r.chosen) > keptBuffer {
		r.chosen = nil
	}
	r.index.mu.RUnlock()
}

// lock returns the time of the query, by which no hash that is alive has a dead field.
func (r *run) lock(whole bool) (now float64, err error) {
	for now = math.Inf(1); ; {
		if r.contents, r.build, err = r.index.lock(&r.scope, whole); err != nil {
			return 0, err
		}
		if r.deadlines.order.Len() == 0 && r.lapses.order.Len() == 0 {
			return now, nil
		}
		now = min(now, float64(r.scope.Now()))
		lapsed := r.lapsed(now)
		if len(lapsed) == 0 {
			return now, nil
		}
		r.end()
		if err := r.collect(lapsed); err != nil {
			return 0, err
		}
	}
}

// lapsed returns the keys that have a dead field, and may have others.
func (r *run) lapsed(now float64) (keys []string) {
	if !r.lapses.anyBelow(now) {
		return nil
	}
	for id := range r.lapses.order.Between(math.Inf(-1), now-1) {
		if key := r.name(id); !(r.deadlines.at(id) < now) && !r.gone[key] {
			keys = append(keys, key)
		}
	}
	return keys
}

// collect opens keys, so that the store takes their dead fields out.
func (r *run) collect(keys []string) error {
	for _, key := range keys {
		_, err := r.scope.Inspect(key, func(*keyspace.Key) (struct{}, error) { return struct{}{}, nil })
		if errors.Is(err, inred.ErrDeadlock) { // the caller's transaction holds it
			_, err = r.scope.ViewCommitted(&r.index.hook, key, func(*keyspace.Entry) (struct{}, error) { return struct{}{}, nil })
		}
		if errors.Is(err, keyspace.ErrNotFound) {
			if r.gone == nil {
				r.gone = map[string]bool{}
			}
			r.gone[key] = true
		} else if err != nil {
			return err
		}
	}
	return nil
}

// findDead sets r.dead, and reports whether there are any.
func (r *run) findDead(now float64) bool {
	if !r.deadlines.anyBelow(now) && !r.lapses.anyBelow(now) {
		return false
	}
	parts := r.take(2)
	parts[0].between(&r.deadlines, math.Inf(-1), now-1)
	parts[1].between(&r.lapses, math.Inf(-1), now-1)
	r.dead = r.take(1)
	r.or(&r.dead[0], parts)
	return true
}

// total counts the matches. The dead are few as a rule, so it takes them off
// rather than test every match.
func (r *run) total() int {
	if r.counted > 0 {
		return r.counted
	}
	total := r.count(&r.asked[0])
	for i := range r.dead {
		r.each(&r.dead[i], func(id uint32) bool {
			if r.asked[0].has(id) && !r.unparsed.has(id) {
				total--
			}
			return true
		})
	}
	return total
}
