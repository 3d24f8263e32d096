package cache_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

type User struct {
	Name string
	Age  int
}

func Example() {
	store, err := inred.New(inred.Options{MaxMemory: 64 << 20})
	if err != nil {
		log.Panic(err)
	}
	defer store.Close()

	database := map[string]User{"1": {"Ada", 36}}
	users, err := cache.New(store, cache.Options[User]{
		Namespace: "user",
		TTL:       5 * time.Minute,
		Load: func(_ context.Context, id string) (User, time.Duration, error) {
			fmt.Println("loading", id)
			user, ok := database[id]
			if !ok {
				return User{}, 0, cache.ErrNotFound
			}
			return user, 0, nil
		},
	})
	if err != nil {
		log.Panic(err)
	}

	ctx := context.Background()
	for range 2 {
		user, _ := users.Get(ctx, "1")
		_, err := users.Get(ctx, "2")
		fmt.Println(user, errors.Is(err, cache.ErrNotFound))
	}

	database["1"] = User{"Ada", 37} // the source first, then the cache
	if err := users.Delete("1"); err != nil {
		log.Panic(err)
	}
	fmt.Println(users.Get(ctx, "1"))
	// Output:
	// loading 1
	// loading 2
	// {Ada 36} true
	// {Ada 36} true
	// loading 1
	// {Ada 37} <nil>
}

func ExampleCache_GetMany() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()

	lengths, _ := cache.New(store, cache.Options[int]{
		LoadMany: func(_ context.Context, words []string) (map[string]cache.Loaded[int], error) {
			fmt.Println("loading", words)
			found := make(map[string]cache.Loaded[int])
			for _, word := range words {
				found[word] = cache.Loaded[int]{Value: len(word)}
			}
			return found, nil
		},
	})
	fmt.Println(lengths.GetMany(context.Background(), []string{"a", "bb"}))
	fmt.Println(lengths.GetMany(context.Background(), []string{"a", "bb", "ccc"}))
	// Output:
	// loading [a bb]
	// map[a:1 bb:2] <nil>
	// loading [ccc]
	// map[a:1 bb:2 ccc:3] <nil>
}

func ExampleStandalone() {
	visits, err := cache.Standalone(cache.KeyedOptions[int64, int]{
		MaxKeys:  1000,
		OnRemove: func(id int64, n int, _ inred.Cause) { fmt.Println("user", id, "no longer has", n) },
	})
	if err != nil {
		log.Panic(err)
	}
	defer visits.Close()

	for range 2 {
		n, _ := visits.Compute(42, func(old int, _ bool) (int, cache.Action) { return old + 1, cache.Store })
		fmt.Println("visit", n)
	}
	// Output:
	// visit 1
	// user 42 no longer has 1
	// visit 2
	// user 42 no longer has 2
}
