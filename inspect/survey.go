package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inred-go/inred/internal/base/goroutine"
	"github.com/inred-go/inred/internal/base/pace"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

const (
	keysPerStep = 256
	leastSample = 100_000
	// A walk starts over if nobody has asked for it for so long.
	abandoned = 30 * time.Second
	maxWalks  = 8
)

// A surveyor walks the keys for one request at a time, a stint for each. So a
// page that stays open gets through a store of any size.
type surveyor struct {
	depth depth
	stint time.Duration
	turn  chan struct{}  // holds a token while the walks are in use
	task  goroutine.Task // of the goroutine that has the turn
	walks map[string]*walk
}

// A walk is the state of one pattern.
type walk struct {
	census *census // nil between two passes
	shown  Contents
	keys   int64     // in the store when the walk began
	last   time.Time // when a stint ended
}

func newSurveyor(d depth) *surveyor {
	return &surveyor{depth: d, stint: 200 * time.Millisecond, turn: make(chan struct{}, 1), walks: map[string]*walk{}}
}

// survey works on a goroutine, because a transaction can hold a walk up for any
// time and the request must not wait for that. The turn bounds them to one.
// If that transaction is the caller's own, the error is ErrDeadlock.
func (s *surveyor) survey(ctx context.Context, ks *keyspace.Keyspace, pattern string) (Contents, error) {
	if ctx.Err() != nil {
		return Contents{}, context.Cause(ctx)
	}
	asked := time.Now()
	var err error
	deadlock := s.task.Wait(func() {
		select {
		case s.turn <- struct{}{}:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	})
	if err != nil || deadlock != nil {
		return Contents{}, cmp.Or(err, deadlock)
	}
	var contents Contents
	done := make(chan error, 1)
	go func() {
		s.task.Start()
		var err error
		defer func() {
			if v := recover(); v != nil { // from a codec, or a listener to expiries
				err = fmt.Errorf("inspect: reading the keys: panic: %v", v)
			}
			if err != nil {
				delete(s.walks, pattern)
			}
			s.task.Finish()
			<-s.turn
			done <- err
		}()
		contents, err = s.advance(ctx, ks, parsePattern(pattern), asked)
	}()
	deadlock = s.task.Wait(func() {
		select {
		case err = <-done:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	})
	if err != nil || deadlock != nil {
		return Contents{}, cmp.Or(err, deadlock)
	}
	return contents, nil
}

func (s *surveyor) advance(ctx context.Context, ks *keyspace.Keyspace, p pattern, asked time.Time) (Contents, error) {
	scope, keys := ks.Scope(), ks.Counters().Keys
	if p.exact {
		return s.lookUp(&scope, p)
	}
	w := s.walkOf(p.text, keys)
	if w.last.After(asked) { // the request before this one has done its work
		return w.shown.clone(), nil
	}
	if w.census == nil {
		w.census = newCensus(p)
	}
	c := w.census
	var pacer pace.Pacer
	for start := time.Now(); ; pacer.Step() {
		var err error
		c.now = ks.Time().UnixMilli()
		if c.cursor, err = scope.Survey(c.cursor, keysPerStep, c.count); err != nil {
			return Contents{}, err
		}
		stint := s.stint
		if c.examined < leastSample { // on busy processors
			stint *= 3
		}
		if c.cursor == 0 || ctx.Err() != nil || time.Since(start) >= stint {
			break
		}
	}
	if err := s.describe(&scope, c); err != nil {
		return Contents{}, err
	}
	switch {
	case c.cursor == 0:
		w.shown, w.census, w.keys = c.contents(true, keys), nil, keys
	case w.shown.Sampled || w.last.IsZero(): // a whole count is better, though older
		w.shown = c.contents(false, keys)
	}
	w.last = time.Now()
	return w.shown.clone(), nil
}

// walkOf returns a new walk unless the pattern has one that still describes the store.
func (s *surveyor) walkOf(pattern string, keys int64) *walk {
	w := s.walks[pattern]
	if w != nil && time.Since(w.last) < abandoned && max(keys-w.keys, w.keys-keys) <= w.keys/4 {
		return w
	}
	delete(s.walks, pattern)
	if len(s.walks) == maxWalks {
		oldest, since := "", time.Duration(-1)
		for pattern, w := range s.walks {
			if d := time.Since(w.last); d > since {
				oldest, since = pattern, d
			}
		}
		delete(s.walks, oldest)
	}
	w = &walk{keys: keys}
	s.walks[pattern] = w
	return w
}

func (s *surveyor) lookUp(scope *keyspace.Scope, p pattern) (Contents, error) {
	c := newCensus(p)
	facts, err := scope.Inspect(p.literal, func(k *keyspace.Key) (keyspace.KeyFacts, error) {
		return keyspace.KeyFacts{Name: p.literal, Kind: k.Entry().Kind(), Size: k.Entry().Size(), Deadline: k.Deadline()}, nil
	})
	if err == nil {
		c.now = scope.Keyspace().Time().UnixMilli()
		c.count(facts)
		err = s.describe(scope, c)
	}
	if err != nil && !errors.Is(err, keyspace.ErrNotFound) {
		return Contents{}, err
	}
	return c.contents(true, 0), nil
}

// describe completes the keys that are new among the biggest.
func (s *surveyor) describe(scope *keyspace.Scope, c *census) error {
	room := glimpse
	if c.all.Keys == 1 {
		room = closeUp
	}
	for i := range c.biggest {
		f := &c.biggest[i]
		if f.name == nil {
			continue
		}
		name := *f.name
		f.Name, f.name = nameOf(name), nil
		if s.depth == brief {
			continue
		}
		err := f.describe(scope, name, s.depth, room)
		if err != nil && !errors.Is(err, keyspace.ErrNotFound) {
			return err
		}
	}
	return nil
}
