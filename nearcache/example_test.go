package nearcache_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/nearcache"
)

func Example() {
	store, err := inred.New(inred.Options{MaxMemory: 64 << 20})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	client, err := nearcache.Connect(store, rueidis.ClientOption{InitAddress: []string{"redis.example:6379"}})
	if err != nil {
		log.Print(err)
		return
	}
	defer client.Close()

	type User struct{ Name string }
	users, err := nearcache.New(client, nearcache.Options[User]{
		Namespace: "user",
		TTL:       time.Hour,
		Load: func(_ context.Context, id string) (User, time.Duration, error) {
			return User{Name: "user " + id}, 0, nil // a query of the database
		},
	})
	if err != nil {
		log.Print(err)
		return
	}
	ctx := context.Background()
	fmt.Println(users.Get(ctx, "42"))
	fmt.Println(users.Delete(ctx, "42")) // after an update, for every process
}

func ExampleCopy() {
	store, err := inred.New(inred.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	server, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{"redis.example:6379"}})
	if err != nil {
		log.Print(err)
		return
	}
	defer server.Close()
	fmt.Println(nearcache.Copy(context.Background(), store, server, nearcache.CopyOptions{
		Progress: func(p inred.Progress) { log.Printf("%d of %d keys", p.Keys, p.Total) },
	}))
}
