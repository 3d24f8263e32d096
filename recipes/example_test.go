package recipes_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

func ExampleLocker() {
	store, _ := inred.New(inred.Options{MaxMemory: 64 << 20, Pinned: []string{"locks:"}})
	defer store.Close()
	locker, err := recipes.NewLocker(store, "locks")
	if err != nil {
		log.Panic(err)
	}

	err = locker.Do(context.Background(), "report", 10*time.Second, func(context.Context, int64) error {
		_, err := locker.TryAcquire("report", time.Second)
		fmt.Println(err)
		return nil
	})
	fmt.Println(err)
	// Output:
	// recipes: the lock is held
	// <nil>
}

func ExampleLimiter() {
	store, _ := inred.New(inred.Options{MaxMemory: 64 << 20, Pinned: []string{"logins:"}})
	defer store.Close()
	limiter, err := recipes.NewLimiter(store, "logins", recipes.LimiterOptions{Rate: 1, Per: time.Hour, Burst: 2})
	if err != nil {
		log.Panic(err)
	}

	for range 3 {
		d, _ := limiter.Allow("ada")
		fmt.Println(d.Allowed, d.Remaining, d.RetryAfter.Round(time.Minute))
	}
	// Output:
	// true 1 0s
	// true 0 0s
	// false 0 1h0m0s
}

func ExampleQueue() {
	store, _ := inred.New(inred.Options{MaxMemory: 64 << 20, Pinned: []string{"mail:"}})
	defer store.Close()
	queue, err := recipes.NewQueue(store, "mail", recipes.QueueOptions{Lease: time.Minute})
	if err != nil {
		log.Panic(err)
	}

	if _, err := queue.Push("remind ada", 10*time.Millisecond); err != nil {
		log.Panic(err)
	}
	job, err := queue.Claim(context.Background())
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(job.Payload, job.Attempt)
	fmt.Println(queue.Ack(job.ID))
	// Output:
	// remind ada 1
	// true <nil>
}
