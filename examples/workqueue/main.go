// Command workqueue hands jobs to workers that may crash, and loses none.
//
// BLMove takes a job and notes who has it in one step, so a job is always in
// some list: the queue, its worker's own, or that of the finished.
package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
)

const waiting, done = "waiting", "done"

var errCrash = errors.New("the worker crashed")

func main() { demo.Main(run) }

// work does jobs until ctx ends or one of them fails. It first puts back what
// an earlier worker with the same list left unfinished.
func work(ctx context.Context, s *inred.Store, doing string, do func(job string) error) error {
	if _, err := s.LMove(doing, waiting, inred.Left, inred.Left); err != nil && !errors.Is(err, inred.ErrNotFound) {
		return err
	}
	for {
		job, err := s.BLMove(ctx, waiting, doing, inred.Left, inred.Right)
		if err != nil {
			return err
		}
		if err := do(job); err != nil {
			return err
		}
		if _, err := s.LMove(doing, done, inred.Left, inred.Right); err != nil {
			return err
		}
	}
}

// process queues jobs for workers, restarts those that crash, and returns the
// jobs in the order in which they were finished.
func process(s *inred.Store, jobs []string, workers int, do func(job string) error) (finished []string, err error) {
	if _, err := s.RPush(waiting, jobs...); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() {
		stopped <- demo.Together(workers, func(i int) error {
			err := errCrash
			for errors.Is(err, errCrash) {
				err = work(ctx, s, fmt.Sprint("doing:", i), do)
			}
			if ctx.Err() != nil {
				return nil
			}
			stop()
			return err
		})
	}()
	for len(finished) < len(jobs) {
		var job string
		if _, job, err = s.BLPop(ctx, done); err != nil {
			break
		}
		finished = append(finished, job)
	}
	stop()
	return finished, errors.Join(err, <-stopped)
}

func run(s *inred.Store) error {
	var jobs []string
	for i := range 100 {
		jobs = append(jobs, fmt.Sprint("photo", i))
	}
	var attempts atomic.Int64
	finished, err := process(s, jobs, 4, func(string) error {
		if attempts.Add(1)%10 == 0 {
			return errCrash
		}
		return nil
	})
	fmt.Printf("%d jobs queued, %d crashes, %d jobs done\n", len(jobs), attempts.Load()/10, len(finished))
	return err
}
