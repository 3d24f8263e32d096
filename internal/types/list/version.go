package list

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

const (
	// A log may take this many bytes, and so many more for each node, which is
	// about what a fork of the list costs.
	logBytes, logBytesPerNode = 16 << 10, 64
	// maxLoggedMatches bounds the matches of one Remove that go into a log.
	maxLoggedMatches = 64
	// One call of a version's Encode undoes this many edits, or writes about this
	// many bytes.
	stepEdits, stepBytes = 16, 64 << 10
)

// An edit added some elements at an index or, if it added none, removed one.
type edit struct {
	at, added int
	removed   string
}

func (e edit) size() int { return alloc.Sizeof[edit]() + len(e.removed) }

// A version is a list as it was: a later list, and the edits that led there.
//
// At first the later list is the live one, and each change adds to the log. That
// is the cheap way for a short transaction. Once a fork is cheaper, or must be
// read while the live list changes, the version detaches: it takes a fork, which
// shares the nodes that neither changes, and the log stops growing.
type version struct {
	live *List
	fork *List // nil until the version detaches

	log       []edit
	logged    int     // bytes in log
	first     [2]edit // the log's first array
	restoring bool

	started bool // Encode has written the number of nodes
	encoded int  // nodes written so far
}

// Version implements [value.Versioned].
func (l *List) Version() value.Version {
	v := l.versions.Add()
	v.live, v.log = l, v.first[:0]
	return v
}

func (l *List) logLimit() int { return logBytes + logBytesPerNode*l.Nodes() }

// record follows a change that the edits describe.
func (l *List) record(edits ...edit) {
	for v := range l.versions.All() {
		if v.restoring {
			continue
		}
		v.log = append(v.log, edits...)
		for _, e := range edits {
			v.logged += e.size()
		}
		if v.logged > l.logLimit() {
			v.detach()
		}
	}
}

// detachVersions precedes a change that will not be recorded.
func (l *List) detachVersions() {
	for v := range l.versions.All() {
		if !v.restoring {
			v.detach()
		}
	}
}

// planDelete precedes the deletion of a range, and returns what to record after it.
func (l *List) planDelete(start, end int) []edit {
	if mean := l.Size()/l.Len() + alloc.Sizeof[edit](); end-start > l.logLimit()/mean {
		l.detachVersions()
		return nil
	}
	// Outermost first, so that undoing them is pushing.
	at, step, from := end-1, -1, Right
	if start == 0 {
		at, step, from = 0, 0, Left
	}
	edits := make([]edit, end-start)
	for i, s := range l.collect(start, end, from) {
		edits[i] = edit{at: at + i*step, removed: s}
	}
	return edits
}

// planRemove is planDelete for [List.Remove].
func (l *List) planRemove(count int, value string) (edits []edit) {
	if count == 0 || count < -maxLoggedMatches || count > maxLoggedMatches {
		l.detachVersions()
		return nil
	}
	indexes := l.Positions(value, max(min(count, 1), -1), max(count, -count), 0)
	slices.Sort(indexes)
	value = strings.Clone(value)
	for i, at := range indexes {
		edits = append(edits, edit{at: at - i, removed: value})
	}
	return edits
}

// share returns a copy that costs little for each node.
func (l *List) share() *List {
	if l.large != nil {
		return &List{large: l.large.Fork()}
	}
	return &List{small: *l.small.Clone()}
}

func (v *version) detach() {
	if v.fork == nil {
		v.fork = v.live.share()
		v.Release()
	}
}

// undo takes back the last n edits in l. None of them changed its encoding.
func (v *version) undo(l *List, n int) {
	kept := max(len(v.log)-n, 0)
	for _, e := range slices.Backward(v.log[kept:]) {
		v.logged -= e.size()
		if e.added > 0 {
			l.delete(e.at, e.at+e.added)
		} else {
			l.insert(e.at, Left, e.removed)
		}
	}
	v.log = slices.Delete(v.log, kept, len(v.log))
}

func (v *version) Restore() {
	if v.fork == nil {
		v.restoring = true
		v.undo(v.live, len(v.log))
		v.restoring = false
		return
	}
	v.undo(v.fork, len(v.log))
	v.live.detachVersions()
	old := v.fork.share()
	v.live.small, v.live.large = nocopy.Move(&old.small), old.large
}

func (v *version) Encode(e *rdb.Encoder) bool {
	if !v.started {
		e.SetType(rdb.TypeListNodes)
		v.detach()
		if len(v.log) > 0 {
			v.undo(v.fork, stepEdits)
			return true
		}
		e.Count(v.fork.Nodes())
		v.started = true
	}
	v.encoded = v.fork.encodeNodes(e, v.encoded, stepBytes)
	return v.encoded < v.fork.Nodes()
}

func (v *version) Size() int {
	switch {
	case v.fork == nil:
		return v.logged
	case v.fork.large == nil:
		return v.logged + v.fork.Size()
	}
	return v.logged + v.fork.large.Unshared()
}

func (v *version) Rewind() { v.started, v.encoded = false, 0 }

func (v *version) Release() { v.live.versions.Remove(v) }
