package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/inred-go/inred/internal/base/pace"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// Progress is how far a save or a load has come.
type Progress struct {
	Keys    int64 // saved or loaded
	Total   int64 // about how many there are; zero if unknown
	Bytes   int64 // of the file
	Skipped int64 // values left out
}

// A meter reports progress now and then, and notices a cancellation.
type meter struct {
	Progress
	report func(Progress)
	last   Progress
}

func (m *meter) tick(ctx context.Context, bytes int64) error {
	const everyKeys, everyBytes = 1 << 14, 4 << 20
	m.Bytes = bytes
	if m.Keys-m.last.Keys >= everyKeys || bytes-m.last.Bytes >= everyBytes {
		m.tell()
	}
	return ctx.Err()
}

func (m *meter) tell() {
	m.last = m.Progress
	if m.report != nil {
		m.report(m.Progress)
	}
}

// WriteOptions shape a save.
type WriteOptions struct {
	Budget   int64  // for the old values that writers hand over; zero picks one
	Started  func() // runs at the instant of the snapshot, under every lock
	Progress func(Progress)
}

// Begin starts a snapshot. The default budget covers every old value, because a
// single collection that is written to may be nearly all of them.
func Begin(ctx context.Context, ks *keyspace.Keyspace, budget int64, started func()) (*keyspace.Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if budget == 0 {
		scope := ks.Scope()
		stats, _ := scope.Stats(false) // Snapshot reports a closed keyspace
		budget = stats.Bytes + 64<<20
	}
	return ks.Snapshot(ctx, budget, started)
}

// Write saves the keyspace as it is at one instant.
func Write(ctx context.Context, ks *keyspace.Keyspace, dst io.Writer, opts WriteOptions) (Progress, error) {
	snap, err := Begin(ctx, ks, opts.Budget, opts.Started)
	if err != nil {
		return Progress{}, err
	}
	defer snap.Close()
	return WriteAll(ctx, []*keyspace.Snapshot{snap}, nil, dst, opts.Progress)
}

// WriteAll saves snapshots as the databases of one file, with the sources of libraries
// of functions. Any snapshot but the first may be nil.
func WriteAll(ctx context.Context, snaps []*keyspace.Snapshot, libraries []string, dst io.Writer, report func(Progress)) (Progress, error) {
	m := meter{report: report}
	header := rdb.Header{Keys: int(snaps[0].Keys), Expiring: int(snaps[0].Expiring), Libraries: libraries}
	for _, snap := range snaps {
		if snap != nil {
			snap.Own()
			m.Total, header.FieldTTLs = m.Total+snap.Keys, header.FieldTTLs || snap.Perishing
		}
	}
	w := rdb.NewWriter(dst, header)
	for db, snap := range snaps {
		if snap == nil {
			continue
		}
		if db > 0 {
			w.Select(db, int(snap.Keys), int(snap.Expiring))
		}
		w.Indexes(snap.Defined())
		if err := writeKeys(ctx, snap, w, &m); err != nil {
			return m.Progress, err
		}
	}
	if err := w.Close(); err != nil {
		return m.Progress, err
	}
	m.Bytes = w.Offset()
	m.tell()
	return m.Progress, ctx.Err()
}

func writeKeys(ctx context.Context, snap *keyspace.Snapshot, w *rdb.Writer, m *meter) (err error) {
	var pacer pace.Pacer
	for more := true; more; {
		var records []keyspace.Record
		if records, more, err = snap.Next(); err != nil {
			return err
		}
		pacer.Step() // a writer whom the unlock woke is queued behind this goroutine
		for _, r := range records {
			switch err := write(ctx, w, &r, &pacer); {
			case err == nil:
				m.Keys++
			case w.Flush() != nil || ctx.Err() != nil: // the destination has failed
				return err
			case errors.Is(err, value.ErrNoCodec):
				m.Skipped++
			default:
				return fmt.Errorf("inred: encoding key %.100q: %w", r.Entry.Name(), err)
			}
		}
		if err := m.tick(ctx, w.Offset()); err != nil {
			return err
		}
	}
	return nil
}

func write(ctx context.Context, w *rdb.Writer, r *keyspace.Record, pacer *pace.Pacer) error {
	record := rdb.Record{Key: r.Entry.Name(), Deadline: r.Deadline}
	if !r.Versioned() {
		record.Value = ValueOf(r.Entry)
		return w.Write(&record)
	}
	e := w.Begin(&record)
	for r.Encode(e) {
		if err := cmp.Or(w.Flush(), ctx.Err()); err != nil {
			return err
		}
		pacer.Step()
	}
	return w.Flush()
}
