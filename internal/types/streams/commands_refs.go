package streams

import (
	"slices"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/stream"
)

func logCounted(log *keyspace.Effect, ids []stream.ID) *keyspace.Effect {
	return logIDs(log.Text("IDS").Int(int64(len(ids))), ids...)
}

// remove runs a deletion that may also end pending states, and logs it as given.
func remove(s *keyspace.Scope, key string, mode stream.RefMode, ids []stream.ID, run func(*Stream) []stream.Removal, command string, args ...string) ([]stream.Removal, error) {
	if mode > stream.Acked {
		return nil, types.Invalid("unknown RefMode")
	}
	results, err := s.Edit(key, Kind, 0, nil, func(k *keyspace.Key, x *Stream) ([]stream.Removal, error) {
		before, results := x.Len(), run(x)
		if x.Len() < before {
			k.Changed("xdel")
		}
		found := slices.ContainsFunc(results, func(r stream.Removal) bool { return r != stream.Missing })
		if found || (mode == stream.DelRef && len(ids) > 0) {
			logCounted(k.Log(command).Text(args...).Text(mode.String()), ids)
		}
		return results, nil
	})
	if results == nil && err == nil {
		results = slices.Repeat([]stream.Removal{stream.Missing}, len(ids))
	}
	return results, err
}

// XDelEx removes entries, with regard to the groups that refer to them.
func XDelEx(s *keyspace.Scope, key string, mode stream.RefMode, ids []stream.ID) ([]stream.Removal, error) {
	return remove(s, key, mode, ids, func(x *Stream) []stream.Removal { return x.DeleteWith(mode, ids...) }, "XDELEX")
}

// XAckDel acknowledges entries and removes them.
func XAckDel(s *keyspace.Scope, key, group string, mode stream.RefMode, ids []stream.ID) ([]stream.Removal, error) {
	return remove(s, key, mode, ids, func(x *Stream) []stream.Removal { return x.AckDelete(group, mode, ids...) }, "XACKDEL", group)
}

// XNack releases pending entries, and returns how many.
func XNack(s *keyspace.Scope, key, group string, opts stream.NackOptions, ids []stream.ID) (int, error) {
	if opts.Mode > stream.Fatal {
		return 0, types.Invalid("unknown NackMode")
	}
	return s.Edit(key, Kind, 0, stream.ErrNoGroup, func(k *keyspace.Key, x *Stream) (int, error) {
		count := noEntries
		if opts.Force && len(ids) > 0 {
			count = len(ids)
		}
		if err := k.Admit(x.growth(group, stream.Nobody, count)); err != nil {
			return 0, err
		}
		n, err := x.Nack(group, opts, ids...)
		if n == 0 {
			return 0, err
		}
		log := logCounted(k.Adjusted("").Log("XNACK").Text(group, [...]string{"FAIL", "SILENT", "FATAL"}[opts.Mode]), ids)
		if opts.RetryCount != nil {
			log.Text("RETRYCOUNT").Int(*opts.RetryCount)
		}
		if opts.Force {
			log.Text("FORCE")
		}
		return n, nil
	})
}
