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
	turn   chan struct{} // is full while a goroutine uses the client
	latest atomic.Pointer[answer]
}

type answer struct {
	location
	err error
}

func newSentinels(life context.Context, opts *Options, running *sync.WaitGroup) *sentinels {
	s := &sentinels{name: opts.Sentinel.Name, life: life, running: running}
	for _, addr := range opts.Sentinel.Addrs {
		one := &sentinel{client: client{endpoint: endpoint{opts, addr, opts.Sentinel.Username, opts.Sentinel.Password}}, turn: make(chan struct{}, 1)}
		one.latest.Store(&answer{err: errors.New("no answer")})
		s.each = append(s.each, one)
	}
	return s
}

// locate returns the newest location that any sentinel has told of. It waits
// for a majority while its patience lasts; later answers count the next time.
func (s *sentinels) locate(ctx context.Context, patience time.Duration) (location, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answered := make(chan bool, len(s.each))
	for _, one := range s.each {
		s.running.Go(func() {
			select {
			case one.turn <- struct{}{}:
			case <-ctx.Done():
				return
			}
			at, err := one.ask(s.life, s.name)
			one.latest.Store(&answer{at, err})
			<-one.turn
			answered <- err == nil
		})
	}
	for needed, left := len(s.each)/2+1, len(s.each); needed > 0 && left > 0 && ctx.Err() == nil; left-- {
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

// watchSentinels returns once there is another primary. The old one may hang, or
// go on answering for many seconds, so the link itself would not tell.
func (l *link) watchSentinels() error {
	const interval = 500 * time.Millisecond
	for {
		select {
		case <-time.After(interval):
		case <-l.ctx.Done():
			return l.ctx.Err()
		}
		if l.isSuperseded(interval) {
			return errMoved
		}
	}
}

// isSuperseded reports whether the sentinels have named another primary.
func (l *link) isSuperseded(patience time.Duration) bool {
	if l.replica.sentinels == nil {
		return false
	}
	at, err := l.replica.sentinels.locate(l.ctx, patience)
	return err == nil && at.addr != l.addr && at.epoch >= l.epoch
}
