// Command catalogue searches a shop's products by words, brand and price.
package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
	"github.com/inred-go/inred/search"
)

func main() { demo.Main(run) }

var schema = search.Schema{Name: "products", Prefixes: []string{"product:"}, Fields: []search.Field{
	{Name: "title", Kind: search.Text},
	{Name: "brand", Kind: search.Tag},
	{Name: "price", Kind: search.Number},
}}

var products = []struct {
	title, brand string
	price        int
}{
	{"Trail running shoes", "Ridge", 120},
	{"Road running shoes, wide fit", "Stride", 95},
	{"Running socks", "Stride", 12},
	{"Leather shoes", "Brogue", 180},
	{"Running jacket", "Ridge", 140},
}

func load(s *inred.Store) error {
	for i, p := range products {
		if _, err := s.HSet("product:"+strconv.Itoa(i), "title", p.title, "brand", p.brand, "price", strconv.Itoa(p.price)); err != nil {
			return err
		}
	}
	return nil
}

// show prints what a shopper sees for the text typed so far, which is only ever words.
func show(index *search.Index, typed string, maxPrice float64) error {
	q := search.And(search.Prefix("title", typed), search.Between("price", 0, maxPrice))
	page, err := index.Search(q, search.Options{SortBy: "price", Limit: 3, AllFields: true, Total: true})
	if err != nil {
		return err
	}
	brands, err := index.CountBy(q, "brand")
	fmt.Printf("%q up to %v: %d found, by brand %v\n", typed, maxPrice, page.Total, brands)
	for _, hit := range page.Hits {
		fmt.Printf("%5s  %s\n", hit.Get("price"), hit.Get("title"))
	}
	return err
}

func run(s *inred.Store) error {
	index, err := search.Create(s, schema)
	if err != nil {
		return err
	}
	if err := load(s); err != nil {
		return err
	}
	if err := show(index, "RUNN", 150); err != nil {
		return err
	}
	// An offer needs no code to take it out of the index when it ends.
	if _, err := s.HSet("product:offer", "title", "Last year's running shoes", "brand", "Ridge", "price", "49"); err != nil {
		return err
	}
	if _, err := s.Expire("product:offer", time.Hour); err != nil {
		return err
	}
	return show(index, "running sho", 100)
}
