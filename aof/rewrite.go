package aof

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/snapshot"
)

// Rewrite replaces the log with a snapshot and the commands that follow it.
// Writes go on meanwhile. It waits for a rewrite or a save that is running, and
// if it fails or ctx ends, the log is as good as before.
func (s *Store) Rewrite(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	// First, in case the caller is inside a save: whoever has the turn may be waiting for that.
	err := bridge.Scope(s.Store).Keyspace().AwaitSave(ctx)
	if err == nil {
		err = s.rewriteInTurn(ctx)
	}
	if err != nil && s.life.Err() != nil {
		return inred.ErrClosed
	}
	return err
}

func (s *Store) rewriteInTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := cmp.Or(s.life.Err(), ctx.Err(), s.journal.Err()); err != nil {
		return err
	}
	return s.rewrite(ctx)
}

func (s *Store) rewrite(ctx context.Context) error {
	d, j := s.dir, &s.journal
	next, err := d.extend()
	if err != nil {
		return err
	}
	// The file is listed, so it takes over even if no snapshot comes of it.
	switchFiles := sync.OnceFunc(func() { j.switchTo(next) })
	defer j.awaitSwitch()
	defer switchFiles()

	old := d.manifest
	m := manifest{old.prefix, old.basePart(old.lastIncr()), []part{old.incrPart(old.lastIncr())}}
	var saved snapshot.Progress
	err = d.replace(d.path(m.base.name), func(w io.Writer) (err error) {
		saved, err = s.set.Save(ctx, w, snapshot.WriteOptions{Budget: s.opts.RewriteBudget, Started: switchFiles})
		return err
	})
	if err != nil {
		return err
	}
	replaced := j.awaitSwitch()
	if err := d.commit(m); err != nil {
		return err
	}
	if old.base.name == old.prefix { // an adopted log in a single file
		_ = os.Remove(d.path(old.base.name)) // if it stays, the manifest still takes precedence
	}
	d.tidy()
	j.size.Add(-replaced)
	s.baseSize.Store(saved.Bytes)
	s.rewrites.Add(1)
	return nil
}

func (s *Store) rewriteIsDue() bool {
	size, least, percent := s.journal.size.Load(), s.opts.RewriteMinBytes, s.opts.RewritePercent
	return least > 0 && percent > 0 && size >= least && size*100/int64(percent) >= s.baseSize.Load() && s.journal.Err() == nil
}

func (s *Store) rewriteIfDue() {
	if s.rewriteIsDue() {
		poke(s.due)
	}
}

func (s *Store) rewriteInBackground() {
	// Each failure leaves one more file of commands, so retries slow down.
	const firstPause, longestPause = time.Second, 10 * time.Minute
	var retry <-chan time.Time
	for due, pause := s.due, firstPause; ; {
		select {
		case <-s.life.Done():
			return
		case <-due:
		case <-retry:
		}
		if due = s.due; !s.rewriteIsDue() {
			continue
		}
		if err := s.Rewrite(s.life); err == nil {
			pause = firstPause
		} else if s.life.Err() == nil {
			s.opts.Logger.Warn("aof: a rewrite failed", "dir", s.dir.root, "error", err, "retry", pause)
			due, retry, pause = nil, time.After(pause), min(2*pause, longestPause)
		}
	}
}
