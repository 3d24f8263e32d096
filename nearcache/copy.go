package nearcache

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/govalue"
)

// CopyOptions shape a Copy.
type CopyOptions struct {
	// Replace overwrites keys that the server has. Without it, such a key ends
	// the copy with inred.ErrExists.
	Replace bool
	// Skip, if set, is told of each value that the server cannot read, and the copy
	// goes on. Those are filters, sketches other than HyperLogLogs, and sparse
	// bitmaps. Without Skip, the first ends the copy with inred.ErrUnsupported.
	Skip func(error)
	// Budget is as in inred.SaveOptions.
	Budget int64
	// Progress is called after each round trip.
	Progress func(inred.Progress)
}

// Copy writes a store, as it is at one instant, into a server or a Cluster, with
// its deadlines. The store goes on working meanwhile, but a save waits.
//
// The values of a cache.Cache arrive as strings that a Cache here, with the same
// namespace and codec, can read. Those without a codec are counted as skipped.
// After an error, the keys that were written stay.
func Copy(ctx context.Context, store *inred.Store, server rueidis.Client, opts CopyOptions) (inred.Progress, error) {
	const batchKeys, batchBytes = 2048, 4 << 20
	if opts.Budget < 0 {
		return inred.Progress{}, invalid("Budget must not be negative")
	}
	snap, err := snapshot.Begin(ctx, bridge.Scope(store).Keyspace(), opts.Budget, nil)
	if err != nil {
		return inred.Progress{}, err
	}
	defer snap.Close()
	snap.Own()
	c := copier{server: server, opts: opts, progress: inred.Progress{Total: snap.Keys}}
	for more := true; more && err == nil; {
		var records []keyspace.Record
		records, more, err = snap.Next()
		for i := 0; i < len(records) && err == nil; i++ {
			if err = c.add(records[i]); err == nil && (len(c.commands) >= batchKeys || c.bytes >= batchBytes) {
				err = c.send(ctx)
			}
		}
	}
	if err == nil {
		err = c.send(ctx)
	}
	return c.progress, err
}

type copier struct {
	server   rueidis.Client
	opts     CopyOptions
	progress inred.Progress

	// The next round trip.
	commands rueidis.Commands
	names    []string
	bytes    int64
}

func (c *copier) add(r keyspace.Record) error {
	name := r.Entry.Name()
	kind := r.Entry.Kind()
	if kind != govalue.Kind && (kind.Extension != 0 || kind.Immutable) {
		what := "of type " + kind.Name
		if kind.Extension == rdb.Bloom {
			what = "a Bloom filter"
		}
		err := fmt.Errorf("%w: key %.100q is %s", inred.ErrUnsupported, name, what)
		if c.opts.Skip == nil {
			return err
		}
		c.progress.Skipped++
		c.opts.Skip(err)
		return nil
	}
	dump, err := snapshot.DumpRecord(&r)
	if err == nil && kind == govalue.Kind {
		dump, err = asString(dump)
	}
	switch {
	case errors.Is(err, inred.ErrNoCodec):
		c.progress.Skipped++
		return nil
	case err != nil:
		return fmt.Errorf("nearcache: encoding key %.100q: %w", name, err)
	}
	payload := view.String(dump)
	restore := c.server.B().Arbitrary("RESTORE").Keys(name).Args(strconv.FormatInt(r.Deadline, 10), payload, "ABSTTL")
	if c.opts.Replace {
		restore = restore.Args("REPLACE")
	}
	c.commands, c.names = append(c.commands, restore.Build()), append(c.names, name)
	c.bytes += int64(len(name) + len(payload))
	return nil
}

func (c *copier) send(ctx context.Context) (failure error) {
	for i, result := range c.server.DoMulti(ctx, c.commands...) {
		err := result.Error()
		if err == nil {
			c.progress.Keys++
		} else if failure == nil {
			if strings.HasPrefix(err.Error(), "BUSYKEY") {
				err = inred.ErrExists
			}
			failure = fmt.Errorf("nearcache: copying key %.100q: %w", c.names[i], err)
		}
	}
	c.progress.Bytes += c.bytes
	c.commands, c.names, c.bytes = nil, c.names[:0], 0 // a canceled call may still be reading the commands
	if c.opts.Progress != nil {
		c.opts.Progress(c.progress)
	}
	return failure
}

// asString turns the payload of a Go value into that of the string which a Cache reads.
func asString(payload []byte) ([]byte, error) {
	v, err := rdb.ParseDump(payload, value.Decoder(nil))
	if err != nil {
		return nil, err
	}
	parts, ok := govalue.Split(v.Object.(*govalue.Encoded).Data)
	if !ok {
		return nil, inred.ErrCorrupt
	}
	return snapshot.Dump(rdb.Value{Data: escape(parts.Data)})
}
