package quantile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/inred-go/inred/internal/base/invariants"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/sketch"
	"github.com/inred-go/inred/sketch/tdigest"
)

var errOverflow = fmt.Errorf("%w: %w", types.ErrOverflow, tdigest.ErrOverflow)

func newDigest(compression int) (*tdigest.Digest, error) {
	d, err := tdigest.New(compression)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", types.ErrInvalid, err)
	}
	return d, nil
}

// Create creates an empty digest. The key must not exist.
func Create(s *keyspace.Scope, key string, compression int) error {
	empty, err := newDigest(compression)
	if err != nil {
		return err
	}
	d := copyOf(empty)
	return sketch.CreateAs(s, key, Kind, d.Size(), func(k *keyspace.Key) error {
		k.Convert(d)
		k.Changed("tdigest.create").Log("TDIGEST.CREATE").Text("COMPRESSION").Int(int64(compression))
		return nil
	})
}

// Add adds all the values or none.
func Add(s *keyspace.Scope, key string, values []float64) error {
	if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		return fmt.Errorf("%w: %w", types.ErrInvalid, tdigest.ErrNotFinite)
	}
	return types.Only(s.Edit(key, Kind, 0, keyspace.ErrNotFound, func(k *keyspace.Key, d *Digest) (none types.None, _ error) {
		if d.Len() > tdigest.MaxLen-int64(len(values)) {
			return none, errOverflow
		}
		if k.Bounded() || invariants.Enabled {
			if err := k.Admit(d.SizeAfter(len(values)) - d.Digest.Size()); err != nil {
				return none, err
			}
		}
		log := k.Changed("tdigest.add").Log("TDIGEST.ADD")
		for _, v := range values {
			_ = d.Add(v) // both of its errors are ruled out
			log.Float(v)
		}
		return none, nil
	}))
}

// Reset removes all values.
func Reset(s *keyspace.Scope, key string) error {
	return types.Only(s.Edit(key, Kind, 0, keyspace.ErrNotFound, func(k *keyspace.Key, d *Digest) (none types.None, _ error) {
		d.Clear()
		k.Changed("tdigest.reset").Log("TDIGEST.RESET")
		return none, nil
	}))
}

// Merge stores the union of the sources and, unless override is set, of dst. A
// zero compression means that of dst if it is merged, or else the sources' highest.
func Merge(s *keyspace.Scope, dst string, sources []string, compression int, override bool) error {
	return types.Only(s.GatherInto(dst, sources, func(batch keyspace.Scope) (int, error) {
		old, err := batch.Lookup(dst, keyspace.Inspect).As[*Digest]()
		if err != nil {
			return 0, err
		}
		found, err := types.Lookup[*Digest](&batch, sources)
		if err != nil || slices.Contains(found, nil) {
			return 0, cmp.Or(err, keyspace.ErrNotFound)
		}
		parts, usual := make([]*tdigest.Digest, 0, len(found)+1), 0
		for _, d := range found {
			parts, usual = append(parts, &d.Digest), max(usual, d.Compression())
		}
		if old != nil && !override {
			parts, usual = append(parts, &old.Digest), old.Compression()
		}
		union, err := newDigest(cmp.Or(compression, usual))
		if err != nil {
			return 0, err
		}
		if union.Merge(parts...) != nil {
			return 0, errOverflow
		}
		return types.Store(&batch, dst, copyOf(union), 1, "tdigest.merge")
	}))
}

// Ask puts one question to a digest for each argument.
func Ask[A, R any](s *keyspace.Scope, key string, args []A, question func(*tdigest.Digest, A) R) ([]R, error) {
	return s.ViewObject(key, keyspace.ErrNotFound, func(d *Digest) ([]R, error) {
		answers := make([]R, len(args))
		for i, arg := range args {
			answers[i] = question(&d.Digest, arg)
		}
		return answers, nil
	})
}

// Read puts one question to a digest.
func Read[R any](s *keyspace.Scope, key string, question func(*tdigest.Digest) R) (R, error) {
	return s.ViewObject(key, keyspace.ErrNotFound, func(d *Digest) (R, error) { return question(&d.Digest), nil })
}
