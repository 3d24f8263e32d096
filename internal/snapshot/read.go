package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/inred-go/inred/internal/keyspace"
	"github.com/inred-go/inred/internal/object"
	"github.com/inred-go/inred/internal/rdb"
)

// ReadOptions shape a load.
type ReadOptions struct {
	DB       int
	Size     int64 // of the file, if known
	Evict    bool
	Skip     func(error) // nil makes foreign content an error
	Progress func(Progress)
}

// Read loads a file into an empty keyspace, all at once or not at all.
func Read(ctx context.Context, ks *keyspace.Keyspace, src io.Reader, opts ReadOptions) (Progress, error) {
	l := loader{meter: meter{report: opts.Progress}, scope: ks.Scope()}
	if n, err := l.scope.Len(); err != nil {
		return Progress{}, err
	} else if n > 0 {
		return Progress{}, keyspace.ErrNotEmpty
	}
	options := rdb.Options{Limits: ks.Settings().Limits, DB: opts.DB, Size: opts.Size}
	if opts.Skip != nil {
		options.Skip = func(err error) {
			l.Skipped++
			opts.Skip(err)
		}
	}
	l.file, l.stage = rdb.NewReader(contextReader{ctx, src}, options), ks.Stage(opts.Evict)
	err := l.fill(ctx)
	if l.Bytes = l.file.Offset(); err != nil {
		return l.Progress, err
	}
	l.Keys = int64(l.stage.Len())
	if l.tell(); ctx.Err() != nil {
		return l.Progress, ctx.Err()
	}
	return l.Progress, ks.Adopt(ctx, l.stage, Log)
}

// A contextReader lets a load stop within a large value or a slow source.
type contextReader struct {
	ctx context.Context
	src io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.src.Read(p)
}

type loader struct {
	meter
	scope keyspace.Scope
	file  *rdb.Reader
	stage *keyspace.Stage
}

func (l *loader) fill(ctx context.Context) error {
	batch := make([]keyspace.Arrival, 0, 128)
	for more := true; more; {
		var err error
		if batch, more, err = l.decode(batch[:0]); err != nil {
			return err
		}
		l.Total = int64(l.file.KeysHint())
		l.stage.Reserve(l.Total)
		if name, err := l.stage.Add(batch); errors.Is(err, keyspace.ErrRepeated) {
			return keyError(name, fmt.Errorf("%w: %w", rdb.ErrCorrupt, err))
		} else if err != nil {
			return keyError(name, err)
		}
		l.Keys += int64(len(batch))
		if err := l.tick(ctx, l.file.Offset()); err != nil {
			return err
		}
	}
	return nil
}

func keyError(name string, err error) error { return fmt.Errorf("%w (key %.100q)", err, name) }

// decode reads live keys until the batch is full or holds much memory.
func (l *loader) decode(batch []keyspace.Arrival) (_ []keyspace.Arrival, more bool, _ error) {
	const batchBytes = 64 << 10
	for end := l.file.Offset() + batchBytes; len(batch) < cap(batch) && l.file.Offset() < end; {
		r, err := l.file.Next()
		if err == io.EOF { //nolint:errorlint // only the bare error is a sound end
			return batch, false, nil
		} else if err != nil {
			return nil, false, err
		}
		if l.dead(r) {
			continue
		}
		a := keyspace.Arrival{Deadline: r.Deadline, Idle: -1, Freq: -1}
		if a.Entry, err = NewEntry(&l.scope, r.Key, r.Value, r.Deadline != 0); err != nil {
			return nil, false, keyError(r.Key, err)
		}
		if r.HasIdle {
			a.Idle = r.Idle.Milliseconds()
		}
		if r.HasFreq {
			a.Freq = int(r.Freq)
		}
		batch = append(batch, a)
	}
	return batch, true, nil
}

// dead drops a hash's dead fields, and reports whether nothing of the key is left.
func (l *loader) dead(r *rdb.Record) bool {
	if r.Deadline != 0 && r.Deadline < l.stage.Horizon() {
		return true
	}
	h, ok := r.Object.(*object.Hash)
	return ok && len(h.Expire(l.stage.Horizon(), math.MaxInt)) > 0 && h.Len() == 0
}
