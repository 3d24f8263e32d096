package cuckoos

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/cuckoo"
)

// What became of an item, in Redis's numbers.
const (
	NoRoom  = -1
	Present = 0
	Added   = 1
)

// Reserve creates an empty filter. The key must not exist.
func Reserve(s *keyspace.Scope, key string, o cuckoo.Options) error {
	return sketch.CreateAs(s, key, Kind, 0, func(k *keyspace.Key) error {
		f, err := newFilter(k, o)
		if err == nil {
			create(k, f)
		}
		return err
	})
}

// newFilter makes a filter if the key has room for it.
func newFilter(k *keyspace.Key, o cuckoo.Options) (f Filter, err error) {
	size, err := o.Size()
	if err != nil {
		return f, sketch.BadOptions(err, cuckoo.ErrTooLarge)
	}
	if err := k.Admit(size); err != nil {
		return f, err
	}
	f.Filter, err = cuckoo.New(o)
	return f, err
}

// create makes f the key's value, and logs that as if f were empty.
func create(k *keyspace.Key, f Filter) {
	k.Convert(f)
	o := f.Options()
	if o.NonScaling {
		o.Expansion = 0
	}
	k.Changed("cf.reserve").Log("CF.RESERVE").Int(o.Capacity).
		Text("BUCKETSIZE").Int(int64(o.BucketSize)).Text("MAXITERATIONS").Int(int64(o.MaxIterations)).
		Text("EXPANSION").Int(int64(o.Expansion)).Text("BITS").Int(int64(o.Bits))
}

// An Insertion says how to add items.
type Insertion struct {
	Options  cuckoo.Options // for a filter that does not exist yet
	NoCreate bool
	Unique   bool // leave out the items that seem to be there
}

// Insert adds items, and fills in what became of each. If one finds no room the
// error is cuckoo.ErrFull, and the others are added all the same.
func Insert[T ~int8](s *keyspace.Scope, outcomes []T, key string, how Insertion, items []string) ([]T, error) {
	if len(items) == 0 {
		return nil, sketch.ErrNoItems
	}
	if slices.ContainsFunc(items, func(item string) bool { return len(item) > keyspace.MaxString }) {
		return nil, keyspace.ErrTooLarge
	}
	return s.Update(key, func(k *keyspace.Key) ([]T, error) {
		f, err := k.Entry().As[Filter]()
		missing := f.Filter == nil
		switch {
		case err != nil:
		case !missing:
			f = k.Edit().(Filter)
		case how.NoCreate:
			err = keyspace.ErrNotFound
		default:
			f, err = newFilter(k, how.Options)
		}
		if err != nil {
			return nil, err
		}
		if err := addAll(k, f, outcomes, how.Unique, items); err != nil {
			return nil, err
		}
		if missing {
			create(k, f)
		}
		return outcomes, report(k, outcomes, items)
	})
}

// addAll changes nothing if the bound refuses a layer. Only an add can tell that
// it needs one, so those before it may have to be undone.
func addAll[T ~int8](k *keyspace.Key, f Filter, outcomes []T, unique bool, items []string) error {
	var start *cuckoo.Checkpoint
	counted := 0 // what the key's size includes
	if k.Entry() != nil {
		counted = f.Size()
		if k.Bounded() && len(items) > 1 {
			start = f.Checkpoint()
			defer start.Release()
		}
	}
	for i, item := range items {
		outcomes[i] = Added
		switch {
		case unique && f.Contains(item):
			outcomes[i] = Present
		case f.TryAdd(item):
		case f.Growth() == 0:
			outcomes[i] = NoRoom
		default:
			if err := k.Admit(f.Size() - counted + f.Growth()); err != nil {
				if start != nil {
					start.Restore()
				}
				return err
			}
			_ = f.Add(item) // a new layer has room
		}
	}
	return nil
}

// report logs the items that were added. The others left no trace.
func report[T ~int8](k *keyspace.Key, outcomes []T, items []string) (err error) {
	var log *keyspace.Effect
	if slices.Contains(outcomes, Added) {
		log = k.Changed("cf.add").Log("CF.INSERT").Text("ITEMS")
	}
	for i, outcome := range outcomes {
		switch outcome {
		case Added:
			log.Text(items[i])
		case NoRoom:
			err = cuckoo.ErrFull
		}
	}
	return err
}

// Remove removes one copy of an item.
func Remove(s *keyspace.Scope, key, item string) (bool, error) {
	if len(item) > keyspace.MaxString {
		return false, keyspace.ErrTooLarge
	}
	return s.Edit(key, Kind, 0, keyspace.ErrNotFound, func(k *keyspace.Key, f Filter) (bool, error) {
		found := f.Remove(item)
		if found {
			k.Changed("cf.del").Log("CF.DEL").Text(item)
		}
		return found, nil
	})
}

func lookup(batch *keyspace.Scope, key string, mode keyspace.Mode) (Filter, error) {
	f, err := batch.Lookup(key, mode).As[Filter]()
	if f.Filter == nil {
		err = cmp.Or(err, keyspace.ErrNotFound)
	}
	return f, err
}

// Compact frees the layers that it can. It works on a copy, so that no shard is locked meanwhile.
func Compact(s *keyspace.Scope, key string) error {
	return types.Only(s.GatherInto(key, []string{key}, func(batch keyspace.Scope) (none types.None, _ error) {
		f, err := lookup(&batch, key, keyspace.Inspect)
		if err != nil || f.Info().Layers < 2 {
			return none, err
		}
		f.Filter = f.Filter.Clone()
		f.Compact()
		e := batch.NewObject(key, f, false)
		return batch.Update(key, func(k *keyspace.Key) (types.None, error) {
			err := k.Rewrite(e)
			if err == nil {
				k.Changed("cf.compact").Log("CF.COMPACT")
			}
			return none, err
		})
	}))
}

// Dump returns a filter's byte form.
func Dump(s *keyspace.Scope, key string) ([]byte, error) {
	return s.Gather([]string{key}, func(batch keyspace.Scope) ([]byte, error) {
		f, err := lookup(&batch, key, keyspace.Read)
		if err != nil {
			return nil, err
		}
		return f.MarshalBinary()
	})
}

// Load creates a filter from its byte form. The key must not exist.
func Load(s *keyspace.Scope, key string, data []byte) error {
	f := Filter{new(cuckoo.Filter)}
	if err := f.UnmarshalBinary(data); err != nil {
		return fmt.Errorf("%w: %w", types.ErrInvalid, err)
	}
	return sketch.CreateAs(s, key, Kind, f.Size(), func(k *keyspace.Key) error {
		k.Convert(f)
		k.Changed("cf.loadchunk").Log("CF.LOADCHUNK").Int(1).Text(view.String(data))
		return nil
	})
}
