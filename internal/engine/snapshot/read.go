package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// ReadOptions shape a load.
type ReadOptions struct {
	DB       int
	Size     int64 // of the file, if known
	Evict    bool
	Skip     func(error) // nil makes foreign content an error
	Progress func(Progress)

	// If Databases is set, so many are read, and Sibling gives the keyspace for each.
	Databases int
	Library   func(code string) // as in rdb.Options
	Sibling   func(db int) (*keyspace.Keyspace, error)
}

// Read loads a file into an empty keyspace, all at once or not at all. Siblings
// take their keys in turn, once the whole file has proved sound.
func Read(ctx context.Context, ks *keyspace.Keyspace, src io.Reader, opts ReadOptions) (Progress, error) {
	l := newLoader(ks, opts.DB, opts.Evict, opts.Progress)
	if n, err := l.scope.Len(); err != nil {
		return Progress{}, err
	} else if n > 0 {
		return Progress{}, keyspace.ErrNotEmpty
	}
	options := rdb.Options{Decode: l.values, DB: opts.DB, Databases: opts.Databases, Library: opts.Library, Size: opts.Size, Raw: true}
	var indexes []rdb.Index
	options.Index = func(x rdb.Index) { indexes = append(indexes, x) }
	if opts.Skip != nil {
		options.Skip = func(err error) {
			l.Skipped++
			opts.Skip(err)
		}
	}
	err := l.load(ctx, src, options)
	if err != nil {
		return l.Progress, err
	}
	if !opts.Evict && !keyspace.FitTogether(l.stages) {
		return l.Progress, keyspace.ErrOutOfMemory
	}
	l.Keys = 0
	for _, stage := range l.stages {
		l.Keys += int64(stage.Len())
	}
	l.tell()
	if ctx.Err() != nil {
		return l.Progress, ctx.Err()
	}
	own := ks
	err = ks.Adopt(ctx, l.stages[0], Log)
	for i := 1; i < len(l.stages) && err == nil; i++ {
		if ks, err = opts.Sibling(l.numbers[i]); err == nil {
			err = ks.Adopt(ctx, l.stages[i], Log)
		}
	}
	for i := 0; i < len(indexes) && err == nil; i++ {
		err = define(own, indexes[i], &opts)
	}
	return l.Progress, err
}

// define adds an index from a file. One of that name that the program has made stays.
func define(ks *keyspace.Keyspace, x rdb.Index, opts *ReadOptions) (err error) {
	if x.DB != opts.DB {
		if ks, err = opts.Sibling(x.DB); err != nil {
			return err
		}
	}
	scope := ks.Scope()
	return scope.DefineNew(x.Name, x.Definition)
}

// CopyOptions shape a replica's load. The functions are those of rdb.Options.
type CopyOptions struct {
	DB       int
	Size     int64 // of the file, if known
	Keep     func(key string) bool
	Lacks    func(key string, why error)
	Aux      func(name, value string)
	Progress func(Progress)
}

// Copy loads one database of a file into a stage, to replace the keys of a keyspace.
func Copy(ctx context.Context, ks *keyspace.Keyspace, src io.Reader, opts CopyOptions) (*keyspace.Stage, error) {
	l := newLoader(ks, opts.DB, false, opts.Progress)
	l.partial = opts.Keep != nil
	options := rdb.Options{Decode: l.values, DB: opts.DB, Size: opts.Size, Raw: true, Keep: opts.Keep, Lacks: opts.Lacks, Aux: opts.Aux}
	if err := l.load(ctx, src, options); err != nil {
		return nil, err
	}
	l.Keys = int64(l.stages[0].Len())
	l.tell()
	return l.stages[0], nil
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
	scope   keyspace.Scope
	values  rdb.DecodeFunc
	file    *rdb.Reader
	horizon int64
	evicts  bool
	partial bool  // only some keys are kept, so the file's count says nothing
	numbers []int // of the databases that the stages are for
	stages  []*keyspace.Stage
	ahead   *rdb.Record // that starts the next batch, being of another database
}

func newLoader(ks *keyspace.Keyspace, db int, evicts bool, report func(Progress)) *loader {
	stage := ks.Stage(evicts)
	return &loader{
		meter: meter{report: report}, scope: ks.Scope(), values: value.Decoder(new(ks.Settings().Limits)),
		horizon: stage.Horizon(), evicts: evicts, numbers: []int{db}, stages: []*keyspace.Stage{stage},
	}
}

// load reads a whole file into the stages.
func (l *loader) load(ctx context.Context, src io.Reader, options rdb.Options) error {
	l.file = rdb.NewReader(contextReader{ctx, src}, options)
	err := l.fill(ctx)
	l.Bytes = l.file.Offset()
	return err
}

// keysHint returns about how many keys the present database will give, or zero.
func (l *loader) keysHint() int64 {
	if l.partial {
		return 0
	}
	return int64(l.file.KeysHint())
}

// stageFor returns the stage of a database.
func (l *loader) stageFor(db int) *keyspace.Stage {
	if !slices.Contains(l.numbers, db) {
		l.numbers, l.stages = append(l.numbers, db), append(l.stages, l.scope.Keyspace().Stage(l.evicts))
	}
	return l.stages[slices.Index(l.numbers, db)]
}

// A batch is keys on their way from the file to the stage.
type batch struct {
	stage   *keyspace.Stage
	keys    []keyspace.Arrival
	raw     []rdb.Record // yet to become keys
	text    arena.Arena  // that their strings are views of
	total   int64
	decoder rdb.Decoder // of the raw records
}

// fill decodes on the caller's goroutine, where its reader and its functions
// belong, and inserts on another. Raw records fall to the one that is ahead.
func (l *loader) fill(ctx context.Context) (err error) {
	const inFlight = 8
	full, empty := make(chan *batch, inFlight), make(chan *batch, inFlight)
	for range inFlight {
		empty <- new(batch)
	}
	var refused error
	var inserter sync.WaitGroup
	inserter.Go(func() {
		defer close(empty)
		for b := range full {
			refused = l.insert(b)
			if refused != nil {
				return
			}
			empty <- b
		}
	})
	defer func() {
		close(full)
		inserter.Wait()
		err = cmp.Or(refused, err)
	}()
	for b := range empty {
		more, err := l.read(b)
		if err == nil && len(full) >= inFlight/2 {
			err = l.decode(b)
		}
		if err != nil {
			return err
		}
		l.Keys, l.Total = l.Keys+int64(len(b.keys)+len(b.raw)), l.keysHint()
		full <- b
		if err := l.tick(ctx, l.file.Offset()); err != nil || !more {
			return err
		}
	}
	return nil
}

func (l *loader) insert(b *batch) error {
	if err := l.decode(b); err != nil {
		return err
	}
	b.stage.Reserve(b.total)
	name, err := b.stage.Add(b.keys)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyspace.ErrRepeated):
		err = fmt.Errorf("%w: %w", rdb.ErrCorrupt, err)
	}
	return keyError(name, err)
}

func keyError(name string, err error) error { return fmt.Errorf("%w (key %.100q)", err, name) }

// read fills a batch with the next stretch of the file.
func (l *loader) read(b *batch) (more bool, _ error) {
	const stretch = 64 << 10
	b.keys, b.stage, b.total = b.keys[:0], l.stages[0], 0
	b.text.Reset()
	for end, db := l.file.Offset()+stretch, -1; l.file.Offset() < end; {
		r, err := l.next()
		if err == nil && l.file.DB() != db {
			if db >= 0 {
				l.ahead = r
				break
			}
			db = l.file.DB()
			b.stage, b.total = l.stageFor(db), l.keysHint()
		}
		switch {
		case err == io.EOF: //nolint:errorlint // only the bare error is a sound end
			return false, nil
		case err != nil:
		case r.IsRaw() && !l.expired(r) && len(r.Key)+len(r.Data) < stretch:
			r.Key, r.Data = b.text.Copy(r.Key), b.text.Copy(r.Data)
			b.raw = append(b.raw, *r)
		default:
			err = l.admit(b, r)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (l *loader) next() (*rdb.Record, error) {
	if r := l.ahead; r != nil {
		l.ahead = nil
		return r, nil
	}
	return l.file.Next()
}

// decode turns a batch's raw records into keys.
func (l *loader) decode(b *batch) error {
	for i := range b.raw {
		if err := l.admit(b, &b.raw[i]); err != nil {
			return err
		}
	}
	b.raw = b.raw[:0]
	return nil
}

// admit adds a record to a batch's keys, if it is live.
func (l *loader) admit(b *batch, r *rdb.Record) (err error) {
	if r.IsRaw() {
		if found, err := r.Decode(&b.decoder, l.values); !found {
			return err
		}
	}
	if l.dead(r) {
		return nil
	}
	a := keyspace.Arrival{Deadline: r.Deadline, Idle: -1, Freq: -1}
	if a.Entry, err = NewEntry(&l.scope, r.Key, r.Value, r.Deadline != 0); err != nil {
		return keyError(r.Key, err)
	}
	if r.HasIdle {
		a.Idle = r.Idle.Milliseconds()
	}
	if r.HasFreq {
		a.Freq = int(r.Freq)
	}
	b.keys = append(b.keys, a)
	return nil
}

func (l *loader) expired(r *rdb.Record) bool { return r.Deadline != 0 && r.Deadline < l.horizon }

// dead drops a value's dead parts, and reports whether nothing of the key is left.
func (l *loader) dead(r *rdb.Record) bool {
	if l.expired(r) {
		return true
	}
	o, ok := r.Object.(value.Expiring)
	if !ok || o.NextDeadline() == 0 {
		return false
	}
	o.Expire(l.horizon, math.MaxInt)
	return o.Empty()
}
