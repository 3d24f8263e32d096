package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/inred-go/inred/internal/evict"
	"github.com/inred-go/inred/internal/keyspace"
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
	live := ks.Scope()
	if n, err := live.Len(); err != nil {
		return Progress{}, err
	} else if n > 0 {
		return Progress{}, keyspace.ErrNotEmpty
	}
	settings := ks.Settings()
	if !opts.Evict && (settings.MaxMemory > 0 || settings.MaxKeys > 0) {
		settings.Policy = evict.NoEviction
	}
	stage := ks.Stage(settings)
	scope := stage.Scope()

	m := meter{report: opts.Progress}
	options := rdb.Options{Limits: settings.Limits, DB: opts.DB, Size: opts.Size}
	if opts.Skip != nil {
		options.Skip = func(err error) {
			m.Skipped++
			opts.Skip(err)
		}
	}
	r := rdb.NewReader(src, options)
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return m.Progress, err
		}
		stored, err := put(&scope, record)
		if err != nil {
			return m.Progress, fmt.Errorf("key %.100q: %w", record.Key, err)
		}
		if m.Total = int64(r.KeysHint()); stored {
			m.Keys++
		}
		if err := m.tick(ctx, r.Offset()); err != nil {
			return m.Progress, err
		}
	}
	m.Bytes = r.Offset()
	m.tell()
	if err := ctx.Err(); err != nil {
		return m.Progress, err
	}
	return m.Progress, ks.Adopt(ctx, stage, Log)
}

var errRepeated = fmt.Errorf("%w: the key comes twice", rdb.ErrCorrupt)

// put stores a record, unless it is dead.
func put(scope *keyspace.Scope, record *rdb.Record) (stored bool, err error) {
	e, err := NewEntry(scope, record.Key, record.Value, record.Deadline != 0)
	if err != nil {
		return false, err
	}
	k, err := scope.Open(record.Key, keyspace.Write)
	switch {
	case err != nil:
		return false, err
	case k.Entry() != nil:
		return false, k.Close(errRepeated)
	case record.Deadline != 0 && record.Deadline < k.Horizon():
		return false, k.Close(nil)
	}
	if err := k.Put(e, record.Deadline); err != nil {
		return false, k.Close(err)
	}
	if record.HasIdle {
		k.SetUsage(record.Idle.Milliseconds(), -1)
	}
	if record.HasFreq {
		k.SetUsage(-1, int(record.Freq))
	}
	return true, k.Close(nil)
}
