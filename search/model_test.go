package search_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/search"
)

var long = flag.Bool("long", false, "run the model with many seeds")

var modelSchema = search.Schema{Name: "model", Prefixes: []string{"a:", "b:"}, Fields: []search.Field{
	{Name: "id", Kind: search.Tag},
	{Name: "colours", Kind: search.Tag, Separator: ",", FoldCase: true},
	{Name: "price", Kind: search.Number},
	{Name: "stock", Kind: search.Number},
	{Name: "at", Kind: search.Place},
	{Name: "title", Kind: search.Text, Weight: 2},
	{Name: "body", Kind: search.Text},
}}

var (
	colours    = strings.Fields("red Red green blue 7 300 teal")
	vocabulary = strings.Fields("a an ant Ant anthem bee been beet cat 12 128 dog")
	errUndo    = errors.New("undo")
)

type hash = map[string]string

// A condition is a query with the plain filter that it must agree with.
type condition struct {
	search.Query
	holds func(hash) bool
	text  string
}

// A world makes random writes and queries. Its model is what the store itself returns.
type world struct {
	*testing.T
	*rand.Rand
	store    *inred.Store
	index    *search.Index
	now      time.Time
	keys     int
	follower bool
}

func (w *world) pick(from ...string) string { return from[w.IntN(len(from))] }

func (w *world) key() string {
	return w.pick("a:", "a:", "a:", "b:", "other:") + strconv.Itoa(w.IntN(w.keys))
}

func (w *world) field() string {
	return w.pick("id", "colours", "price", "stock", "at", "title", "body", "note")
}

func (w *world) some(from []string, most int, separator string) string {
	parts := make([]string, w.IntN(most+1))
	for i := range parts {
		parts[i] = w.pick(from...)
	}
	return strings.Join(parts, separator)
}

func (w *world) point() geo.Point {
	return geo.Point{Longitude: 2 * w.Float64(), Latitude: 48 + w.Float64()}
}

func (w *world) value(field string) string {
	switch field {
	case "id":
		return w.pick("", "x") + strconv.Itoa(w.IntN(w.keys))
	case "colours":
		return w.some(colours, 3, w.pick(",", " , "))
	case "title", "body":
		return w.some(vocabulary, 1+w.IntN(2)*w.IntN(30), w.pick(" ", ", "))
	case "note":
		return strings.Repeat("n", w.IntN(4)*w.IntN(30))
	}
	if w.IntN(40) == 0 {
		return w.pick("", "many", "nan", "1,", "0,90")
	}
	if field == "at" {
		p := w.point()
		return fmt.Sprintf("%.4f,%.4f", p.Longitude, p.Latitude)
	}
	return w.pick(strconv.Itoa(w.IntN(20)-5), strconv.Itoa(w.IntN(1000)), fmt.Sprint(float64(w.IntN(80))/4), w.pick("-0", "inf", "-inf", "1e2"))
}

// write makes one change. Many are refused, such as those of a missing key.
func (w *world) write(s *inred.Store, key, other string) {
	ttl := time.Duration(1+w.IntN(30)) * time.Second
	switch w.IntN(20) {
	case 0:
		_, _ = s.Del(key)
	case 1:
		_ = s.Set(key, "text")
	case 2:
		_ = s.Rename(key, other)
	case 3:
		_, _ = s.Copy(key, other, true)
	case 4:
		if payload, err := s.Dump(other); err == nil {
			_ = s.Restore(key, payload, inred.RestoreArgs{Replace: true})
		}
	case 5, 6:
		_, _ = s.Expire(key, ttl)
	case 7:
		_, _ = s.Persist(key)
	case 8, 9:
		_, _ = s.HExpire(key, ttl, 0, w.field(), w.field(), w.field())
	case 10:
		_, _ = s.HDel(key, w.field(), w.field())
	case 11:
		_, _ = s.HIncrBy(key, "stock", 1)
	case 12, 13:
		field := w.field()
		_, _ = s.HSet(key, field, w.value(field))
	default:
		var pairs []string
		for range 10 {
			field := w.field()
			pairs = append(pairs, field, w.value(field))
		}
		_, _ = s.HSet(key, pairs...)
	}
}

func (w *world) step() {
	key, other := w.key(), w.key()
	switch {
	case w.follower:
		batch := must(bridge.Scope(w.store).Keyspace().Lead([]string{key, other}))
		w.write((*inred.Store)(command.TxIn(batch)), key, other)
		require.NoError(w, batch.End(nil))
	case w.IntN(8) == 0:
		_ = w.store.Atomic([]string{key, other}, func(tx *inred.Tx) error {
			for range 3 {
				w.write((*inred.Store)(tx), key, other)
			}
			return []error{nil, errUndo}[w.IntN(2)]
		})
	default:
		w.write(w.store, key, other)
	}
}

func number(text string) float64 {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return f
}

func place(text string) (geo.Point, bool) {
	longitude, latitude, _ := strings.Cut(text, ",")
	score, err := geo.Point{Longitude: number(longitude), Latitude: number(latitude)}.Score()
	return geo.FromScore(score), err == nil
}

func split(text string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
}

func parses(h hash) bool {
	for field, text := range h {
		if (field == "price" || field == "stock") && math.IsNaN(number(text)) {
			return false
		}
	}
	_, sound := place(h["at"])
	_, has := h["at"]
	return sound || !has
}

func (w *world) leaf() condition {
	switch w.IntN(8) {
	case 0:
		id := w.value("id")
		return condition{search.Is("id", id), func(h hash) bool { return h["id"] == id }, "id " + id}
	case 1, 2:
		tags := split(w.some(colours, 1+w.IntN(2)*w.IntN(12), " "))
		return condition{search.Is("colours", tags...), func(h hash) bool {
			return slices.ContainsFunc(split(h["colours"]), func(c string) bool { return slices.Contains(tags, c) })
		}, fmt.Sprint("colours ", tags)}
	case 3:
		field, low := w.pick("price", "stock"), float64(w.IntN(25)-6)
		high := low + float64(w.IntN(5)*w.IntN(200)-1)
		return condition{search.Between(field, low, high), func(h hash) bool {
			return number(h[field]) >= low && number(h[field]) <= high
		}, fmt.Sprint(field, low, high)}
	case 4:
		n := number(w.pick("0", "3", "10.25", "inf", "-inf"))
		if w.IntN(2) == 0 {
			return condition{search.Above("price", n), func(h hash) bool { return number(h["price"]) > n }, fmt.Sprint("above ", n)}
		}
		return condition{search.Below("price", n), func(h hash) bool { return number(h["price"]) < n }, fmt.Sprint("below ", n)}
	case 5:
		centre, metres := w.point(), 150e3*w.Float64()
		return condition{search.Near("at", centre, metres), func(h hash) bool {
			p, ok := place(h["at"])
			return ok && geo.Distance(centre, p) <= metres
		}, fmt.Sprint("near ", centre, metres)}
	}
	field, text, isPrefix := w.pick("", "title", "body"), w.some(vocabulary, 2, " "), w.IntN(3) == 0
	q, wanted := search.Words(field, text), split(text)
	if isPrefix {
		q = search.Prefix(field, text)
	}
	return condition{q, func(h hash) bool {
		has := split(h[cmp.Or(field, "title")] + " " + h[cmp.Or(field, "body")])
		for i, word := range wanted {
			if !slices.ContainsFunc(has, func(s string) bool { return s == word || isPrefix && i == len(wanted)-1 && strings.HasPrefix(s, word) }) {
				return false
			}
		}
		return len(wanted) > 0
	}, fmt.Sprintf("words %q %q %t", field, text, isPrefix)}
}

func (w *world) condition(depth int) condition {
	if depth == 0 || w.IntN(3) == 0 {
		return w.leaf()
	}
	if w.IntN(4) == 0 {
		c := w.condition(depth - 1)
		return condition{search.Not(c.Query), func(h hash) bool { return !c.holds(h) }, "not " + c.text}
	}
	var parts []condition
	var queries []search.Query
	var text string
	for range w.IntN(4) {
		c := w.condition(depth - 1)
		parts, queries, text = append(parts, c), append(queries, c.Query), text+"("+c.text+")"
	}
	if w.IntN(3) == 0 {
		return condition{search.Or(queries...), func(h hash) bool {
			return slices.ContainsFunc(parts, func(c condition) bool { return c.holds(h) })
		}, "or " + text}
	}
	return condition{search.And(queries...), func(h hash) bool {
		return !slices.ContainsFunc(parts, func(c condition) bool { return !c.holds(h) })
	}, "and " + text}
}

// A trial is a query and all that the index said of it.
type trial struct {
	condition
	opts       search.Options
	all, page  search.Page
	count      int
	countField string
	counts     []search.TagCount
}

// check asks the index first, because reading the store collects dead keys.
func (w *world) check(queries int) {
	info := must(w.index.Info())
	trials := make([]trial, queries)
	for i := range trials {
		t := &trials[i]
		t.condition, t.countField = w.condition(3), w.pick("id", "colours")
		t.opts.SortBy = w.pick("", "", "price", "price", "stock", "id", "title")
		t.opts.Descending = t.opts.SortBy != "" && w.IntN(2) == 0
		t.all = must(w.index.Search(t.Query, t.opts))
		t.opts.Offset, t.opts.Limit, t.opts.Total, t.opts.AllFields = w.IntN(3)*w.IntN(9), 1+w.IntN(12), true, true
		t.opts.Reuse = slices.Repeat([]search.Hit{{Key: "old", Score: 1}}, w.IntN(12))
		t.page, t.count = must(w.index.Search(t.Query, t.opts)), must(w.index.Count(t.Query))
		t.counts = must(w.index.CountBy(t.Query, t.countField))
	}
	hashes, unparsed := map[string]hash{}, 0
	for _, key := range must(w.store.Keys("[ab]:*")) {
		if h, err := w.store.HGetAll(key); err == nil && parses(h) {
			hashes[key] = h
		} else if err == nil {
			unparsed++
		}
	}
	require.Equal(w, unparsed, must(w.index.Info()).Unparsed)
	if info.Progress == 1 {
		require.Equal(w, [2]int{len(hashes), unparsed}, [2]int{info.Hashes, info.Unparsed})
	}
	for _, t := range trials {
		t.judge(w.T, hashes)
	}
}

func (t trial) judge(tb *testing.T, hashes map[string]hash) {
	want, counts := []string{}, map[string]int{}
	for key, h := range hashes {
		if !t.holds(h) {
			continue
		}
		want = append(want, key)
		tags := slices.Compact(slices.Sorted(slices.Values(split(h[t.countField]))))
		for _, tag := range tags {
			counts[tag]++
		}
	}
	about := fmt.Sprintf("%s, %+v", t.text, t.opts)
	all := keysOf(t.all)
	require.Equal(tb, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(all)), about)
	require.Equal(tb, [2]int{len(want), len(want)}, [2]int{t.count, t.page.Total}, about)
	require.Equal(tb, all[min(t.opts.Offset, len(all)):min(t.opts.Offset+t.opts.Limit, len(all))], keysOf(t.page), about)
	for i, hit := range t.page.Hits {
		require.Equal(tb, t.all.Hits[t.opts.Offset+i].Score, hit.Score, about)
		require.Equal(tb, hashes[hit.Key], maps.Collect(hit.All()), about)
	}
	require.True(tb, slices.IsSortedFunc(t.all.Hits, func(a, b search.Hit) int { return t.compare(a, b, hashes) }), about)
	got := map[string]int{}
	for _, c := range t.counts {
		got[c.Tag] += c.Count
	}
	require.Equal(tb, counts, got, about)
	require.Len(tb, t.counts, len(counts), about)
}

func (t trial) compare(a, b search.Hit, hashes map[string]hash) int {
	x, hasX := hashes[a.Key][t.opts.SortBy]
	y, hasY := hashes[b.Key][t.opts.SortBy]
	switch {
	case t.opts.SortBy == "":
		return cmp.Compare(b.Score, a.Score)
	case !hasX || !hasY:
		return strings.Compare(fmt.Sprint(hasY), fmt.Sprint(hasX))
	case t.opts.Descending:
		x, y = y, x
	}
	if t.opts.SortBy == "price" || t.opts.SortBy == "stock" {
		return cmp.Compare(number(x), number(y))
	}
	return strings.Compare(strings.ToLower(x), strings.ToLower(y))
}

// upheaval replaces every key, or the index.
func (w *world) upheaval() {
	switch w.IntN(3) {
	case 0:
		require.NoError(w, search.Drop(w.store, modelSchema.Name))
		w.index = must(search.Create(w.store, modelSchema))
	case 1:
		var file bytes.Buffer
		must(w.store.Save(&file))
		require.NoError(w, w.store.FlushAll())
		must(w.store.LoadContext(w.Context(), &file, inred.LoadOptions{Evict: true}))
	default:
		require.NoError(w, w.store.FlushAll())
	}
}

func TestQueriesAgreeWithAFilter(t *testing.T) {
	type shape struct {
		keys, rounds, steps, queries int
		bound                        int64
		follower                     bool
	}
	seeds := uint64(1)
	if *long {
		seeds = 20
	}
	for name, shape := range map[string]shape{
		"small":    {keys: 30, rounds: 150, steps: 12, queries: 4},
		"evicting": {keys: 300, rounds: 30, steps: 150, queries: 4, bound: 150 << 10},
		"follower": {keys: 30, rounds: 100, steps: 12, queries: 4, follower: true},
		"bitmaps":  {keys: 7000, rounds: 2, steps: 25_000, queries: 12},
	} {
		if testing.Short() && name == "bitmaps" {
			continue
		}
		for seed := range seeds {
			// The bubble's time stands still, so dead keys stay until someone meets them.
			t.Run(fmt.Sprint(name, "/seed=", seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					w := &world{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), now: time.Unix(2e9, 0), keys: shape.keys, follower: shape.follower}
					w.store = newStore(t, inred.Options{MaxMemory: shape.bound, Policy: inred.AllKeysLRU, Now: func() time.Time { return w.now }})
					if w.follower {
						require.NoError(t, bridge.Scope(w.store).Keyspace().Follow())
					}
					w.index = must(search.Create(w.store, modelSchema))
					for round := range shape.rounds {
						if round%14 == 13 && !w.follower {
							w.upheaval()
						}
						for range shape.steps {
							w.step()
						}
						synctest.Wait() // for a build, which may evict
						w.now = w.now.Add(time.Duration(1+w.IntN(3)) * time.Second)
						if shape.bound > 0 { // and so may a hash that parses once a field is dead
							must(w.index.Count(search.All()))
							require.LessOrEqual(t, w.store.Stats().Bytes, shape.bound)
						}
						w.check(shape.queries)
					}
					require.Equal(t, shape.bound > 0, w.store.Stats().Evicted > 0)
				})
			})
		}
	}
}
