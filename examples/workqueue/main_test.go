package main

import (
	"io"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred/examples/internal/demo/demotest"
)

func TestNothingIsLostWhenEveryJobCrashesOnce(t *testing.T) {
	s := demotest.Store(t)
	jobs := make([]string, 500)
	for i := range jobs {
		jobs[i] = strconv.Itoa(i)
	}
	var tried sync.Map
	finished := demotest.Must(process(s, jobs, 16, func(job string) error {
		if _, again := tried.LoadOrStore(job, true); !again {
			return errCrash
		}
		return nil
	}))
	assert.ElementsMatch(t, jobs, finished)
	assert.Empty(t, demotest.Must(s.Keys("*")))
}

func TestAFailedJobStaysWithItsWorker(t *testing.T) {
	s := demotest.Store(t)
	_, err := process(s, []string{"job"}, 1, func(string) error { return io.ErrShortWrite })
	assert.ErrorIs(t, err, io.ErrShortWrite)
	assert.Equal(t, []string{"job"}, demotest.Must(s.LRange("doing:0", 0, -1)))
}

func Example() {
	main()
	// Output: 100 jobs queued, 11 crashes, 100 jobs done
}
