package inred

import (
	"slices"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/snapshot"
	"github.com/inred-go/inred/internal/engine/value"
)

// Commands that several types of collection have in common.

type collection interface {
	value.Object
	Len() int
}

func length[P collection](c *commands, key string) (int, error) {
	return read(c, key, nil, func(o P) (int, error) { return o.Len(), nil })
}

// removeFrom removes members by name, and returns how many there were.
func removeFrom[P collection](c *commands, key string, names []string, remove func(P, ...string) int, event EventKind, command string) (int, error) {
	return edit(c, key, nil, func(k *keyspace.Key, o P) (int, error) {
		return removed(k, remove(o, names...), event, command, names...), nil
	})
}

// removed reports that n of the names are gone, unless none is, and returns n.
func removed(k *keyspace.Key, n int, event EventKind, command string, names ...string) int {
	if n > 0 {
		k.Changed(event).Log(command).Text(names...)
	}
	return n
}

// picked gives the one error of a random pick its public name.
func picked[T any](picks []T, err error) ([]T, error) {
	if err != nil {
		return nil, ErrTooLarge
	}
	return picks, nil
}

func scanObject[P collection, T any](c *commands, key string, args ScanArgs, name func(T) string, step func(o P, count int) ([]T, uint64)) (page []T, next uint64, err error) {
	count, err := args.count()
	if err != nil {
		return nil, 0, err
	}
	page, err = read(c, key, nil, func(o P) (page []T, _ error) {
		page, next = step(o, count)
		return page, nil
	})
	return slices.DeleteFunc(page, func(item T) bool { return !args.matches(name(item)) }), next, err
}

// store makes a new collection the value of one of a batch's keys, or deletes
// the key if it is empty, and returns its length.
func store[P collection](c *commands, dst string, o P, event EventKind) (int, error) {
	k := c.scope.Key(dst, keyspace.Write)
	if o.Len() == 0 {
		k.Delete()
		return 0, nil
	}
	if err := k.Put(k.NewObject(o), 0); err != nil {
		return 0, err
	}
	snapshot.Log(k.Changed(event))
	return o.Len(), nil
}
