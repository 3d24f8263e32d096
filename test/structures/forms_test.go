package structures

import (
	"encoding"
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"maps"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/hll"
	"github.com/inred-go/inred/internal/base/sealed"
	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/quicklist"
	"github.com/inred-go/inred/sds"
	"github.com/inred-go/inred/sketch/countmin"
	"github.com/inred-go/inred/sketch/cuckoo"
	"github.com/inred-go/inred/sketch/tdigest"
	"github.com/inred-go/inred/sketch/topk"
	"github.com/inred-go/inred/skiplist"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/ziplist"
)

var update = flag.Bool("update", false, "write the fixtures that are missing")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// texts has a string of each width and kind that the forms tell apart.
var texts = []string{"", "plain", "12", "-0", "é<\"\n", "\xff\x00", "\xed\xa0\x80", `{"base64":"AA=="}`, strings.Repeat("long", 20)}

// A kind is one structure: a sample of it, and a way to describe any value of it.
type kind struct {
	name    string
	corrupt error
	sample  func() any
	empty   func() any
	show    func(any) string
	byValue func(any) any // a struct that holds it, without an address
}

func kindOf[T any](name string, corrupt error, fill func(*T), show func(*T) any) kind {
	return kind{name, corrupt,
		func() any { v := new(T); fill(v); return v },
		func() any { return new(T) },
		func(v any) string { return fmt.Sprintf("%#v", show(v.(*T))) },
		func(v any) any { return struct{ V T }{*v.(*T)} }}
}

func pairs[K, V any](seq iter.Seq2[K, V]) (all []string) {
	for k, v := range seq {
		all = append(all, fmt.Sprintf("%#v: %#v", k, v))
	}
	return all
}

func dictOf[K comparable, V any](name string, entries map[K]V) kind {
	return kindOf(name, dict.ErrCorrupt, func(d *dict.Dict[K, V]) {
		for k, v := range entries {
			d.Set(k, v)
		}
	}, func(d *dict.Dict[K, V]) any { return slices.Sorted(slices.Values(pairs(d.All()))) })
}

func addScores(add func(string, float64) bool) {
	for i, score := range []float64{math.Inf(-1), math.Inf(1), 0, 0, 0.1, -5e-324, math.MaxFloat64, 1 << 53, 7} {
		add(texts[i], score)
	}
}

type (
	name   string
	record struct {
		Name  name
		Rates []float64
	}
)

var now = time.UnixMilli(1_700_000_000_000)

func fillStream(s *stream.Stream) {
	for i, text := range texts {
		must(s.Add(now.Add(time.Duration(i/2)*time.Second), texts[i/4], text))
	}
	must(0, s.CreateGroup("\xfe", stream.Position{}))
	must(0, s.CreateGroup("idle", stream.Position{End: true}))
	must(s.CreateConsumer(now, "idle", "never"))
	must(s.ReadGroup(now, "\xfe", "\xfd", stream.ReadGroupOptions{Count: 3}))
	s.Delete(s.Info().First.ID, s.LastID())
}

var kinds = []kind{
	kindOf("sds", sds.ErrCorrupt, func(s *sds.String) { must(s.WriteString(strings.Join(texts, ""))) }, func(s *sds.String) any { return s.String() }),
	kindOf("ziplist", ziplist.ErrCorrupt, func(l *ziplist.List) {
		for _, text := range texts {
			l.AppendString(text)
		}
	}, func(l *ziplist.List) any { return l.Bytes() }),
	kindOf("ziplist-value", ziplist.ErrCorrupt, func(v *ziplist.Value) { *v = ziplist.Int(-7) }, func(v *ziplist.Value) any { return *v }),
	kindOf("intset", intset.ErrCorrupt, func(s *intset.Set) { *s = *intset.Of(math.MinInt64, 0, 1<<53+1, math.MaxInt64) },
		func(s *intset.Set) any { return slices.Collect(s.All()) }),
	dictOf("dict-strings", map[string]string{"a": "\xff", "": "b"}),
	dictOf("dict-binary-keys", map[name][]byte{"\xff": nil, "\xfe": {}, "a": {0, 255}}),
	dictOf("dict-integers", map[int64]float64{math.MinInt64: math.Inf(1), 1: math.NaN(), 2: 0.1}),
	dictOf("dict-set", map[[2]byte]struct{}{{1, 2}: {}, {255, 0}: {}}),
	dictOf("dict-floats", map[float32]bool{0.1: true, float32(math.Inf(-1)): false}),
	dictOf("dict-times", map[uint8]time.Time{255: now.UTC()}),
	dictOf("dict-pointers", map[string]*time.Time{"now": new(now.UTC()), "never": nil}),
	dictOf("dict-structs", map[geo.Point]record{{Longitude: 1}: {"\xff", []float64{math.Inf(-1)}}, {}: {}}),
	kindOf("skiplist", skiplist.ErrCorrupt, func(l *skiplist.List[string]) { addScores(l.Add); l.Add("plain", 3) },
		func(l *skiplist.List[string]) any { return pairs(l.All()) }),
	kindOf("sortedset", skiplist.ErrCorrupt, func(z *skiplist.SortedSet[string]) { addScores(z.Add) },
		func(z *skiplist.SortedSet[string]) any {
			return fmt.Sprint(pairs(z.All()), fmt.Sprint(z.Rank("plain")))
		}),
	kindOf("quicklist", quicklist.ErrCorrupt, func(l *quicklist.List) {
		*l = *must(quicklist.New(quicklist.Options{NodeEntries: 2, CompressDepth: 1}))
		for _, text := range slices.Concat(texts, texts) {
			l.PushBack(text)
		}
	}, func(l *quicklist.List) any { return pairs(l.All()) }),
	kindOf("hll", hll.ErrCorrupt, func(s *hll.Sketch) { s.AddString("a") }, func(s *hll.Sketch) any { return must(s.MarshalBinary()) }),
	kindOf("bloom", bloom.ErrCorrupt, func(f *bloom.Filter) { *f = *must(bloom.New(10, 0.01)); f.AddString("a") },
		func(f *bloom.Filter) any { return fmt.Sprint(f.Bits(), f.ContainsString("a")) }),
	kindOf("scalable", bloom.ErrCorrupt, func(s *bloom.Scalable) { must(s.AddString("a")) }, func(s *bloom.Scalable) any { return must(s.MarshalBinary()) }),
	kindOf("geo", geo.ErrCorrupt, func(x *geo.Index) {
		for i, text := range texts {
			must(x.Add(text, geo.Point{Longitude: 180 - 45*float64(i), Latitude: geo.MaxLatitude * (1 - float64(i*i%9)/4)}))
		}
	}, func(x *geo.Index) any { return pairs(x.All()) }),
	kindOf("stream", stream.ErrCorrupt, fillStream, func(s *stream.Stream) any {
		info := s.FullInfo(now, 0)
		info.Blocks = 0
		return info
	}),
}

// fixture returns what this form of a sample was when it was first written.
func fixture(t *testing.T, file string, today []byte) []byte {
	path := filepath.Join("testdata", file)
	if _, err := os.Stat(path); err != nil && *update {
		require.NoError(t, os.WriteFile(path, today, 0o644))
	}
	return must(os.ReadFile(path))
}

func TestJSONOfSketchesHeldByValue(t *testing.T) {
	for _, k := range []kind{
		kindOf("topk", topk.ErrCorrupt, func(s *topk.Sketch) { s.Add("a") }, nil),
		kindOf("countmin", countmin.ErrCorrupt, func(s *countmin.Sketch) { s.Add("a") }, nil),
		kindOf("cuckoo", cuckoo.ErrCorrupt, func(f *cuckoo.Filter) { must(0, f.Add("a")) }, nil),
		kindOf("tdigest", tdigest.ErrCorrupt, func(d *tdigest.Digest) { must(0, d.Add(1)) }, nil),
	} {
		for _, v := range []any{k.empty(), k.sample()} {
			assert.Equal(t, `{"V":`+string(must(json.Marshal(v)))+`}`, string(must(json.Marshal(k.byValue(v)))), k.name)
		}
	}
}

func TestJSON(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			sample := k.sample()
			text := must(json.Marshal(sample))
			assert.Equal(t, `{"V":`+string(text)+`}`, string(must(json.Marshal(k.byValue(sample)))))
			for _, text := range [][]byte{text, fixture(t, k.name+".json", text)} {
				for _, into := range []any{k.empty(), k.sample()} {
					require.NoError(t, json.Unmarshal(text, into))
					assert.Equal(t, k.show(sample), k.show(into))
				}
			}
			for _, bad := range []string{`true`, `[true]`, `[{"membre":"a"}]`, `{"a":true}`} {
				assert.ErrorIs(t, json.Unmarshal([]byte(bad), sample), k.corrupt, bad)
			}
			require.NoError(t, json.Unmarshal([]byte("null"), sample))
			assert.Equal(t, k.show(k.sample()), k.show(sample))
			for _, text := range []string{"{}", string(must(json.Marshal(k.empty())))} {
				into := k.empty()
				require.NoError(t, json.Unmarshal([]byte(text), into))
				assert.Equal(t, k.show(k.empty()), k.show(into))
			}
		})
	}
}

func TestJSONRefusesWhatItWouldLose(t *testing.T) {
	var private dict.Dict[int, struct{ x int }]
	private.Set(1, struct{ x int }{x: 2})
	_, err := json.Marshal(&private)
	assert.Error(t, err)
	_, err = private.MarshalBinary()
	assert.Error(t, err)
	_, err = json.Marshal(new(dict.Table[int]))
	assert.Error(t, err)

	assert.ErrorIs(t, json.Unmarshal([]byte(`[{"key":[1],"value":1}]`), new(dict.Dict[any, int])), dict.ErrCorrupt)
	assert.ErrorIs(t, json.Unmarshal([]byte(`{"a":1,"a":2}`), new(dict.Dict[string, int])), dict.ErrCorrupt)
	for _, bad := range []string{`[{"member":"a","score":"NaN"}]`, `[{"member":"a","score":1},{"member":"a","score":2}]`} {
		assert.ErrorIs(t, json.Unmarshal([]byte(bad), new(skiplist.SortedSet[string])), skiplist.ErrCorrupt)
	}
	assert.ErrorIs(t, json.Unmarshal([]byte(`[{"member":"a","longitude":0,"latitude":90}]`), new(geo.Index)), geo.ErrCorrupt)
}

func TestStreamOpensItsLimitsAlone(t *testing.T) {
	var s stream.Stream
	require.NoError(t, json.Unmarshal([]byte(`{"Limits":{"Entries":5,"Bytes":0}}`), &s))
	assert.Equal(t, stream.Limits{Entries: 5}, s.Limits)
}

type binaryForm interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// sealedKinds are those whose byte forms have no tests in their own packages.
func sealedKinds() []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool {
		return !slices.Contains([]error{dict.ErrCorrupt, skiplist.ErrCorrupt, quicklist.ErrCorrupt, geo.ErrCorrupt}, k.corrupt)
	})
}

func TestBinary(t *testing.T) {
	for _, k := range sealedKinds() {
		t.Run(k.name, func(t *testing.T) {
			sample := k.sample().(binaryForm)
			want, data := k.show(sample), must(sample.AppendBinary([]byte("x")))[1:]
			for _, data := range [][]byte{data, fixture(t, k.name+".v1.bin", data)} {
				into, own := k.empty().(binaryForm), slices.Clone(data)
				require.NoError(t, into.UnmarshalBinary(own))
				clear(own)
				assert.Equal(t, want, k.show(into))
			}
			for i := range data {
				require.ErrorIs(t, sample.UnmarshalBinary(data[:i]), k.corrupt)
			}
			assert.Equal(t, want, k.show(sample))
			require.NoError(t, sample.UnmarshalBinary(must(k.empty().(binaryForm).AppendBinary(nil))))
			assert.Equal(t, k.show(k.empty()), k.show(sample))
		})
	}
	var wide dict.Dict[int, int]
	wide.Set(300, 1)
	assert.ErrorIs(t, new(dict.Dict[int8, int]).UnmarshalBinary(must(wide.MarshalBinary())), dict.ErrCorrupt)
	assert.ErrorIs(t, new(dict.Dict[int, string]).UnmarshalBinary(must(wide.MarshalBinary())), dict.ErrCorrupt)
}

// FuzzBinary adds the checksum itself, so that the fuzzer gets past it.
func FuzzBinary(f *testing.F) {
	kinds := sealedKinds()
	for i, k := range kinds {
		data := must(k.sample().(binaryForm).AppendBinary(nil))
		f.Add(uint8(i), data[:len(data)-8])
	}
	f.Fuzz(func(t *testing.T, i uint8, body []byte) {
		k := kinds[int(i)%len(kinds)]
		v, again := k.empty().(binaryForm), k.empty().(binaryForm)
		if err := v.UnmarshalBinary(sealed.End(slices.Clone(body), 0)); err != nil {
			require.ErrorIs(t, err, k.corrupt)
			return
		}
		if data, err := v.AppendBinary(nil); err == nil { // a time may open that cannot be written
			require.NoError(t, again.UnmarshalBinary(data))
			require.Equal(t, k.show(v), k.show(again))
		}
	})
}

func FuzzJSON(f *testing.F) {
	for i, k := range kinds {
		f.Add(uint8(i), must(json.Marshal(k.sample())))
	}
	f.Fuzz(func(t *testing.T, i uint8, text []byte) {
		k := kinds[int(i)%len(kinds)]
		v, again := k.empty(), k.empty()
		if err := v.(json.Unmarshaler).UnmarshalJSON(text); err != nil {
			require.ErrorIs(t, err, k.corrupt)
			return
		}
		first := must(json.Marshal(v))
		require.NoError(t, json.Unmarshal(first, again))
		require.Equal(t, string(first), string(must(json.Marshal(again))))
	})
}

// holdsLock is the test that vet applies to a type that is copied.
func holdsLock(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && (reflect.PointerTo(t).Implements(reflect.TypeFor[sync.Locker]()) ||
		slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsLock(f.Type) }))
}

func TestVetReportsCopies(t *testing.T) {
	for _, k := range kinds {
		safe := k.name == "bloom" || k.name == "ziplist-value"
		assert.Equal(t, !safe, holdsLock(reflect.TypeOf(k.empty()).Elem()), k.name)
	}
	for _, p := range []any{new(dict.Table[int]), new(bloom.Checkpoint), new(stream.Checkpoint)} {
		assert.True(t, holdsLock(reflect.TypeOf(p).Elem()), "%T", p)
	}
}

func TestAPointerThatWasWrittenAsJSONStillOpens(t *testing.T) {
	type plain struct{ Host string }
	var before dict.Dict[string, *plain]
	var after dict.Dict[string, *url.URL]
	before.Set("k", &plain{"example.com"})
	require.NoError(t, after.UnmarshalBinary(must(before.MarshalBinary())))
	assert.Equal(t, map[string]*url.URL{"k": {Host: "example.com"}}, maps.Collect(after.All()))
}

func TestAKeyThatWouldComeBackChangedIsRefused(t *testing.T) {
	type partlyHidden struct{ A, b int }
	for _, key := range []any{partlyHidden{1, 2}, 1, new(1)} {
		var d dict.Dict[any, int]
		d.Set(key, 1)
		_, err := d.MarshalBinary()
		require.ErrorContains(t, err, "would not be read back")
		_, err = json.Marshal(&d)
		require.ErrorContains(t, err, "would not be read back")
	}
}
