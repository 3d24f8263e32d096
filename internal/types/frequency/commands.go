package frequency

import (
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/countmin"
)

var (
	errNegative = types.Invalid("an increment must not be negative")
	errMismatch = fmt.Errorf("%w: %w", types.ErrInvalid, countmin.ErrMismatch)
	errOverflow = fmt.Errorf("%w: %w", types.ErrOverflow, countmin.ErrOverflow)
)

// Init creates an empty sketch. The key must not exist.
func Init(s *keyspace.Scope, key string, o countmin.Options) error {
	size, err := o.Size()
	if err != nil {
		return sketch.BadOptions(err, countmin.ErrTooLarge)
	}
	return sketch.Create(s, key, size, func(k *keyspace.Key) error {
		made, err := countmin.New(o)
		if err != nil {
			return err
		}
		k.Convert(Sketch{made})
		k.Changed("cms.init").Log("CMS.INITBYDIM").Int(int64(made.Options().Width)).Int(int64(made.Options().Depth))
		return nil
	})
}

// InitFor is Init with the shape that keeps a bound.
func InitFor(s *keyspace.Scope, key string, errorRate, probability float64) error {
	o, err := countmin.OptionsFor(errorRate, probability)
	if err != nil {
		return sketch.BadOptions(err, countmin.ErrTooLarge)
	}
	return Init(s, key, o)
}

// IncrBy adds to all the items or none, and fills in their new estimates.
func IncrBy(s *keyspace.Scope, counts []int64, key string, items []types.Increment) ([]int64, error) {
	if len(items) == 0 {
		return nil, sketch.ErrNoItems
	}
	_, err := s.EditValue(key, Kind, 0, keyspace.ErrNotFound, func(ed keyspace.Editor, c Sketch) (none types.None, _ error) {
		room := int64(countmin.MaxTotal - c.Total())
		for _, item := range items {
			switch {
			case item.By < 0:
				return none, errNegative
			case item.By > room:
				return none, errOverflow
			case len(item.Item) > keyspace.MaxString:
				return none, keyspace.ErrTooLarge
			}
			room -= item.By
		}
		log := ed.Changed("cms.incrby").Log("CMS.INCRBY")
		for i, item := range items {
			counts[i] = int64(c.AddN(item.Item, uint64(item.By)))
			log.Text(item.Item).Int(item.By)
		}
		return none, nil
	})
	return sketch.Filled(counts, err)
}

// Query fills in each item's estimate.
func Query(s *keyspace.Scope, counts []int64, key string, items []string) ([]int64, error) {
	return sketch.Ask(s, counts, key, items, func(c Sketch, item string) int64 { return int64(c.Count(item)) })
}

// Merge replaces the counts of dst, which must exist, with the weighted sum of the
// sources. There are as many weights as sources, or none for ones.
func Merge(s *keyspace.Scope, dst string, sources []string, weights []int64) error {
	return types.Only(s.GatherInto(dst, sources, func(batch keyspace.Scope) (none types.None, _ error) {
		old, err := lookup(&batch, dst, keyspace.Inspect)
		if err != nil {
			return none, err
		}
		terms := make([]countmin.Term, len(sources))
		for i, key := range sources {
			if terms[i].Sketch, err = lookup(&batch, key, keyspace.Read); err != nil {
				return none, err
			}
			terms[i].Weight = 1
			if weights != nil {
				terms[i].Weight = weights[i]
			}
		}
		sum, err := countmin.Sum(old.Options(), terms...)
		if errors.Is(err, countmin.ErrMismatch) {
			return none, errMismatch
		} else if err != nil {
			return none, errOverflow
		}
		e := batch.NewObject(dst, Sketch{sum}, false)
		return batch.Update(dst, func(k *keyspace.Key) (types.None, error) {
			if err := k.Rewrite(e); err != nil {
				return none, err
			}
			log := k.Changed("cms.merge").Log("CMS.MERGE").Int(int64(len(sources))).Text(sources...).Text("WEIGHTS")
			for _, term := range terms {
				log.Int(term.Weight)
			}
			return none, nil
		})
	}))
}

func lookup(batch *keyspace.Scope, key string, mode keyspace.Mode) (*countmin.Sketch, error) {
	c, err := batch.Lookup(key, mode).As[Sketch]()
	if err != nil {
		return nil, err
	}
	return types.Found(c.Sketch, c.Sketch != nil)
}
