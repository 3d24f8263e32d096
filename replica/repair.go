package replica

import (
	"maps"
	"slices"
	"strconv"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// fetched is a key as the server had it.
type fetched struct {
	entry    *keyspace.Entry // nil if it was missing, or cannot be held
	deadline int64
	lack     error // why it cannot
}

// repair fetches keys as they are now, and reads the stream up to that instant.
// Those that were fetched before come again, since all must be of one instant.
func (f *follower) repair(unknown map[string]int64, earlier map[string]fetched) (map[string]fetched, error) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(unknown)), maps.Keys(earlier))
	slices.Sort(keys)
	values, offset, err := f.fetch(slices.Compact(keys))
	for err == nil && f.read.offset < offset {
		err = f.readTransaction()
	}
	return values, err
}

// selectDB returns the commands that must come before a question about keys.
func (f *follower) selectDB() [][]string {
	if db := f.replica.opts.DB; db != 0 {
		return [][]string{{"SELECT", strconv.Itoa(db)}}
	}
	return nil
}

func (f *follower) fetch(keys []string) (values map[string]fetched, offset int64, _ error) {
	commands := append(f.selectDB(), []string{"MULTI"}, []string{"INFO", "replication"})
	for _, key := range keys {
		commands = append(commands, []string{"DUMP", key}, []string{"PEXPIRETIME", key})
	}
	replies, err := f.server.pipeline(f.link.ctx, append(commands, []string{"EXEC"})...)
	if err != nil {
		return nil, 0, copyIfRefused(err)
	}
	results := replies.item(len(commands))
	if offset, err = info(results.item(0).text).offset(f.id); err != nil {
		return nil, 0, err
	}
	values = make(map[string]fetched, len(keys))
	for i, key := range keys {
		values[key] = f.decode(key, results.item(1+2*i), max(results.item(2+2*i).int(), 0))
	}
	return values, offset, nil
}

func (f *follower) decode(key string, payload reply, deadline int64) fetched {
	if payload.null {
		return fetched{}
	}
	scope := f.replica.ks.Scope()
	v, err := rdb.ParseDump(view.Bytes(payload.text), value.Decoder(scope.Limits()))
	if err != nil {
		return fetched{lack: err}
	}
	entry, err := snapshot.NewEntry(&scope, key, v, deadline != 0)
	return fetched{entry, deadline, err}
}

func (v fetched) store(batch *keyspace.Scope, key string) error {
	_, err := batch.Update(key, func(k *keyspace.Key) (none struct{}, _ error) {
		if v.entry == nil {
			k.Delete()
			return none, nil
		}
		return none, k.Supplant(v.entry, v.deadline, "restore")
	})
	return err
}
