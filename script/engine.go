package script

import (
	"cmp"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
)

// Options configure an Engine. A zero field means the default, given in brackets.
type Options struct {
	// Timeout stops a script, which holds up the whole store while it runs [5s].
	Timeout time.Duration
	// MaxMemory stops a script whose live values, and what it has added to the
	// store, take more than this many bytes [256 MiB].
	MaxMemory int64
	// Logger receives what scripts pass to redis.log, after they end [none].
	Logger *slog.Logger
}

// An Engine compiles, caches and runs scripts for one Store. It is safe for
// concurrent use, has no goroutine, and needs no closing.
type Engine struct {
	store  *inred.Store
	db     int // its number
	logger *slog.Logger
	cache  cache
	runner *runner

	catalog  atomic.Pointer[catalog] // replaced by whoever has the databases' turn
	invoking sync.Mutex
	invoked  *invocation
}

// New returns an engine for a store.
func New(store *inred.Store, opts Options) (*Engine, error) {
	if opts.Timeout < 0 || opts.MaxMemory < 0 {
		return nil, fmt.Errorf("%w: Timeout and MaxMemory must not be negative", inred.ErrInvalid)
	}
	opts.Timeout, opts.MaxMemory = cmp.Or(opts.Timeout, 5*time.Second), cmp.Or(opts.MaxMemory, 256<<20)
	set, db := databases.Of(store)
	e := &Engine{store: store, db: db, logger: opts.Logger, runner: newRunner(set, opts)}
	e.catalog.Store(new(catalog))
	return e, nil
}

// Eval runs a script atomically, with keys as KEYS and args as ARGV. As in
// Redis, a script that fails is not rolled back; one that a limit stops is.
func (e *Engine) Eval(source string, keys []string, args ...string) (Reply, error) {
	return e.reply(request{script: source, keys: keys, args: args})
}

// EvalRO is Eval for a script that must not write.
func (e *Engine) EvalRO(source string, keys []string, args ...string) (Reply, error) {
	return e.reply(request{script: source, readOnly: true, keys: keys, args: args})
}

// EvalSha is Eval for the cached script with this SHA-1 digest.
func (e *Engine) EvalSha(digest string, keys []string, args ...string) (Reply, error) {
	return e.reply(request{script: digest, byDigest: true, keys: keys, args: args})
}

// EvalShaRO is EvalSha for a script that must not write.
func (e *Engine) EvalShaRO(digest string, keys []string, args ...string) (Reply, error) {
	return e.reply(request{script: digest, byDigest: true, readOnly: true, keys: keys, args: args})
}

// Load compiles a script, keeps it until Flush, and returns its digest. Of the
// scripts that only Eval has seen, the latest 500 are kept.
func (e *Engine) Load(source string) (digest string, err error) {
	s, err := e.cache.bySource(source, true)
	if err != nil {
		return "", err
	}
	return s.digest, nil
}

// Exists reports whether the script with this digest is cached.
func (e *Engine) Exists(digest string) bool { return e.cache.byDigest(digest, false) != nil }

// Cached returns the number of cached scripts, and about how many bytes they take.
func (e *Engine) Cached() (scripts, bytes int) {
	c := &e.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.sources), c.recentBytes + c.loadedBytes
}

// Flush empties the cache.
func (e *Engine) Flush() { e.cache.flush() }

// Kill stops the running script. It returns an error if there is none, or if
// that has written already: such a script runs until it ends or times out.
func (e *Engine) Kill() error {
	phase := &e.runner.phase
	switch {
	case phase.CompareAndSwap(reading, killed):
		return nil
	case phase.Load() == writing:
		return refusal("UNKILLABLE Sorry the script already executed write commands against the dataset. " +
			"It is stopped at its deadline if it has not ended by then.")
	}
	return refusal("NOTBUSY No scripts in execution right now.")
}

// A request is one form of EVAL or FCALL.
type request struct {
	script             string // the source or its digest
	byDigest, readOnly bool
	keys, args         []string
	// If the script is a library's source, one of these is set.
	function string   // to call afterwards
	library  *library // that takes what it registers
}

var (
	plainTable = sync.OnceValue(func() *command.Table { return command.NewTable() })
	calls      = sync.Pool{New: func() any { return &command.Call{Table: plainTable(), Session: new(databases.Session)} }}
)

func (e *Engine) reply(req request) (reply Reply, err error) {
	c := calls.Get().(*command.Call)
	c.Tx, c.DB, c.Session.Set = (*inred.Tx)(e.store), e.db, e.runner.set
	if err = e.eval(c, req); err == nil {
		in := replyReader(c.Buf)
		reply = in.reply()
	}
	c.Tx, c.Session.Set, c.Buf = nil, nil, emptied(c.Buf)
	calls.Put(c)
	return reply, err
}

// emptied keeps a buffer for the next use unless it is large.
func emptied[T any](s []T) []T {
	const kept = 4 << 10
	if cap(s) > kept {
		return nil
	}
	return s[:0]
}

// eval appends a script's reply to c.
func (e *Engine) eval(c *command.Call, req request) (err error) {
	var s *compiled
	if !req.byDigest {
		s, err = e.cache.bySource(req.script, false)
	} else if s = e.cache.byDigest(req.script, true); s == nil {
		err = errNoScript()
	}
	if err != nil {
		return err
	}
	lines, err := e.runner.run(c, s, req)
	for _, line := range lines {
		line.write(e.logger, s.digest)
	}
	return err
}
