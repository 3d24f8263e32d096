package aof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/format/rdb"
)

var table = sync.OnceValue(func() *command.Table { return command.NewTable() })

// resolve returns the command to run for a line of the log, or nil if it changes
// no key. db is the database that is selected.
func resolve(args []string, db *int64) (*command.Command, error) {
	cmd, err := table().Resolve(args)
	known := *db >= 0 && *db < databases.Count
	switch name := args[0]; {
	case err == nil && cmd.Flags&(command.Write|command.Blocking) == command.Write && known:
		return cmd, nil
	case command.Is(name, "select") && len(args) == 2:
		*db, err = strconv.ParseInt(args[1], 10, 32)
		return nil, err
	case command.Is(name, "function"), command.Is(name, "script"), command.Is(name, "replconf"):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%.200q", err.Error()) // it quotes the file's bytes
	case cmd.Flags&command.Blocking != 0:
		return nil, fmt.Errorf("%s has no place in a log", strings.ToUpper(cmd.Name))
	case cmd.Name == "flushall", cmd.Name == "pfcount" && known: // which caches its count
		return cmd, nil
	case cmd.Flags&command.Write == 0, cmd.Name == "flushdb": // of a database that has no keys
		return nil, nil
	}
	return nil, fmt.Errorf("%w: a key in database %d", inred.ErrUnsupported, *db)
}

// A replayer fills a store from a log. It writes no file.
type replayer struct {
	set               *databases.Set
	progress          func(done, total int64)
	done, total, told int64
	passedOver        bool // the log has modules' global data
}

// run returns the extent of each part of the log.
func (r *replayer) run(ctx context.Context, d *directory) ([]extent, error) {
	m := d.manifest
	for _, p := range m.parts() {
		info, err := os.Stat(d.path(p.name))
		if err != nil {
			return nil, &DamageError{d.path(p.name), 0, err}
		}
		r.total += info.Size()
	}
	left, err := d.readRing(m)
	if err != nil {
		return nil, err
	}
	var extents []extent
	var prior uint32
	for _, p := range m.parts() {
		isBase := p == m.base
		sound, err := r.replay(ctx, d.path(p.name), isBase)
		if err != nil {
			return nil, err
		}
		sound.seq, sound.prior, r.done = p.seq, prior, r.done+sound.size+sound.torn
		isTail := r.done >= r.total && (!isBase || len(m.incrs) == 0)
		if sound.cut && !isTail {
			return nil, &DamageError{d.path(p.name), sound.size, errors.New("the file is cut short, and is not the log's tail")}
		}
		if isTail && !isBase {
			if sound, err = r.rescue(ctx, d.path(p.name), sound, left.after(sound.tip, p == m.incrs[0])); err != nil {
				return nil, err
			}
		}
		extents, prior = append(extents, sound), sound.sum
	}
	if r.progress != nil {
		r.progress(r.done, r.total)
	}
	return extents, nil
}

// rescue replays what the ring has of a file's end, and adds that to its extent.
func (r *replayer) rescue(ctx context.Context, path string, sound extent, rest []byte) (extent, error) {
	if len(rest) == 0 {
		return sound, nil
	}
	longer, err := r.commands(ctx, continuing(path, sound.size, rest), sound, func(int64) {})
	if err != nil {
		return sound, err
	}
	longer.cut, longer.torn, longer.rescued = sound.cut, 0, rest[:longer.size-sound.size]
	return longer, nil
}

func (r *replayer) tell(offset int64) {
	const every = 4 << 20
	if done := r.done + offset; r.progress != nil && done-r.told >= every {
		r.told = done
		r.progress(done, r.total)
	}
}

func (r *replayer) replay(ctx context.Context, path string, isBase bool) (extent, error) {
	src, f, err := openSource(path)
	if err != nil {
		return extent{}, err
	}
	defer f.Close()
	if isBase {
		if err := r.loadSnapshot(ctx, src); err != nil || src.start == src.size {
			return extent{tip: tip{size: src.size}}, err
		}
	}
	return r.commands(ctx, src, extent{}, r.tell)
}

// commands runs the whole calls that follow an extent, and returns the extent with them.
func (r *replayer) commands(ctx context.Context, src *source, from extent, reached func(offset int64)) (extent, error) {
	sound, err := src.scan(ctx, from)
	if err != nil {
		return sound, err
	}
	call, db := command.Call{Tx: new(inred.Tx), Replayed: true, Session: &databases.Session{Set: r.set}}, from.db
	if err := call.Select(0); err != nil {
		return sound, err
	}
	_, err = src.walk(ctx, sound.size, func(args []string, start, end int64) error {
		reached(end)
		if err := r.apply(&call, args, &db); err != nil {
			return src.damage(start, fmt.Errorf("%s: %w", args[0], err))
		}
		return nil
	})
	return sound, err
}

// apply runs a line that the scan has accepted. Nobody else has the store yet,
// so a transaction needs no lock.
func (r *replayer) apply(call *command.Call, args []string, db *int64) error {
	if name := args[0]; name[0] == '#' || command.Is(name, "multi") || command.Is(name, "exec") {
		return nil
	}
	cmd, err := resolve(args, db)
	if cmd == nil {
		if len(args) > 1 && command.Is(args[0], "function") {
			return call.Session.ChangeLibraries(func(all databases.Libraries) error { return editLibraries(all, args[1], args[2:]) })
		}
		if len(args) == 2 && command.Is(args[0], "echo") {
			return define(call.Session, int(*db), args[1])
		}
		return err
	}
	if n := int(*db); n != call.DB && cmd.Name != "flushall" {
		if err := call.Select(n); err != nil {
			return err
		}
	}
	call.Args, call.Buf = args, call.Buf[:0]
	return call.Run(cmd)
}

// define replays an ECHO, which may hold the definition of an index.
func define(session *databases.Session, db int, arg string) error {
	name, definition, ok := keyspace.ParseDefinition(arg)
	if !ok {
		return nil
	}
	scope, err := session.Scope(db)
	if err != nil {
		return err
	}
	return scope.Define(name, definition)
}

// editLibraries replays a subcommand of FUNCTION.
func editLibraries(all databases.Libraries, verb string, args []string) (err error) {
	var sources []string
	switch verb = strings.ToLower(verb); {
	case verb == "flush":
		clear(all)
	case len(args) == 0:
	case verb == "delete":
		delete(all, args[0])
	case verb == "load":
		sources = args[len(args)-1:]
	case verb == "restore":
		if command.Is(args[len(args)-1], "flush") {
			clear(all)
		}
		sources, err = rdb.ParseLibraries([]byte(args[0]))
	}
	for _, source := range sources {
		if !all.Add(source) {
			return errors.New("a library has no name")
		}
	}
	return err
}

// keyless matches the errors for content of a snapshot that belongs to no key.
var keyless = regexp.MustCompile(`^[^"]*: global data of module`)

// loadSnapshot moves the start of a base past its snapshot. Redis can also
// write a base of commands, or of both.
func (r *replayer) loadSnapshot(ctx context.Context, src *source) error {
	var first [1]byte
	if n, _ := src.ReadAt(first[:], 0); strings.HasSuffix(src.path, ".aof") && (n == 0 || first[0] == '*' || first[0] == '#') {
		return nil
	}
	var foreign error
	p, err := r.set.Load(ctx, src.between(0, src.size), snapshot.ReadOptions{
		Size: src.size, Progress: func(p snapshot.Progress) { r.tell(p.Bytes) },
		Skip: func(what error) {
			if keyless.MatchString(what.Error()) {
				r.passedOver = true
			} else if foreign == nil {
				foreign = what
			}
		},
	})
	src.start, err = p.Bytes, cmp.Or(foreign, err)
	if err != nil && !errors.Is(err, ctx.Err()) {
		return src.damage(p.Bytes, err)
	}
	return err
}
