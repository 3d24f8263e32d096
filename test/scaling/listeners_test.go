package scaling_test

import (
	"context"
	"errors"
	"sync"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
)

// A queuedContext reports when its call has queued, which is when the call
// first asks for Done.
type queuedContext struct {
	context.Context
	queued func()
}

func (c queuedContext) Done() <-chan struct{} {
	c.queued()
	return c.Context.Done()
}

// block starts n blocking calls and waits until all have queued. The function
// that it returns waits for them to end, and counts those that ended with want.
func block(ctx context.Context, n int, call func(ctx context.Context, i int) error) (ended func(want error) int) {
	var queued, running sync.WaitGroup
	errs := make([]error, n)
	queued.Add(n)
	for i := range n {
		running.Go(func() { errs[i] = call(queuedContext{ctx, sync.OnceFunc(queued.Done)}, i) })
	}
	queued.Wait()
	return func(want error) int {
		running.Wait()
		return count(errs, func(err error) bool { return errors.Is(err, want) })
	}
}

func blPop(ctx context.Context, s *inred.Store, keys ...string) error {
	_, _, err := s.BLPop(ctx, keys...)
	return err
}

// onWaiters is a row whose job ends n calls of BLPop on one key.
func onWaiters(name string, want error, job func(s *inred.Store, n int, cancel func())) row {
	return row{"Waiters/" + name, func(s *inred.Store, n int) func() int {
		ctx, cancel := context.WithCancel(context.Background())
		ended := block(ctx, n, func(ctx context.Context, _ int) error { return blPop(ctx, s, "k") })
		return func() int {
			defer cancel()
			job(s, n, cancel)
			return ended(want)
		}
	}}
}

func waiterRows() []row {
	background := context.Background()
	return []row{
		onWaiters("one push", nil, func(s *inred.Store, n int, _ func()) { must(s.RPush("k", series("", 0, n)...)) }),
		onWaiters("a push each", nil, func(s *inred.Store, n int, _ func()) {
			for range n {
				must(s.RPush("k", "v"))
			}
		}),
		onWaiters("cancel", context.Canceled, func(_ *inred.Store, _ int, cancel func()) { cancel() }),
		onWaiters("close", inred.ErrClosed, func(s *inred.Store, _ int, _ func()) { must(0, s.Close()) }),
		onWaiters("writes of another type", context.Canceled, func(s *inred.Store, n int, cancel func()) {
			for range n {
				must(0, s.Set("k", "v"))
			}
			cancel()
		}),
		{"Waiters/a key each", func(s *inred.Store, n int) func() int {
			keys := series("k", 0, n)
			ended := block(background, n, func(ctx context.Context, i int) error { return blPop(ctx, s, keys[i]) })
			return func() int {
				for _, key := range keys {
					must(s.RPush(key, "v"))
				}
				return ended(nil)
			}
		}},
		onKeys("Waiters/one on many keys", absent, func(s *inred.Store, keys []string) int {
			ended := block(background, 1, func(ctx context.Context, _ int) error { return blPop(ctx, s, keys...) })
			must(0, s.MSet(withValues(keys[1:])...))
			must(s.RPush(keys[0], "v"))
			return len(keys) * ended(nil)
		}),
		{"Waiters/readers of a stream", func(s *inred.Store, n int) func() int {
			ended := block(background, n, func(ctx context.Context, _ int) error {
				_, err := s.XReadBlock(ctx, 0, inred.XFrom{Key: "k"})
				return err
			})
			return func() int {
				must(s.XAdd("k", "f", "v"))
				return ended(nil)
			}
		}},
		{"Waiters/consumers of a group", func(s *inred.Store, n int) func() int {
			entry(s, "k", 0)
			must(s.XReadGroup(inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: []string{"k"}}))
			names := series("c", 0, n)
			ended := block(background, n, func(ctx context.Context, i int) error {
				_, err := s.XReadGroupBlock(ctx, inred.XReadGroupArgs{Group: "g", Consumer: names[i], Keys: []string{"k"}})
				return err
			})
			return func() int {
				must(s.XAdd("k", "f", "v")) // as in Redis, each entry has every consumer try
				must(s.Del("k"))
				return ended(nil) + ended(stream.ErrNoGroup)
			}
		}},
	}
}

// several returns n results of a function.
func several[T any](n int, one func() (T, error)) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = must(one())
	}
	return items
}

func watchRows() []row {
	commit := func(w *inred.Watch) error { return w.Atomic(nil, func(*inred.Tx) error { return nil }) }
	onWatches := func(name string, want error, meanwhile func(s *inred.Store)) row {
		return row{"Watches/" + name, func(s *inred.Store, n int) func() int {
			return func() int {
				watches := several(n, func() (*inred.Watch, error) { return s.Watch("k") })
				return count(watches, func(w *inred.Watch) bool {
					meanwhile(s)
					return errors.Is(commit(w), want)
				})
			}
		}}
	}
	return []row{
		onWatches("unchanged", nil, func(*inred.Store) {}),
		onWatches("changed", inred.ErrChanged, func(s *inred.Store) { must(0, s.Set("k", "v")) }),
		onWatches("deleted while absent", nil, func(s *inred.Store) { must(s.Del("k")) }),
		onKeys("Watches/one on many keys", text, func(s *inred.Store, keys []string) int {
			return all(len(keys), commit(must(s.Watch(keys...))) == nil)
		}),
	}
}

func subscriberRows() []row {
	onSubscribers := func(name string, job func(s *inred.Store, subs []*inred.PubSub) int) row {
		return row{"Subscribers/" + name, func(s *inred.Store, n int) func() int {
			subs := several(n, func() (*inred.PubSub, error) {
				return s.SubscribeArgs(inred.SubscribeArgs{Channels: []string{"c"}, Backlog: 1})
			})
			return func() int { return job(s, subs) }
		}}
	}
	ended := func(subs []*inred.PubSub, want error) int {
		return count(subs, func(p *inred.PubSub) bool { return errors.Is(p.Err(), want) })
	}
	return []row{
		onSubscribers("publish", func(s *inred.Store, _ []*inred.PubSub) int { return must(s.Publish("c", "m")) }),
		onSubscribers("leave", func(s *inred.Store, subs []*inred.PubSub) int {
			for _, p := range subs {
				p.Close()
			}
			return len(subs) - s.PubSubNumSub("c")
		}),
		onSubscribers("fall behind", func(s *inred.Store, subs []*inred.PubSub) int {
			must(s.Publish("c", "m"))
			must(s.Publish("c", "m"))
			return ended(subs, inred.ErrSlowSubscriber)
		}),
		onSubscribers("close", func(s *inred.Store, subs []*inred.PubSub) int {
			must(0, s.Close())
			return ended(subs, inred.ErrClosed)
		}),
		onKeys("Subscribers/one on many channels", absent, func(s *inred.Store, channels []string) int {
			defer must(s.Subscribe(channels...)).Close()
			return len(s.PubSubChannels("*"))
		}),
		onKeys("Subscribers/count patterns", absent, func(s *inred.Store, patterns []string) int {
			p := must(s.PSubscribe())
			return count(patterns, func(pattern string) bool { return p.PSubscribe(pattern) == nil && s.PubSubNumPat() > 0 })
		}),
		{"Subscribers/events", func(s *inred.Store, n int) func() int {
			return func() int {
				subs := several(n, func() (*inred.Subscription[inred.Event], error) { return s.Events(inred.EventArgs{Backlog: 1}) })
				must(0, s.Set("k", "v"))
				return count(subs, func(sub *inred.Subscription[inred.Event]) bool {
					sub.Close()
					return (<-sub.C()).Key == "k"
				})
			}
		}},
	}
}
