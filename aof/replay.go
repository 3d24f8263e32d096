package aof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/snapshot"
)

var table = sync.OnceValue(func() *command.Table { return command.NewTable() })

// resolve returns the command to run for a line of the log, or nil if there is
// nothing to do.
func resolve(args []string) (*command.Command, error) {
	if command.Is(args[0], "select") && len(args) == 2 {
		if args[1] != "0" {
			return nil, fmt.Errorf("%w: database %.20q", inred.ErrUnsupported, args[1])
		}
		return nil, nil
	}
	cmd, err := table().Resolve(args)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%.200q", err.Error()) // it quotes the file's bytes
	case cmd.Flags&command.Blocking != 0, cmd.Flags&command.Write == 0 && cmd.Name != "pfcount": // which caches its count
		return nil, fmt.Errorf("%s has no place in a log", strings.ToUpper(cmd.Name))
	}
	return cmd, nil
}

// A replayer fills a store from a log. It writes no file.
type replayer struct {
	store             *inred.Store
	progress          func(done, total int64)
	done, total, told int64
}

// run returns the extent of each part of the log.
func (r *replayer) run(ctx context.Context, d *directory) ([]extent, error) {
	parts := d.manifest.parts()
	for _, p := range parts {
		info, err := os.Stat(d.path(p.name))
		if err != nil {
			return nil, &DamageError{d.path(p.name), 0, err}
		}
		r.total += info.Size()
	}
	extents := make([]extent, len(parts))
	for i, p := range parts {
		isBase := p == d.manifest.base
		sound, err := r.replay(ctx, d.path(p.name), isBase)
		if err != nil {
			return nil, err
		}
		extents[i], r.done = sound, r.done+sound.size+sound.torn
		if sound.torn > 0 && (isBase || r.done < r.total) {
			return nil, &DamageError{d.path(p.name), sound.size, errors.New("the file is cut short, and is not the log's tail")}
		}
	}
	if r.progress != nil {
		r.progress(r.done, r.total)
	}
	return extents, nil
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
			return extent{size: src.size}, err
		}
	}
	sound, err := src.scan(ctx)
	if err != nil {
		return sound, err
	}
	call := command.Call{Tx: (*inred.Tx)(r.store)}
	_, err = src.walk(ctx, sound.size, func(args []string, start, end int64) error {
		r.tell(end)
		if err := apply(&call, args); err != nil {
			return src.damage(start, fmt.Errorf("%s: %w", args[0], err))
		}
		return nil
	})
	return sound, err
}

// apply runs a line that the scan has accepted. Nobody else has the store yet,
// so a transaction needs no lock.
func apply(call *command.Call, args []string) error {
	if name := args[0]; name[0] == '#' || command.Is(name, "multi") || command.Is(name, "exec") {
		return nil
	}
	cmd, err := resolve(args)
	if cmd == nil {
		return err
	}
	call.Args, call.Buf = args, call.Buf[:0]
	return call.Run(cmd)
}

// loadSnapshot moves the start of a base past its snapshot. Redis can also
// write a base of commands, or of both.
func (r *replayer) loadSnapshot(ctx context.Context, src *source) error {
	var first [1]byte
	if n, _ := src.ReadAt(first[:], 0); strings.HasSuffix(src.path, ".aof") && (n == 0 || first[0] == '*' || first[0] == '#') {
		return nil
	}
	p, err := snapshot.Read(ctx, bridge.Scope(r.store).Keyspace(), src.between(0, src.size), snapshot.ReadOptions{
		Size: src.size, Progress: func(p snapshot.Progress) { r.tell(p.Bytes) },
	})
	if src.start = p.Bytes; err != nil && !errors.Is(err, ctx.Err()) {
		return src.damage(p.Bytes, err)
	}
	return err
}
