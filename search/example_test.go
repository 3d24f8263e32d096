package search_test

import (
	"fmt"
	"log"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/search"
)

func Example() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	users, err := search.Create(store, search.Schema{Name: "users", Prefixes: []string{"user:"}, Fields: []search.Field{
		{Name: "city", Kind: search.Tag},
		{Name: "age", Kind: search.Number},
	}})
	if err != nil {
		log.Print(err)
		return
	}
	_, _ = store.HSet("user:1", "name", "Ada", "city", "London", "age", "36")
	_, _ = store.HSet("user:2", "name", "Alan", "city", "London", "age", "41")
	_, _ = store.HSet("user:3", "name", "Grace", "city", "New York", "age", "85")

	page, _ := users.Search(
		search.And(search.Is("city", "London"), search.Above("age", 30)),
		search.Options{SortBy: "age", Descending: true, Limit: 10, Fields: []string{"name"}})
	for _, hit := range page.Hits {
		fmt.Println(hit.Key, hit.Get("name"))
	}
	// Output:
	// user:2 Alan
	// user:1 Ada
}
