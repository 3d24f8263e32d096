package replica

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A location is where the primary is.
type location struct {
	addr  string
	epoch int64 // rises with each failover
}

// sentinels are asked all at once, because one may be down or cut off from the rest.
type sentinels struct {
	name    string
	each    []*sentinel
	life    context.Context
	running *sync.WaitGroup
}

type sentinel struct {
	client
	busy   atomic.Bool // a goroutine is using the client
	latest atomic.Pointer[answer]
}

type answer struct {
	location
	err error
}

func newSentinels(life context.Context, opts *Options, running *sync.WaitGroup) *sentinels {
	s := &sentinels{name: opts.Sentinel.Name, life: life, running: running}
	for _, addr := range opts.Sentinel.Addrs {
		one := &sentinel{client: client{endpoint: endpoint{opts, addr, opts.Sentinel.Username, opts.Sentinel.Password}}}
		one.latest.Store(&answer{err: errors.New("no answer")})
		s.each = append(s.each, one)
	}
	return s
}

// locate returns the newest location that any sentinel has told of. It waits
// for a majority, or until ctx ends; later answers count the next time.
func (s *sentinels) locate(ctx context.Context, patience time.Duration) (location, error) {
	answered, asked := make(chan bool, len(s.each)), 0
	for _, one := range s.each {
		if one.busy.Swap(true) {
			continue
		}
		asked++
		s.running.Go(func() {
			at, err := one.ask(s.life, s.name)
			one.latest.Store(&answer{at, err})
			one.busy.Store(false)
			answered <- err == nil
		})
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for needed := len(s.each)/2 + 1; needed > 0 && asked > 0 && ctx.Err() == nil; asked-- {
		select {
		case ok := <-answered:
			if ok {
				needed--
			}
		case <-ctx.Done():
		}
	}
	return s.newest()
}

func (s *sentinels) newest() (best location, _ error) {
	var failures []error
	for _, one := range s.each {
		if a := one.latest.Load(); a.err != nil {
			failures = append(failures, fmt.Errorf("sentinel %s: %w", one.addr, a.err))
		} else if best.addr == "" || a.epoch > best.epoch {
			best = a.location
		}
	}
	if best.addr == "" {
		return best, fmt.Errorf("replica: finding the primary %q: %w", s.name, errors.Join(failures...))
	}
	return best, nil
}

func (s *sentinel) ask(ctx context.Context, name string) (at location, _ error) {
	// The first reply has an address too, but keeps the old one until a failover has ended.
	replies, err := s.pipeline(ctx, []string{"SENTINEL", "MASTER", name}, []string{"SENTINEL", "GET-MASTER-ADDR-BY-NAME", name})
	if err != nil {
		return at, err
	}
	for pair := range slices.Chunk(replies.item(0).items, 2) {
		if pair[0].text == "config-epoch" {
			at.epoch = pair[len(pair)-1].int()
		}
	}
	at.addr = net.JoinHostPort(replies.item(1).item(0).text, replies.item(1).item(1).text)
	return at, nil
}
