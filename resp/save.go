package resp

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/atomicfile"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/observe"
)

// LoadFile is Store.LoadFile for an RDB file with any number of databases. All
// the server's databases must be empty.
func (s *Server) LoadFile(ctx context.Context, path string) (inred.Progress, error) {
	f, err := os.Open(path)
	if err != nil {
		return inred.Progress{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return inred.Progress{}, err
	}
	p, err := s.set.Load(ctx, f, snapshot.ReadOptions{Size: info.Size()})
	return inred.Progress(p), err
}

// SaveFile is Store.SaveFile for all the databases, at one instant.
func (s *Server) SaveFile(ctx context.Context, path string) (inred.Progress, error) {
	return s.saveFile(ctx, path, nil)
}

// saveFile calls started, unless that is nil, at the instant that the file will show.
func (s *Server) saveFile(ctx context.Context, path string, started func()) (inred.Progress, error) {
	var p snapshot.Progress
	err := observe.Of(bridge.Scope(s.store).Keyspace()).Save(&p, func() error {
		return atomicfile.Write(path, func(w io.Writer) (err error) {
			p, err = s.set.Save(ctx, w, snapshot.WriteOptions{Started: started})
			return err
		})
	})
	return inred.Progress(p), err
}

const saveFlags = command.Admin | command.NoScript | command.NoAsyncLoading

var saveSpecs = []command.Spec{
	spec("save", 1, saveFlags|command.NoMulti|command.Waits, (*client).save),
	spec("bgsave", -1, saveFlags|command.Waits, (*client).save),
	spec("lastsave", 1, anytime|command.Fast, func(c *client, call *command.Call) error {
		call.Int(c.server.saves.last.Load())
		return nil
	}),
	spec("bgrewriteaof", 1, saveFlags, (*client).rewriteLog),
	spec("sync", 1, saveFlags|command.NoMulti|command.Waits, (*client).sendSnapshot),
	spec("replconf", -1, adminFlags|command.AllowBusy, (*client).configureSync),
	spec("wait", 3, command.Blocking, (*client).wait),
	spec("waitaof", 4, command.Blocking, (*client).wait),
}

// A job is work that runs once at a time.
type job struct {
	running, failed atomic.Bool
	last            atomic.Int64 // Unix seconds of the last success
}

// finish runs a job that the caller has marked as running.
func (j *job) finish(s *Server, name string, work func() error) error {
	defer j.running.Store(false)
	err := work()
	j.failed.Store(err != nil)
	if err == nil {
		j.last.Store(s.store.Now().Unix())
	} else if s.life.Err() == nil {
		slog.Error("resp: "+name+" failed", "error", err)
	}
	return err
}

func (j *job) status() string {
	if j.failed.Load() {
		return "err"
	}
	return "ok"
}

func (c *client) save(call *command.Call) error {
	s, args := c.server, call.Args
	background, rewriting := command.Is(args[0], "bgsave"), s.rewriting()
	switch {
	case len(args) > 2 || (len(args) == 2 && !command.Is(args[1], "schedule")):
		return command.ErrSyntax
	case s.opts.SaveFile == "":
		return command.Error("ERR there is no file to save to. Set SaveFile in the server's options.")
	case rewriting && background && len(args) == 1 && !c.multi:
		return command.Error("ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.")
	case s.saves.running.Swap(true):
		return command.Error("ERR Background save already in progress")
	}
	started, ended := make(chan struct{}), make(chan error, 1)
	s.running.Go(func() {
		ended <- s.saves.finish(s, "a save", func() error {
			changes := s.stats.changes()
			_, err := s.saveFile(s.life, s.opts.SaveFile, func() { close(started) })
			if err == nil {
				s.stats.saved.Add(changes)
			}
			return err
		})
	})
	switch {
	case !background:
		call.OK()
		return <-ended
	case rewriting || c.multi: // it has to wait for the rewrite, or for our own locks
		call.Status("Background saving scheduled")
		return nil
	}
	// What the client changes after this reply must not reach the file.
	call.Status("Background saving started")
	select {
	case <-started:
		return nil // INFO and the logger tell of a later failure
	case err := <-ended:
		return err
	}
}

// rewriting reports whether the log is being rewritten, or is about to be.
func (s *Server) rewriting() bool {
	log := s.set.Log()
	return s.rewrites.running.Load() || (log != nil && log.Rewriting())
}

func (c *client) rewriteLog(call *command.Call) error {
	s, log := c.server, c.server.set.Log()
	switch {
	case log == nil:
		return command.Error("ERR the store has no log to rewrite")
	case log.Rewriting() || s.rewrites.running.Swap(true):
		return command.Error("ERR Background append only file rewriting already in progress")
	}
	s.running.Go(func() {
		_ = s.rewrites.finish(s, "a rewrite", func() error { return log.Rewrite(s.life) }) // INFO and the logger tell of a failure
	})
	call.Status("Background append only file rewriting started")
	return nil
}

// configureSync takes the options of a peer that wants one snapshot, as redis-cli --rdb does.
func (c *client) configureSync(call *command.Call) error {
	if len(call.Args)%2 == 0 {
		return command.ErrSyntax
	}
	for pair := range slices.Chunk(call.Args[1:], 2) {
		switch {
		case command.Is(pair[0], "capa"):
			c.readsEndMark = c.readsEndMark || command.Is(pair[1], "eof")
		case command.Is(pair[0], "rdb-only"):
			c.wantsSnapshot = pair[1] == "1"
		default:
			return command.Errorf("ERR Unrecognized REPLCONF option: %.128s", pair[0])
		}
	}
	call.OK()
	return nil
}

// sendSnapshot sends a snapshot between two marks, since its length is not known
// beforehand, and ends the connection.
func (c *client) sendSnapshot(call *command.Call) error {
	if !c.readsEndMark || !c.wantsSnapshot || c.hears {
		return command.Error("ERR this server has no replicas. SYNC needs REPLCONF capa eof rdb-only 1")
	}
	mark := randomID()
	call.Buf = fmt.Appendf(call.Buf, "$EOF:%s\r\n", mark)
	c.flush()
	c.quitting = true
	if _, err := c.server.set.Save(c.server.life, snapshotWriter{c}, snapshot.WriteOptions{}); err == nil {
		call.Buf = append(call.Buf, mark...) // without it the peer knows that the file is cut short
	}
	return nil
}

type snapshotWriter struct{ *client }

// Write gives up on a peer that stops reading, which would hold up every other save.
func (w snapshotWriter) Write(b []byte) (int, error) {
	const ahead, patience = 1 << 20, time.Minute
	if w.ending.Load() || w.out.broken() {
		return 0, net.ErrClosed
	}
	stalled := time.AfterFunc(patience, func() { w.cutOff(nil) })
	defer stalled.Stop()
	w.out.send(slices.Clone(b))
	w.awaitBacklog(ahead)
	return len(b), nil
}
