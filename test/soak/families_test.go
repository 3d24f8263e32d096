package soak

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/sparse"
	"github.com/inred-go/inred/stream"
)

// A family is one way to keep a key's version in the store. Versions count from
// one, and a key can vanish between any two calls.
type family struct {
	name string
	// write stores version v, which is one more than the last.
	write func(s *inred.Store, r *rand.Rand, key string, v int) error
	// read returns the version that the key holds, or ErrNotFound.
	read func(s *inred.Store, key string) (int, error)
}

// window is how many versions a collection keeps. It is above every threshold
// of the compact encodings, so hot keys convert and cold ones do not.
const window = 600

var families = []family{
	{"short", writeString(40), readString},
	{"long", writeString(8000), readString},
	{"counter", writeCounter, readCounter},
	{"appended", writeAppended, readAppended},
	{"bits", writeBits, readBits},
	{"hash", writeHash, readHash},
	{"list", writeList, readList},
	{"set", writeSet(stamp), readSet(versionOf)},
	{"intset", writeSet(func(_ string, v int) string { return strconv.Itoa(v) }), readSet(func(_, v string) (int, error) { return strconv.Atoi(v) })},
	{"zset", writeSortedSet, readSortedSet},
	{"places", writePlace, readPlaces},
	{"stream", writeStream, readStream},
	{"hll", writeSketch, readSketch},
	{"bloom", writeFilter, readFilter},
	{"cuckoo", writeCuckoo, readCuckoo},
	{"topk", writeTop, readTop},
	{"countmin", writeCounts, readCounts},
	{"tdigest", writeDigest, readDigest},
	{"sparse", writeSparse, readSparse},
	{"record", writeRecord, readHash},
}

func stamp(key string, v int) string { return key + "#" + strconv.Itoa(v) + "#" }

func padded(r *rand.Rand, key string, v, most int) string {
	return stamp(key, v) + strings.Repeat("x", r.IntN(most))
}

// versionOf undoes stamp and padded.
func versionOf(key, value string) (int, error) {
	owner, rest, _ := strings.Cut(value, "#")
	version, padding, whole := strings.Cut(rest, "#")
	if owner != key || !whole || strings.Trim(padding, "x") != "" {
		return 0, fmt.Errorf("holds %.100q", value)
	}
	return strconv.Atoi(version)
}

func newestOf(key string, values []string, version func(key, value string) (int, error)) (newest int, err error) {
	if len(values) == 0 {
		return 0, inred.ErrNotFound
	}
	for _, value := range values {
		v, err := version(key, value)
		if err != nil {
			return 0, err
		}
		newest = max(newest, v)
	}
	return newest, nil
}

// atomically is Atomic, unless s stands for a transaction already.
func atomically(s *inred.Store, keys []string, fn func(*inred.Tx) error) error {
	if bridge.Scope(s).InBatch() {
		return fn((*inred.Tx)(s))
	}
	return s.Atomic(keys, fn)
}

func errorOf[T any](_ T, err error) error { return err }

func unlessMissing(err error) error {
	if errors.Is(err, inred.ErrNotFound) {
		return nil
	}
	return err
}

func writeString(most int) func(*inred.Store, *rand.Rand, string, int) error {
	return func(s *inred.Store, r *rand.Rand, key string, v int) error {
		if r.IntN(2) == 0 {
			return s.SetEx(key, padded(r, key, v, most), someTTL(r))
		}
		return s.Set(key, padded(r, key, v, most))
	}
}

func readString(s *inred.Store, key string) (int, error) {
	value, err := s.Get(key)
	if err != nil {
		return 0, err
	}
	return versionOf(key, value)
}

func writeCounter(s *inred.Store, _ *rand.Rand, key string, v int) error {
	return atomically(s, []string{key}, func(tx *inred.Tx) error {
		n, err := tx.Incr(key)
		if err == nil && n == 1 {
			n, err = tx.IncrBy(key, int64(v-1))
		}
		if err == nil && n != int64(v) {
			return fmt.Errorf("counted to %d, not %d", n, v)
		}
		return err
	})
}

func readCounter(s *inred.Store, key string) (int, error) {
	value, err := s.Get(key)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(value)
}

func writeAppended(s *inred.Store, _ *rand.Rand, key string, v int) error {
	if v%window == 0 {
		return s.Set(key, stamp(key, v)+" ")
	}
	return errorOf(s.Append(key, stamp(key, v)+" "))
}

func readAppended(s *inred.Store, key string) (int, error) {
	value, err := s.Get(key)
	if err != nil {
		return 0, err
	}
	return newestOf(key, strings.Fields(value), versionOf)
}

var versionField = must(bitmap.Unsigned(32, 3))

func writeBits(s *inred.Store, r *rand.Rand, key string, v int) error {
	return atomically(s, []string{key}, func(tx *inred.Tx) error {
		return errors.Join(
			errorOf(tx.SetBit(key, 64+r.Int64N(8000), true)),
			errorOf(tx.BitField(key, inred.BitFieldOp{Field: versionField, Set: true, Value: int64(v)})))
	})
}

func readBits(s *inred.Store, key string) (int, error) {
	got, err := s.BitField(key, inred.BitFieldOp{Field: versionField})
	if err == nil && got[0].Value == 0 {
		err = inred.ErrNotFound
	}
	if err != nil {
		return 0, err
	}
	return int(got[0].Value), nil
}

func writeHash(s *inred.Store, r *rand.Rand, key string, v int) error {
	field := strconv.Itoa(v % window)
	return errors.Join(
		errorOf(s.HSet(key, "newest", stamp(key, v), field, padded(r, key, v, 50))),
		errorOf(s.HExpire(key, someTTL(r), 0, field)))
}

func readHash(s *inred.Store, key string) (int, error) {
	values, err := s.HVals(key)
	if err != nil {
		return 0, err
	}
	return newestOf(key, values, versionOf)
}

// A record is a hash with no deadlines, which can be flat.
func writeRecord(s *inred.Store, r *rand.Rand, key string, v int) error {
	return errorOf(s.HSet(key, "newest", stamp(key, v), strconv.Itoa(v%window), padded(r, key, v, 20)))
}

func writeList(s *inred.Store, r *rand.Rand, key string, v int) error {
	return errors.Join(errorOf(s.RPush(key, padded(r, key, v, 200))), s.LTrim(key, -window, -1))
}

func readList(s *inred.Store, key string) (int, error) {
	values, err := s.LRange(key, 0, -1)
	if err != nil {
		return 0, err
	}
	v, err := newestOf(key, values, versionOf)
	if err == nil && !strings.HasPrefix(values[0], stamp(key, v-len(values)+1)) {
		err = fmt.Errorf("%d elements from %.60q to version %d", len(values), values[0], v)
	}
	return v, err
}

func writeSet(member func(key string, v int) string) func(*inred.Store, *rand.Rand, string, int) error {
	return func(s *inred.Store, _ *rand.Rand, key string, v int) error {
		return errors.Join(errorOf(s.SAdd(key, member(key, v))), errorOf(s.SRem(key, member(key, v-window))))
	}
}

func readSet(version func(key, member string) (int, error)) func(*inred.Store, string) (int, error) {
	return func(s *inred.Store, key string) (int, error) {
		members, err := s.SMembers(key)
		if err != nil {
			return 0, err
		}
		return newestOf(key, members, version)
	}
}

func writeSparse(s *inred.Store, _ *rand.Rand, key string, v int) error {
	return errors.Join(errorOf(sparse.In(s).Add(key, uint64(v)<<12)), errorOf(sparse.In(s).Remove(key, uint64(v-window)<<12)))
}

func readSparse(s *inred.Store, key string) (int, error) {
	newest, err := sparse.In(s).Max(key)
	return int(newest >> 12), err
}

func writeSortedSet(s *inred.Store, _ *rand.Rand, key string, v int) error {
	return errors.Join(
		errorOf(s.ZAdd(key, inred.Z{Member: stamp(key, v), Score: float64(v)})),
		errorOf(s.ZRemRange(key, inred.ByRank(0, -window))))
}

func readSortedSet(s *inred.Store, key string) (int, error) {
	top, err := s.ZRevRange(key, 0, 0)
	if err != nil {
		return 0, err
	}
	return newestOf(key, top, versionOf)
}

func writePlace(s *inred.Store, r *rand.Rand, key string, v int) error {
	at := geo.Point{Longitude: r.Float64() - 0.5, Latitude: r.Float64() - 0.5}
	return errors.Join(
		errorOf(s.GeoAdd(key, inred.Place{Member: stamp(key, v), Point: at})),
		errorOf(s.ZRem(key, stamp(key, v-window))))
}

func readPlaces(s *inred.Store, key string) (int, error) {
	hits, err := s.GeoSearch(key, inred.GeoQuery{Radius: 100 * geo.Kilometer})
	if err != nil {
		return 0, err
	}
	members := make([]string, len(hits))
	for i, hit := range hits {
		members[i] = hit.Member
	}
	return newestOf(key, members, versionOf)
}

func writeStream(s *inred.Store, r *rand.Rand, key string, v int) error {
	add := stream.AddOptions{ID: stream.ID{Ms: uint64(v)}, Trim: stream.Trim{MaxLen: window, Approx: r.IntN(2) == 0}}
	return atomically(s, []string{key}, func(tx *inred.Tx) error {
		if must(tx.Exists(key)) == 0 {
			if err := tx.XGroupCreateMkStream(key, "group", stream.Position{}); err != nil {
				return err
			}
		}
		return errors.Join(
			errorOf(tx.XAddArgs(key, inred.XAddArgs{AddOptions: add}, "stamp", padded(r, key, v, 50))),
			errorOf(tx.XReadGroup(inred.XReadGroupArgs{Group: "group", Consumer: strconv.Itoa(v % 3), Keys: []string{key}})),
			errorOf(tx.XAck(key, "group", stream.ID{Ms: uint64(max(v-20, 0))})))
	})
}

func readStream(s *inred.Store, key string) (int, error) {
	last, err := s.XRevRange(key, stream.MaxID(), stream.ID{}, 1)
	if err == nil && len(last) == 0 {
		err = inred.ErrNotFound
	}
	if err != nil {
		return 0, err
	}
	return versionOf(key, last[0].Fields[1])
}

// briefTTL is the longest of the TTLs that pass during a run.
const briefTTL = 200 * time.Millisecond

// someTTL passes soon or outlasts the run, so that the store can come to rest.
func someTTL(r *rand.Rand) time.Duration {
	if r.IntN(2) == 0 {
		return time.Millisecond + time.Duration(r.Int64N(int64(briefTTL-time.Millisecond)))
	}
	return *long + time.Hour
}
