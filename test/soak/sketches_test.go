package soak

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/inred-go/inred"
)

// A filter or a HyperLogLog cannot give back what it was told, so a second key holds its version.

func writeSketch(s *inred.Store, _ *rand.Rand, key string, v int) error {
	items := make([]string, 8)
	for i := range items {
		items[i] = stamp(key, v*len(items)-i)
	}
	return withNote(s, key, v, func(tx *inred.Tx) error { return errorOf(tx.PFAdd(key, items...)) })
}

func readSketch(s *inred.Store, key string) (int, error) {
	return byNote(s, key, func(tx *inred.Tx, v int) error {
		n, err := tx.PFCount(key)
		if err == nil && (n == 0 || n > uint64(9*v)) {
			err = fmt.Errorf("counts %d at version %d", n, v)
		}
		return err
	})
}

func writeFilter(s *inred.Store, _ *rand.Rand, key string, v int) error {
	return withNote(s, key, v, func(tx *inred.Tx) error { return errorOf(tx.BFAdd(key, stamp(key, v))) })
}

func readFilter(s *inred.Store, key string) (int, error) {
	return byNote(s, key, func(tx *inred.Tx, v int) error {
		found, err := tx.BFExists(key, stamp(key, v))
		if err == nil && !found {
			err = fmt.Errorf("lacks version %d", v)
		}
		return err
	})
}

func writeCuckoo(s *inred.Store, _ *rand.Rand, key string, v int) error {
	return withNote(s, key, v, func(tx *inred.Tx) error {
		if v%window == 0 { // a filter has only so many layers
			must(tx.Del(key))
		}
		return tx.CFAdd(key, stamp(key, v))
	})
}

func readCuckoo(s *inred.Store, key string) (int, error) {
	return byNote(s, key, func(tx *inred.Tx, v int) error {
		found, err := tx.CFExists(key, stamp(key, v))
		if err == nil && !found {
			err = fmt.Errorf("lacks version %d", v)
		}
		return err
	})
}

// created runs add on a sketch, after create if the key is missing.
func created(s *inred.Store, key string, create, add func(*inred.Tx) error) error {
	if err := add((*inred.Tx)(s)); !errors.Is(err, inred.ErrNotFound) {
		return err
	}
	return atomically(s, []string{key}, func(tx *inred.Tx) error { return errors.Join(create(tx), add(tx)) })
}

// A digest's greatest value is exact.
func writeDigest(s *inred.Store, _ *rand.Rand, key string, v int) error {
	return created(s, key,
		func(tx *inred.Tx) error { return tx.TDigestCreate(key) },
		func(tx *inred.Tx) error { return tx.TDigestAdd(key, float64(v)) })
}

func readDigest(s *inred.Store, key string) (int, error) {
	v, err := s.TDigestMax(key)
	return int(v), err
}

// The count of a sole item is exact, in both sketches. A new one catches up at once.
func writeCounts(s *inred.Store, _ *rand.Rand, key string, v int) error {
	return created(s, key,
		func(tx *inred.Tx) error {
			return errors.Join(tx.CMSInitByDim(key, 20, 3), errorOf(tx.CMSIncrBy(key, inred.Increment{Item: key, By: int64(v - 1)})))
		},
		func(tx *inred.Tx) error { return errorOf(tx.CMSIncrBy(key, inred.Increment{Item: key, By: 1})) })
}

func readCounts(s *inred.Store, key string) (int, error) { return onlyCount(s.CMSQuery(key, key)) }

func writeTop(s *inred.Store, _ *rand.Rand, key string, v int) error {
	const most = 100_000 // of one increment
	return created(s, key,
		func(tx *inred.Tx) error {
			err := tx.TopKReserve(key, 3)
			for left := v - 1; err == nil && left > 0; left -= most {
				err = errorOf(tx.TopKIncrBy(key, inred.Increment{Item: key, By: int64(min(left, most))}))
			}
			return err
		},
		func(tx *inred.Tx) error { return errorOf(tx.TopKAdd(key, key)) })
}

func readTop(s *inred.Store, key string) (int, error) { return onlyCount(s.TopKCount(key, key)) }

func onlyCount(counts []int64, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return int(counts[0]), nil
}

func withNote(s *inred.Store, key string, v int, write func(*inred.Tx) error) error {
	note := "note:" + key
	return atomically(s, []string{key, note}, func(tx *inred.Tx) error {
		return errors.Join(write(tx), tx.Set(note, stamp(note, v)))
	})
}

func byNote(s *inred.Store, key string, check func(tx *inred.Tx, v int) error) (v int, err error) {
	note := "note:" + key
	err = s.Atomic([]string{key, note}, func(tx *inred.Tx) error {
		if must(tx.Exists(key, note)) < 2 {
			return inred.ErrNotFound
		}
		if v, err = versionOf(note, must(tx.Get(note))); err != nil {
			return err
		}
		return check(tx, v)
	})
	return v, err
}
