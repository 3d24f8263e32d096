package inred

import (
	"errors"
	"fmt"

	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/filter"
)

// BFReserve creates an empty Bloom filter. The key must not exist.
func (c *commands) BFReserve(key string, opts bloom.Options) error {
	return only(open(c, key, keyspace.Write, func(k *keyspace.Key) (none, error) {
		if f, err := as[*filter.Bloom](k.Entry()); err != nil {
			return none{}, err
		} else if f != nil {
			return none{}, ErrExists
		}
		return none{}, reserveFilter(k, opts, 0)
	}))
}

// reserveFilter creates a filter if there is room for it and for n keys in it.
func reserveFilter(k *keyspace.Key, opts bloom.Options, n int) error {
	size, err := opts.SizeAfter(n)
	if errors.Is(err, bloom.ErrTooLarge) {
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if err := k.Admit(clampSize(size)); err != nil {
		return err
	}
	scalable, err := bloom.NewScalable(opts)
	if err != nil {
		return err
	}
	k.Convert(&filter.Bloom{Scalable: *scalable})
	opts = scalable.Options()
	log := k.Changed(EventBFReserve).Log("BF.RESERVE").Float(opts.Rate).Int(opts.Capacity)
	if opts.NonScaling {
		log.Text("NONSCALING")
	} else {
		log.Text("EXPANSION").Int(int64(opts.Expansion))
	}
	return nil
}

// BFInsertArgs are the options of BFInsert.
type BFInsertArgs struct {
	Options  bloom.Options // for a filter that does not exist yet
	NoCreate bool          // a missing filter is ErrNotFound
}

// BFInsert adds items to a Bloom filter, and reports for each whether it was
// new. If a non-scaling filter fills up, it stops with bloom.ErrFull, and the
// results are those of the items that it did add.
func (c *commands) BFInsert(key string, args BFInsertArgs, items ...string) ([]bool, error) {
	return c.insertInFilter(make([]bool, 0, len(items)), key, &args, items)
}

func (c *commands) insertInFilter(results []bool, key string, args *BFInsertArgs, items []string) ([]bool, error) {
	if len(items) == 0 {
		return nil, errNoElements
	}
	return open(c, key, keyspace.Edit, func(k *keyspace.Key) ([]bool, error) {
		f, err := as[*filter.Bloom](k.Entry())
		switch {
		case err != nil:
		case f != nil:
			err = k.Admit(clampSize(f.SizeAfter(len(items)) - int64(f.Scalable.Size())))
		case args.NoCreate:
			err = ErrNotFound
		default:
			err = reserveFilter(k, args.Options, len(items))
		}
		if err != nil {
			return nil, err
		}
		f = k.Edit().(*filter.Bloom)
		before := f.Len()
		results, err := f.AddBatch(results, items)
		if f.Len() != before {
			k.Changed(EventBFAdd).Log("BF.MADD").Text(items[:len(results)]...)
		}
		return results, err
	})
}

// BFMAdd is BFInsert with the defaults: a filter that starts with room for 100
// items, and keeps false positives within 1% as it grows.
func (c *commands) BFMAdd(key string, items ...string) ([]bool, error) {
	return c.BFInsert(key, BFInsertArgs{}, items...)
}

// BFAdd is BFMAdd for one item.
func (c *commands) BFAdd(key, item string) (bool, error) {
	results, err := c.insertInFilter(make([]bool, 0, 1), key, new(BFInsertArgs), []string{item})
	return len(results) == 1 && results[0], err
}

// BFExists reports whether an item may have been added to a Bloom filter.
func (c *commands) BFExists(key, item string) (bool, error) {
	return read(c, key, nil, func(f *filter.Bloom) (bool, error) { return f.ContainsString(item), nil })
}

// BFMExists is BFExists for several items.
func (c *commands) BFMExists(key string, items ...string) ([]bool, error) {
	results := make([]bool, len(items))
	return results, only(read(c, key, nil, func(f *filter.Bloom) ([]bool, error) { return f.ContainsBatch(results[:0], items), nil }))
}

// BFCard returns how many items a Bloom filter has taken as new.
func (c *commands) BFCard(key string) (int, error) {
	return read(c, key, nil, func(f *filter.Bloom) (int, error) { return f.Len(), nil })
}

// BFInfo describes a Bloom filter.
type BFInfo struct {
	Options  bloom.Options
	Capacity int64 // of all layers
	Bytes    int
	Layers   int
	Items    int
}

// BFInfo describes a key's Bloom filter.
func (c *commands) BFInfo(key string) (BFInfo, error) {
	return read(c, key, ErrNotFound, func(f *filter.Bloom) (BFInfo, error) {
		return BFInfo{Options: f.Options(), Capacity: f.Cap(), Bytes: f.Size(), Layers: f.Layers(), Items: f.Len()}, nil
	})
}
