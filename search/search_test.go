package search_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/search"
	"github.com/inred-go/inred/test/heaptest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func only[T any](_ T, err error) error { return err }

func newStore(t testing.TB, opts inred.Options) *inred.Store {
	s := must(inred.New(opts))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func keysOf(page search.Page) []string {
	keys := []string{}
	for _, hit := range page.Hits {
		keys = append(keys, hit.Key)
	}
	return keys
}

func find(x *search.Index, q search.Query) []string {
	return keysOf(must(x.Search(q, search.Options{})))
}

var shop = search.Schema{Name: "shop", Prefixes: []string{"p:"}, Fields: []search.Field{
	{Name: "title", Kind: search.Text},
	{Name: "sku", Kind: search.Tag},
	{Name: "tags", Kind: search.Tag, Separator: ",", FoldCase: true},
	{Name: "price", Kind: search.Number},
	{Name: "at", Kind: search.Place},
}}

func newShop(t testing.TB, opts inred.Options) (*inred.Store, *search.Index) {
	s := newStore(t, opts)
	return s, must(search.Create(s, shop))
}

func TestWordsAreUnicodeAndFolded(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	must(s.HSet("p:1", "title", "GROSSE Straße: Cafe\u0301, don’t pay 3.50 (ΟΔΟΣ) 東京 wi-fi \xff"))
	for _, text := range []string{"große", "STRASSE", "café", "don't", "3.50", "οδος", "東京", "Wi Fi", " pay!"} {
		assert.Equal(t, []string{"p:1"}, find(x, search.Words("title", text)), text)
	}
	for _, text := range []string{"", "*", "cafe", "don", "3", "pay | nothing", "-nothing", "@title:pay"} {
		assert.Empty(t, find(x, search.Words("title", text)), text)
	}
	assert.Equal(t, []string{"p:1"}, find(x, search.Prefix("", "pay Straß")))
	assert.Empty(t, find(x, search.Prefix("", "pa Straße")))
}

func FuzzAnyTextComesAndGoes(f *testing.F) {
	f.Add("Ein Cafe\u0301, İ ǅ 👩‍👩‍👧 a'b\xe2\x80")
	s, x := newShop(f, inred.Options{})
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), 1000)]
		must(s.HSet("p:1", "title", "first "+text, "tags", text, "sku", text))
		require.Len(t, find(x, search.And(search.Prefix("title", "first "+text), search.Is("sku", text))), 1)
		must(s.HSet("p:1", "title", "", "tags", ""))
		require.Empty(t, find(x, search.Or(search.Prefix("title", text), search.Is("tags", text))))
	})
}

func TestScoresAreBM25(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	for i, title := range []string{"red red shoe", "red hat", "blue shoe with long laces", "sock"} {
		must(s.HSet(fmt.Sprint("p:", i), "title", title))
	}
	bm25 := func(hashes, count, length float64) float64 {
		return math.Log(1+(4-hashes+0.5)/(hashes+0.5)) * count * 2.2 / (count + 1.2*(0.25+0.75*length/2.75))
	}
	q := search.And(search.Or(search.Words("", "red"), search.Words("", "shoe")), search.Not(search.Words("", "sock")))
	page := must(x.Search(q, search.Options{}))
	require.Equal(t, []string{"p:0", "p:1", "p:2"}, keysOf(page))
	for i, want := range []float64{bm25(2, 2, 3) + bm25(2, 1, 3), bm25(2, 1, 2), bm25(2, 1, 5)} {
		assert.InDelta(t, want, page.Hits[i].Score, 1e-12)
	}
}

func TestPlacesSortByDistance(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	must(s.HSet("p:far", "at", "2.3431, 48.8867", "note", "n"))
	must(s.HSet("p:near", "at", "2.3376,48.8606"))
	must(s.HSet("p:rome", "at", "12.5,41.9"))
	q := search.Near("at", geo.Point{Longitude: 2.3413, Latitude: 48.8570}, 5*geo.Kilometer)
	page := must(x.Search(q, search.Options{SortBy: "at", Fields: []string{"note", "nothing"}}))
	require.Equal(t, []string{"p:near", "p:far"}, keysOf(page))
	assert.InDelta(t, 483, page.Hits[0].Score, 1)
	assert.Equal(t, hash{"note": "n"}, maps.Collect(page.Hits[1].All()))
}

// A short page is found in other ways than a sort of all the matches.
func TestPagesAgreeWithTheWholeOrder(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 6000 {
		pairs := []string{"at", fmt.Sprintf("%.2f,%.2f", r.Float64(), r.Float64()), "price", strconv.Itoa(r.IntN(100)), "sku", strconv.Itoa(r.IntN(1 + r.IntN(1+r.IntN(60))))}
		must(s.HSet(fmt.Sprint("p:", i), pairs[:4+2*min(i%50, 1)]...))
	}
	near := search.Near("at", geo.Point{Longitude: 0.3, Latitude: 0.4}, 70*geo.Kilometer)
	for _, q := range []search.Query{near, search.And(near, search.Below("price", 30)), search.And(near, search.Not(search.Is("sku", "0")))} {
		for _, opts := range []search.Options{{SortBy: "at"}, {SortBy: "sku"}, {SortBy: "sku", Descending: true}, {SortBy: "price"}} {
			all := keysOf(must(x.Search(q, opts)))
			for _, opts.Offset = range []int{0, 45, len(all) / 2, len(all) - 20} {
				opts.Limit, opts.Total = 20, true
				page := must(x.Search(q, opts))
				assert.Equal(t, all[opts.Offset:][:20], keysOf(page), opts)
				assert.Equal(t, len(all), page.Total)
			}
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	for i, q := range []search.Query{
		search.Is("nothing", "a"), search.Is("price", "1"), search.Not(search.Words("sku", "a")), search.Above("price", math.NaN()),
		search.Near("at", geo.Point{Latitude: 90}, 1), search.Near("at", geo.Point{}, -1),
		search.Words("", strings.Repeat("a ", 1025)), search.Prefix("title", strings.Repeat("a", 65537)),
	} {
		assert.ErrorIs(t, only(x.Count(q)), inred.ErrInvalid, i)
	}
	for _, opts := range []search.Options{{Limit: -1}, {Offset: -1}, {Descending: true}, {SortBy: "nothing"}, {SortBy: "at"}} {
		assert.ErrorIs(t, only(x.Search(search.All(), opts)), inred.ErrInvalid, opts)
	}
	assert.NoError(t, only(x.Search(search.All(), search.Options{Offset: math.MaxInt, Limit: math.MaxInt})))
	assert.ErrorIs(t, only(x.CountBy(search.All(), "price")), inred.ErrInvalid)
	for _, fields := range [][]search.Field{
		nil, {{Name: "a"}}, {{Kind: search.Tag}}, {{Name: "\xff", Kind: search.Tag}}, {{Name: "a", Kind: search.Text, Weight: math.NaN()}},
		{{Name: "a", Kind: search.Text, Separator: ","}}, {{Name: "a", Kind: search.Tag}, {Name: "b", As: "a", Kind: search.Text}},
	} {
		assert.ErrorIs(t, only(search.Create(s, search.Schema{Name: "bad", Fields: fields})), inred.ErrInvalid, fields)
	}
	assert.Equal(t, []string{"shop"}, search.List(s))
}

func TestLifeOfAnIndex(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	assert.Same(t, x, must(search.Create(s, shop)))
	assert.Same(t, x, must(search.Open(s, "shop")))
	assert.ErrorIs(t, only(search.Create(s, search.Schema{Name: "shop", Fields: shop.Fields})), inred.ErrExists)

	must(s.HSet("p:1", "price", "1"))
	plain := s.Stats().Bytes - int64(must(x.Info()).Bytes)
	require.NoError(t, search.Drop(s, "shop"))
	assert.Equal(t, plain, s.Stats().Bytes)
	assert.ErrorIs(t, only(x.Count(search.All())), search.ErrNoIndex)
	assert.ErrorIs(t, only(search.Open(s, "shop")), search.ErrNoIndex)
	assert.ErrorIs(t, search.Drop(s, "shop"), search.ErrNoIndex)

	x = must(search.Create(s, shop))
	assert.Equal(t, []string{"p:1"}, find(x, search.All()))
	require.NoError(t, s.Close())
	assert.ErrorIs(t, only(x.Count(search.All())), inred.ErrClosed)
	assert.ErrorIs(t, only(search.Create(s, shop)), inred.ErrClosed)
}

func TestUnparsedHashesAreCounted(t *testing.T) {
	s, x := newShop(t, inred.Options{})
	must(s.HSet("p:1", "sku", "a", "price", "12,50"))
	info := must(x.Info())
	assert.Equal(t, search.Info{Unparsed: 1, UnparsedKey: "p:1", UnparsedField: "price", Bytes: info.Bytes, Progress: 1}, info)
	assert.Empty(t, find(x, search.Or(search.Is("sku", "a"), search.Not(search.Is("sku", "b")))))
	must(s.HSet("p:1", "price", " 12.50 "))
	assert.Equal(t, []string{"p:1"}, find(x, search.Is("sku", "a")))
	assert.Zero(t, must(x.Info()).Unparsed)
}

func stock(s *inred.Store, n int) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		title := fmt.Sprintf("w%d w%d w%d", r.IntN(3), r.IntN(100), r.IntN(n)) + strings.Repeat(" filler", i%10/9*20)
		must(s.HSet(fmt.Sprint("p:", i), "title", title, "sku", fmt.Sprint("sku", i), "tags", fmt.Sprint(r.IntN(5), ",t", r.IntN(500)), "price", strconv.Itoa(r.IntN(1e6))))
	}
}

func TestBytesAreTheHeap(t *testing.T) {
	const n = 20_000
	s := newStore(t, inred.Options{})
	stock(s, n)
	before := heaptest.Live()
	x := must(search.Create(s, shop))
	require.NoError(t, x.Wait(t.Context()))
	assert.InEpsilon(t, heaptest.Live()-before, must(x.Info()).Bytes, 0.1)
	for i := range n {
		must(s.Del(fmt.Sprint("p:", i)))
	}
	assert.Zero(t, must(x.Info()).Bytes)
	assert.Less(t, s.Stats().Bytes, int64(n))
}

func TestAFullIndexRefusesWrites(t *testing.T) {
	const bound = 1 << 20
	s, x := newShop(t, inred.Options{MaxMemory: bound, Policy: inred.NoEviction})
	var err error
	n := 0
	for ; err == nil; n++ {
		_, err = s.HSet(fmt.Sprint("p:", n), "title", fmt.Sprintf("a%d b%d c%d", n, n, n))
	}
	require.ErrorIs(t, err, inred.ErrOutOfMemory)
	assert.Equal(t, n-1, must(x.Count(search.All())))
	assert.Greater(t, must(x.Info()).Bytes, bound/2)
	assert.InEpsilon(t, bound, s.Stats().Bytes, 0.02)
}

// Changes that queue up behind a long query are not counted at once.
func TestTheBoundHoldsBesideQueries(t *testing.T) {
	const bound = 2 << 20
	s, x := newShop(t, inred.Options{MaxMemory: bound, Policy: inred.NoEviction})
	stock(s, 2000)
	var full atomic.Bool
	var wg sync.WaitGroup
	long := search.Or(slices.Repeat([]search.Query{search.Prefix("title", "w")}, 100)...)
	wg.Go(func() {
		for !full.Load() {
			must(x.Count(long))
		}
	})
	time.Sleep(5 * time.Millisecond)
	for n := 0; !full.Load(); n++ {
		_, err := s.HSet(fmt.Sprint("p:new", n), "title", strings.ReplaceAll("a? b? c? d? e? f? g? h? i?", "?", strconv.Itoa(n)))
		full.Store(err != nil)
	}
	wg.Wait()
	must(x.Count(search.All()))
	must(s.Del("p:0")) // a write brings the count up to date
	assert.InEpsilon(t, bound, s.Stats().Bytes, 0.03)
}

// Each writer moves one mark among its own hashes, so a query must always see one
// for each writer, with fields that agree.
func TestQueriesBesideWriters(t *testing.T) {
	const writers, hashes, moves = 3, 900, 400
	s := newStore(t, inred.Options{})
	stock(s, hashes)
	for w := range writers {
		must(s.HSet(fmt.Sprint("p:", w), "tags", "mark"))
	}
	x := must(search.Create(s, shop))
	var done atomic.Int32
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			defer done.Add(1)
			at := w
			for range moves {
				next := (at + writers) % hashes
				from, to := fmt.Sprint("p:", at), fmt.Sprint("p:", next)
				err := s.Atomic([]string{from, to}, func(tx *inred.Tx) error {
					return errors.Join(only(tx.HSet(from, "tags", "")), only(tx.HSet(to, "tags", "mark", "sku", to, "large", strings.Repeat("x", next%2*100))))
				})
				assert.NoError(t, err)
				assert.Equal(t, []string{to}, find(x, search.Is("sku", to)))
				must(s.HExpire(from, time.Millisecond, 0, "price"))
				at = next
			}
		})
	}
	for more := true; more; more = done.Load() < writers {
		page := must(x.Search(search.Is("tags", "mark"), search.Options{Fields: []string{"tags"}, Total: true}))
		assert.Equal(t, writers, page.Total)
		for _, hit := range page.Hits {
			assert.Equal(t, "mark", hit.Get("tags"))
		}
		assert.Equal(t, hashes, must(x.Count(search.Or(search.Words("", "w0"), search.Prefix("", "w")))))
	}
	wg.Wait()
}

func TestABuildShowsItsProgress(t *testing.T) {
	s := newStore(t, inred.Options{})
	stock(s, 5000)
	x := must(search.Create(s, shop))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	var last search.Info
	for last.Progress < 1 {
		err := x.Wait(ended)
		info := must(x.Info())
		require.True(t, errors.Is(err, context.Canceled) || info.Progress == 1)
		require.GreaterOrEqual(t, info.Progress, last.Progress)
		last = info
		time.Sleep(time.Millisecond)
	}
	assert.Equal(t, 5000, last.Hashes)
}
