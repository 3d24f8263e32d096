// Package demo starts the example programs.
package demo

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/inred-go/inred"
)

// Main runs a program on a new Store with no bound, and exits if it fails.
func Main(run func(s *inred.Store) error) {
	s, err := inred.New(inred.Options{})
	if err == nil {
		err = errors.Join(run(s), s.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Together calls fn on n goroutines, waits for them and joins their errors.
func Together(n int, fn func(i int) error) error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = fn(i) })
	}
	wg.Wait()
	return errors.Join(errs...)
}
