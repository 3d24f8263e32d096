package recipes_test

import (
	"context"
	"errors"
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

func ExampleLocker_Do() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	locker, _ := recipes.NewLocker(store, "locks")

	// With the context of a Do that holds the lock, another Do goes straight in.
	err := locker.Do(context.Background(), "account:7", 10*time.Second, func(ctx context.Context, outer int64) error {
		return locker.Do(ctx, "account:7", 10*time.Second, func(_ context.Context, inner int64) error {
			fmt.Println(inner == outer)
			return nil
		})
	})
	fmt.Println(err)
	// Output:
	// true
	// <nil>
}

func ExampleLimiter_Peek() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	failures, _ := recipes.NewLimiter(store, "failures", recipes.LimiterOptions{Rate: 3, Per: time.Hour})

	_, _ = failures.Allow("ada")
	fmt.Println(failures.Peek("ada"))
	_ = failures.Reset("ada")
	fmt.Println(failures.Peek("ada"))
	// Output:
	// {true 2 0s} <nil>
	// {true 3 0s} <nil>
}

func ExampleQueue_PushArgs() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	queue, _ := recipes.NewQueue(store, "index", recipes.QueueOptions{})

	_, _ = queue.PushArgs("draft 1", recipes.PushArgs{Key: "page:7"})
	_, err := queue.PushArgs("draft 2", recipes.PushArgs{Key: "page:7"})
	fmt.Println(err)
	_, _ = queue.PushArgs("draft 3", recipes.PushArgs{Key: "page:7", Replace: true})

	job, _ := queue.TryClaim()
	fmt.Println(job.Key, job.Payload)
	// Output:
	// recipes: a job with this key is in the queue
	// page:7 draft 3
}

func ExampleQueue_PushTx() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	queue, _ := recipes.NewQueue(store, "mail", recipes.QueueOptions{})

	err := store.Atomic(append(queue.Keys(), "order:7"), func(tx *inred.Tx) error {
		if _, err := queue.PushTx(tx, "confirm order 7", recipes.PushArgs{}); err != nil {
			return err
		}
		return tx.Set("order:7", "paid")
	})
	fmt.Println(err)
	fmt.Println(queue.Len())
	// Output:
	// <nil>
	// 1 <nil>
}

func ExampleQueue_Dead() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	queue, _ := recipes.NewQueue(store, "mail", recipes.QueueOptions{MaxAttempts: 1})

	_, _ = queue.Push("welcome ada", 0)
	job, _ := queue.TryClaim()
	_ = queue.Fail(job, errors.New("mailbox full"))

	for dead, err := range queue.Dead() {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(dead.Payload, "-", dead.Reason)
		fmt.Println(queue.Retry(dead.ID))
	}
	// Output:
	// welcome ada - mailbox full
	// true <nil>
}

func ExampleQueue_Work() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	queue, _ := recipes.NewQueue(store, "mail", recipes.QueueOptions{MaxAttempts: 5, Backoff: time.Millisecond})
	_, _ = queue.Push("welcome ada", 0)

	ctx, shutDown := context.WithCancel(context.Background()) // or signal.NotifyContext
	defer shutDown()
	err := queue.Work(ctx, recipes.WorkOptions{Workers: 4}, func(_ context.Context, job recipes.Job) error {
		fmt.Println(job.Payload, job.Attempt)
		if job.Attempt == 1 {
			return errors.New("try again")
		}
		shutDown()
		return nil
	})
	fmt.Println(err)
	// Output:
	// welcome ada 1
	// welcome ada 2
	// <nil>
}

func ExampleQueue_Repeat() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	queue, _ := recipes.NewQueue(store, "chores", recipes.QueueOptions{})

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- queue.Repeat(ctx, "sweep", "sweep the floor", recipes.Every(5*time.Millisecond)) }()
	for range 2 {
		job, _ := queue.Claim(ctx)
		fmt.Println(job.Payload)
		_, _ = queue.Ack(job.ID)
	}
	stop()
	fmt.Println(<-stopped)
	// Output:
	// sweep the floor
	// sweep the floor
	// <nil>
}
