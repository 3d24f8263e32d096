package inred

import (
	"cmp"
	"iter"
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/format/glob"
)

// ScanArgs are the options of SCAN and its kin.
type ScanArgs struct {
	Match string // a glob pattern as in Redis; empty matches all
	Count int    // about how many to look at in one step; 10 if zero
	Type  Type   // only keys of this type; for Scan alone
}

func (a *ScanArgs) matches(s string) bool { return a.Match == "" || glob.Match(a.Match, s) }

func (a *ScanArgs) count() (int, error) {
	if a.Count < 0 {
		return 0, errCount
	}
	return cmp.Or(a.Count, 10), nil
}

// Scan returns some keys, perhaps none, and the cursor for the next call. A
// scan starts and ends at cursor zero. It returns each key that exists
// throughout exactly once.
func (c *commands) Scan(cursor uint64, args ScanArgs) (keys []string, next uint64, err error) {
	count, err := args.count()
	if err != nil {
		return nil, 0, err
	}
	keys = make([]string, 0, min(count, 1024)+8)
	next, err = c.scope.Scan(cursor, count, func(e *keyspace.Entry) {
		if (args.Type == "" || args.Type == typeOf(e)) && args.matches(e.Name()) {
			keys = append(keys, e.Name())
		}
	})
	return detach(keys), next, err
}

// ScanAll is a whole Scan as a loop, whose body may use the store. An error
// comes as the last pair.
func (c *commands) ScanAll(args ScanArgs) iter.Seq2[string, error] { return scanAll(args, c.Scan) }

func scanAll[T any](args ScanArgs, step func(uint64, ScanArgs) ([]T, uint64, error)) iter.Seq2[T, error] {
	args.Count = cmp.Or(args.Count, 128)
	return func(yield func(T, error) bool) {
		for cursor := uint64(0); ; {
			page, next, err := step(cursor, args)
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = next; cursor == 0 {
				return
			}
		}
	}
}

// Keys returns the keys that match a glob pattern, at one instant. It holds up
// all writers while it looks at every key; ScanAll does not.
func (c *commands) Keys(pattern string) (keys []string, err error) {
	err = c.scope.Each(func(e *keyspace.Entry) {
		if glob.Match(pattern, e.Name()) {
			keys = append(keys, e.Name())
		}
	})
	return detach(keys), err
}

// detach replaces keys with copies, so that a kept key does not keep its value
// alive. Neighbours share a small block.
func detach(keys []string) []string {
	const blockSize = 512
	var block strings.Builder
	for i, key := range keys {
		if block.Cap()-block.Len() < len(key) {
			block.Reset()
			block.Grow(max(len(key), min(len(key)*(len(keys)-i), blockSize)))
		}
		block.WriteString(key)
		keys[i] = block.String()[block.Len()-len(key):]
	}
	return keys
}
