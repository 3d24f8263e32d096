package redislocker_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred/recipes/redislocker"
)

func ExampleNew() {
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{"redis.example:6379"}})
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	locker, err := redislocker.New(context.Background(), client, "locks", redislocker.Options{})
	if err != nil {
		log.Panic(err)
	}

	fmt.Println(locker.Do(context.Background(), "report", 10*time.Second, func(ctx context.Context, fence int64) error {
		fmt.Println("one process at a time, with fencing number", fence)
		return ctx.Err()
	}))
}
