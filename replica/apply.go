package replica

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

// maxFetches bounds how long the stream is held back. Writes that arrive during
// one fetch may call for another, and so on without end.
const maxFetches = 4

// errStepFailed means that a commit did not end, because a step turned out to need a repair.
var errStepFailed = errors.New("a step has failed")

// apply puts the steps that have been read into the Store as one change. If some
// need a repair it reads on, as far as the fetched values call for.
func (f *follower) apply() (err error) {
	var values map[string]fetched
	for fetches := 0; ; {
		p := f.plan()
		if fetches < maxFetches && !p.isCoveredBy(values) {
			fetches++
			if values, err = f.repair(p.unknown, values); err != nil {
				return err
			}
			continue
		}
		if err := f.commit(&p, values); !errors.Is(err, errStepFailed) {
			return err
		}
	}
}

// A plan is what the steps do to the keys whose values are not known here.
type plan struct {
	unknown map[string]int64 // as in follower
	flushed bool
	deleted []string // skipped keys
}

// plan decides which steps can run. One cannot if it reads an unknown value, and
// then what it writes is unknown too.
func (f *follower) plan() plan {
	p, skipped := plan{unknown: maps.Clone(f.unknown)}, f.replica.skipped
	isSkipped := func(key string) bool { return skipped[key] != nil }
	isUnknown := func(key string) bool {
		_, ok := p.unknown[key]
		return ok || isSkipped(key)
	}
	for i := range f.steps {
		s := &f.steps[i]
		s.runs = true
		switch {
		case s.effect == flushes:
			p, skipped = plan{flushed: true}, nil
		case s.effect < obscures && (len(p.unknown)+len(skipped) == 0 || !slices.ContainsFunc(s.keys, isUnknown)):
		case s.effect == deletes:
			for _, key := range s.keys {
				delete(p.unknown, key)
				if isSkipped(key) {
					p.deleted = append(p.deleted, key)
				}
			}
		default:
			s.runs = false
			staysSkipped := s.effect == retimes || s.effect == foreign
			for _, key := range s.written {
				if !staysSkipped || !isSkipped(key) || slices.Contains(p.deleted, key) {
					p.lose(key, s.after.offset)
				}
			}
		}
	}
	return p
}

// lose notes that a key's value is unknown from an offset on.
func (p *plan) lose(key string, offset int64) {
	if p.unknown == nil {
		p.unknown = map[string]int64{}
	}
	if _, ok := p.unknown[key]; !ok {
		p.unknown[strings.Clone(key)] = offset
	}
}

func (p *plan) isCoveredBy(values map[string]fetched) bool {
	for key := range p.unknown {
		if _, ok := values[key]; !ok {
			return false
		}
	}
	return true
}

// commit runs the planned steps and stores the fetched values, in one batch.
func (f *follower) commit(p *plan, values map[string]fetched) error {
	if len(f.steps)+len(values) > 0 {
		if err := f.change(p, values); err != nil {
			return err
		}
	}
	if p.flushed || len(p.deleted)+len(values) > 0 {
		f.account(p, values)
	}
	f.applied, f.unknown = f.read, p.unknown
	f.forget()
	if len(values) > 0 {
		f.publish() // the next repair may come before the next read
	}
	return nil
}

func (f *follower) change(p *plan, values map[string]fetched) error {
	ks := f.replica.ks
	batch, err := ks.Lead(f.lockNames(p, values))
	if err != nil {
		return err
	}
	undoable := len(values) > 0 || !f.isDivisible(p)
	if undoable {
		batch.KeepUndo()
	}
	err = f.run(batch, undoable)
	for key, v := range values {
		if err == nil {
			err = v.store(&batch, key)
		}
	}
	if err != nil && undoable {
		return batch.Abort(err)
	}
	if err := batch.End(err); err != nil {
		return err
	}
	if ks.Over() {
		return fmt.Errorf("the primary's keys have outgrown the Store's bound: %w", inred.ErrOutOfMemory)
	}
	return nil
}

// isDivisible reports whether a commit may stop before any step. It then needs no
// undo, because a command that fails changes nothing.
func (f *follower) isDivisible(p *plan) bool {
	for i := 1; i < len(f.steps); i++ {
		if f.steps[i].after == f.steps[i-1].after {
			return false
		}
	}
	unskips := len(p.deleted) > 0 || p.flushed && len(f.replica.skipped) > 0
	return !unskips && len(f.unknown) == 0 && !slices.ContainsFunc(f.steps, func(s step) bool { return !s.runs })
}

// lockNames returns the keys that a commit uses, or nil for all.
func (f *follower) lockNames(p *plan, values map[string]fetched) []string {
	if p.flushed {
		return nil
	}
	start := len(f.words)
	for i := range f.steps {
		f.words = append(f.words, f.steps[i].keys...)
	}
	f.words = slices.AppendSeq(f.words, maps.Keys(values))
	if len(f.words) == start {
		return []string{""} // a message needs no key, but a batch does
	}
	return f.words[start:]
}

// run runs the planned steps. The primary has run each of them, so one that fails
// here uses something that a Store lacks, and is marked for a repair.
func (f *follower) run(batch keyspace.Scope, undoable bool) (err error) {
	*bridge.Scope(f.call.Tx) = batch
	for i := range f.steps {
		s := &f.steps[i]
		if !s.runs {
			continue
		}
		f.call.Args, f.call.Buf = s.args, f.call.Buf[:0]
		if f.call.Run(s.cmd) == nil {
			continue
		}
		s.effect, err = obscures, errStepFailed
		if !undoable { // so the earlier steps stand
			f.applied, f.steps, f.owned = s.after, f.steps[i:], max(f.owned-i, 0)
			break
		}
	}
	if cap(f.call.Buf) > 64<<10 {
		f.call.Buf = nil
	}
	return err
}

// account brings the lists of unknown and skipped keys up to date with a commit.
func (f *follower) account(p *plan, values map[string]fetched) {
	r := f.replica
	r.mu.Lock()
	if p.flushed {
		clear(r.skipped)
	}
	for _, key := range p.deleted {
		delete(r.skipped, key)
	}
	for key, v := range values {
		delete(p.unknown, key)
		delete(r.skipped, key)
		if v.lack != nil {
			r.skipped[key] = v.lack
		}
	}
	r.status.Repairs += int64(len(values))
	r.mu.Unlock()
	for key, v := range values {
		if v.lack != nil {
			f.warnOfSkip(key, v.lack)
		}
	}
}
