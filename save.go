package inred

import (
	"context"
	"io"
	"os"

	"github.com/inred-go/inred/internal/base/atomicfile"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/observe"
)

// Errors of saving, loading, Dump and Restore.
var (
	// ErrCorrupt means that a file or a payload is damaged.
	ErrCorrupt = rdb.ErrCorrupt
	// ErrChecksum means that a payload's version or checksum is wrong.
	ErrChecksum = rdb.ErrPayload
	// ErrUnsupported means that a file or a payload is intact, but has content that a
	// Store cannot hold. The error's text names that content.
	ErrUnsupported = rdb.ErrUnsupported
	// ErrNotEmpty means that Load was called on a store that has keys.
	ErrNotEmpty = keyspace.ErrNotEmpty
	// ErrSaveBudget means that a save failed for passing SaveOptions.Budget.
	ErrSaveBudget = keyspace.ErrSaveBudget
	// ErrNoCodec means that Dump met a Go value from a cache without a codec.
	ErrNoCodec = value.ErrNoCodec
)

// Progress is how far a save or a load has come.
type Progress struct {
	Keys    int64 // saved or loaded
	Total   int64 // about how many there are; zero if unknown
	Bytes   int64 // of the file
	Skipped int64 // Go values without a codec, or content given to LoadOptions.Skip
}

func reporter(report func(Progress)) func(snapshot.Progress) {
	if report == nil {
		return nil
	}
	return func(p snapshot.Progress) { report(Progress(p)) }
}

// SaveOptions shape a save.
type SaveOptions struct {
	// Budget is the memory, beyond MaxMemory, for old values that have changed
	// and are yet to be saved. The default is the store's size plus 64 MiB.
	Budget int64
	// Progress is called now and then, and at the end.
	Progress func(Progress)
}

// Save writes the store as it is at one instant, in Redis's RDB format. Other
// calls go on meanwhile, and never wait for w. A second save waits for the first.
func (s *Store) Save(w io.Writer) (Progress, error) {
	return s.SaveContext(context.Background(), w, SaveOptions{})
}

// SaveContext is Save with options, and stops when ctx ends.
func (s *Store) SaveContext(ctx context.Context, w io.Writer, opts SaveOptions) (Progress, error) {
	return s.save(ctx, opts, func(write func(io.Writer) error) error { return write(w) })
}

// SaveFile is SaveContext to a file, which is replaced whole or not at all.
func (s *Store) SaveFile(ctx context.Context, path string, opts SaveOptions) (Progress, error) {
	return s.save(ctx, opts, func(write func(io.Writer) error) error { return atomicfile.Write(path, write) })
}

// save has deliver run write on the destination.
func (s *Store) save(ctx context.Context, opts SaveOptions, deliver func(write func(io.Writer) error) error) (Progress, error) {
	if opts.Budget < 0 {
		return Progress{}, invalid("Budget must not be negative")
	}
	ks := s.scope.Keyspace()
	var p snapshot.Progress
	err := observe.Of(ks).Save(&p, func() error {
		return deliver(func(w io.Writer) (err error) {
			p, err = snapshot.Write(ctx, ks, w, snapshot.WriteOptions{Budget: opts.Budget, Progress: reporter(opts.Progress)})
			return err
		})
	})
	return Progress(p), err
}

// LoadOptions shape a load.
type LoadOptions struct {
	// DB is the number of the database to read.
	DB int
	// Evict lets the policy choose what to keep of a file that passes the
	// bound. Otherwise that is ErrOutOfMemory, unless the excess is so small that
	// the file may have come from a full store with this bound.
	Evict bool
	// Skip, if set, is told of content that a Store cannot hold, such as modules
	// and other databases, and the load goes on. Otherwise that is ErrUnsupported.
	Skip func(error)
	// Progress is called now and then, and at the end.
	Progress func(Progress)
}

// Load reads an RDB file from Save, Redis or Valkey into an empty store. The
// keys appear all at once, without events; after an error there are none.
func (s *Store) Load(r io.Reader) (Progress, error) {
	return s.LoadContext(context.Background(), r, LoadOptions{})
}

// LoadContext is Load with options, and stops when ctx ends.
func (s *Store) LoadContext(ctx context.Context, r io.Reader, opts LoadOptions) (Progress, error) {
	return s.load(ctx, r, 0, opts)
}

// LoadFile is LoadContext from a file.
func (s *Store) LoadFile(ctx context.Context, path string, opts LoadOptions) (Progress, error) {
	f, err := os.Open(path)
	if err != nil {
		return Progress{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return Progress{}, err
	}
	return s.load(ctx, f, info.Size(), opts)
}

func (s *Store) load(ctx context.Context, r io.Reader, size int64, opts LoadOptions) (Progress, error) {
	if opts.DB < 0 {
		return Progress{}, invalid("DB must not be negative")
	}
	p, err := snapshot.Read(ctx, s.scope.Keyspace(), r, snapshot.ReadOptions{
		DB: opts.DB, Size: size, Evict: opts.Evict, Skip: opts.Skip, Progress: reporter(opts.Progress),
	})
	return Progress(p), err
}
