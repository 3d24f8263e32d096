package search_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/search"
)

// newProducts has three sizes, 100 brands, and places in a square of ten degrees.
func newProducts(n int) *search.Index {
	store, r := must(inred.New(inred.Options{})), rand.New(rand.NewPCG(7, 8))
	index := must(search.Create(store, search.Schema{Name: "products", Fields: []search.Field{
		{Name: "title", Kind: search.Text}, {Name: "size", Kind: search.Tag}, {Name: "brand", Kind: search.Tag},
		{Name: "price", Kind: search.Number}, {Name: "at", Kind: search.Place},
	}}))
	for i, title := range titles(n, 4, 1) {
		must(store.HSet(strconv.Itoa(i), "title", title, "size", []string{"S", "M", "L"}[r.IntN(3)], "brand", fmt.Sprint("b", r.IntN(100)),
			"price", strconv.Itoa(r.IntN(10_000)), "at", fmt.Sprintf("%.4f,%.4f", 10*r.Float64(), 40+10*r.Float64())))
	}
	return index
}

// These have no rival. Each finds a page of 20, or counts.
func BenchmarkShapes(b *testing.B) {
	small, cheap, centre := search.Is("size", "S"), search.Below("price", 2500), geo.Point{Longitude: 5, Latitude: 45}
	for _, n := range sizes {
		index := sync.OnceValue(func() *search.Index { return newProducts(n) })
		page := func(q search.Query, sortBy string, offset int) func() {
			return func() { must(index().Search(q, search.Options{SortBy: sortBy, Offset: offset, Limit: pageSize})) }
		}
		count := func(q search.Query) func() { return func() { must(index().Count(q)) } }
		for _, shape := range []struct {
			name string
			run  func()
		}{
			{"thirdByNumber", page(small, "price", 0)},
			{"thirdByTag", page(small, "brand", 0)},
			{"orByNumber", page(search.Is("brand", "b1", "b2", "b3"), "price", 0)},
			{"notByNumber", page(search.Not(small), "price", 0)},
			{"prefix", page(search.Prefix("title", "w1a"), "", 0)},
			{"near20km", page(search.Near("at", centre, 20*geo.Kilometer), "at", 0)},
			{"near300km", page(search.Near("at", centre, 300*geo.Kilometer), "at", 0)},
			{"middlePageOfAll", page(search.All(), "price", n/2)},
			{"middlePageOfThird", page(small, "price", n/6)},
			{"countNot", count(search.Not(small))},
			{"countTagAndRange", count(search.And(small, cheap))},
			{"countByTag", func() { must(index().CountBy(small, "brand")) }},
		} {
			b.Run(fmt.Sprintf("q=%s/n=%d/impl=inred", shape.name, n), func(b *testing.B) {
				index()
				for b.Loop() {
					shape.run()
				}
			})
		}
	}
}
