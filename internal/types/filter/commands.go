package filter

import (
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/base/nocopy"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/sketch"
)

// Reserve creates an empty filter. The key must not exist.
func Reserve(s *keyspace.Scope, key string, opts bloom.Options) error {
	return sketch.CreateAs(s, key, Kind, 0, func(k *keyspace.Key) error { return create(k, opts, 0) })
}

// create makes a filter if there is room for it and for n items in it.
func create(k *keyspace.Key, opts bloom.Options, n int) error {
	size, err := opts.SizeAfter(n)
	if err != nil {
		return sketch.BadOptions(err, bloom.ErrTooLarge)
	}
	if err := k.Admit(types.ClampSize(size)); err != nil {
		return err
	}
	filter, err := bloom.NewScalable(opts)
	if err != nil {
		return err
	}
	k.Convert(&Bloom{Scalable: nocopy.Move(filter)})
	opts = filter.Options()
	log := k.Changed("bf.reserve").Log("BF.RESERVE").Float(opts.Rate).Int(opts.Capacity)
	if opts.NonScaling {
		log.Text("NONSCALING")
	} else {
		log.Text("EXPANSION").Int(int64(opts.Expansion))
	}
	return nil
}

// Insert adds items, and appends for each whether it was new. It creates a
// missing filter with opts, unless that is nil.
func Insert(s *keyspace.Scope, results []bool, key string, opts *bloom.Options, items []string) ([]bool, error) {
	return s.Update(key, func(k *keyspace.Key) ([]bool, error) {
		f, err := k.Entry().As[*Bloom]()
		switch {
		case err != nil:
		case f != nil:
			err = k.Admit(types.ClampSize(f.SizeAfter(len(items)) - int64(f.Scalable.Size())))
		case opts == nil:
			err = keyspace.ErrNotFound
		default:
			err = create(k, *opts, len(items))
		}
		if err != nil {
			return nil, err
		}
		f = k.Edit().(*Bloom)
		before := f.Len()
		results, err := f.AddBatch(results, items)
		if f.Len() != before {
			k.Changed("bf.add").Log("BF.MADD").Text(items[:len(results)]...)
		}
		return results, err
	})
}
