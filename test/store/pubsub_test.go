package store_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/heaptest"
)

// backlog returns what a subscription has ready.
func backlog[T any](sub *inred.Subscription[T]) (all []T) {
	for len(sub.C()) > 0 {
		all = append(all, <-sub.C())
	}
	return all
}

func TestMessagesReachChannelsAndPatterns(t *testing.T) {
	s := newStore(t, inred.Options{})
	byName, byPattern := must(s.Subscribe("news", "news", "sport")), must(s.PSubscribe("n*"))
	require.Equal(t, []string{"news", "sport"}, s.PubSubChannels("*"))
	require.Equal(t, 1, s.PubSubNumSub("news"))
	require.Equal(t, 1, s.PubSubNumPat())
	require.Equal(t, 2, must(s.Publish("news", "1")))
	require.Zero(t, must(s.Publish("weather", "2")))
	byName.Unsubscribe("news")
	require.NoError(t, byName.Subscribe("weather"))
	byPattern.PUnsubscribe()
	require.Zero(t, must(s.Publish("news", "3")))
	require.Equal(t, 1, must(s.Publish("weather", "4")))
	require.Equal(t, []inred.Message{{Channel: "news", Payload: "1"}, {Channel: "weather", Payload: "4"}}, backlog(&byName.Subscription))
	require.Equal(t, []inred.Message{{Channel: "news", Pattern: "n*", Payload: "1"}}, backlog(&byPattern.Subscription))

	must(s.Publish("sport", "5"))
	for _, err := range byName.All() {
		require.NoError(t, err)
		break
	}
	require.Empty(t, s.PubSubChannels("*"), "leaving the loop ends the subscription")
	require.NoError(t, byName.Err())
	require.NoError(t, s.Close())
	require.ErrorIs(t, byPattern.Err(), inred.ErrClosed)
	require.ErrorIs(t, errorOf(s.Subscribe("news")), inred.ErrClosed)
	require.ErrorIs(t, errorOf(s.Events(inred.EventArgs{})), inred.ErrClosed)
}

func TestASlowSubscriberEndsWithTheReason(t *testing.T) {
	s := newStore(t, inred.Options{})
	messages := must(s.SubscribeArgs(inred.SubscribeArgs{Channels: []string{"c"}, Backlog: 2}))
	events := must(s.Events(inred.EventArgs{Backlog: 2}))
	healthy := must(s.Subscribe("c"))
	for _, name := range series("", 5) {
		must(s.Publish("c", name))
		must(0, s.Set(name, "v"))
	}
	var got []string
	for m, err := range messages.All() {
		got = append(got, answer(m.Payload, err))
	}
	for e, err := range events.All() {
		got = append(got, answer(e.Key, err))
	}
	want := []string{answer("0", nil), answer("1", nil), answer("", inred.ErrSlowSubscriber)}
	require.Equal(t, append(want, want...), got)
	require.Len(t, healthy.C(), 5)
	require.ErrorIs(t, errorOf(s.Events(inred.EventArgs{Backlog: -1})), inred.ErrInvalid)
}

func TestABacklogHoldsExactlyItsNumber(t *testing.T) {
	for _, limit := range []int{1, 19, 20, 21, 85, 4096} {
		s := newStore(t, inred.Options{})
		sub := must(s.SubscribeArgs(inred.SubscribeArgs{Channels: []string{"c"}, Backlog: limit}))
		payloads := series("", limit+200)
		var got []string
		for i, payload := range payloads {
			if i >= limit { // each read makes room for one
				got = append(got, (<-sub.C()).Payload)
			}
			require.Equal(t, 1, must(s.Publish("c", payload)))
		}
		require.Zero(t, must(s.Publish("c", "one too many")))
		for m := range sub.C() {
			got = append(got, m.Payload)
		}
		require.Equal(t, payloads, got)
		require.ErrorIs(t, sub.Err(), inred.ErrSlowSubscriber)
	}
}

func TestABacklogOutlastsItsSubscriptionWithoutAGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if one is left
		s := newStore(t, inred.Options{})
		late, abandoned := must(s.Subscribe("c")).C(), must(s.Subscribe("c"))
		payloads := series("", 300)
		for _, payload := range payloads {
			must(s.Publish("c", payload))
		}
		abandoned.Close()
		require.NoError(t, s.Close())
		runtime.GC()
		time.Sleep(time.Minute)
		var got []string
		for m := range late {
			got = append(got, m.Payload)
			time.Sleep(time.Duration(len(got)%3) * time.Millisecond)
		}
		require.Equal(t, payloads, got)
	})
}

func TestAnAbandonedBacklogIsCollected(t *testing.T) {
	s := newStore(t, inred.Options{})
	sub := must(s.Subscribe("c"))
	for range 100 {
		must(s.Publish("c", "m"))
	}
	last := strings.Repeat("m", 100)
	must(s.Publish("c", last))
	var collected atomic.Bool
	runtime.AddCleanup(unsafe.StringData(last), collected.Store, true)
	sub.Close()
	require.Eventually(t, func() bool { runtime.GC(); return collected.Load() }, 20*time.Second, 10*time.Millisecond)
}

func TestAnIdleSubscriptionHoldsUnder2KiB(t *testing.T) {
	const n, burst = 100, 100
	for name, subscribe := range map[string]func(s *inred.Store, name string) (receive func()){
		"Subscribe": func(s *inred.Store, name string) func() {
			sub := must(s.Subscribe(name))
			return func() { <-sub.C() }
		},
		"PSubscribe": func(s *inred.Store, name string) func() {
			sub := must(s.PSubscribe(name))
			return func() { <-sub.C() }
		},
		"Events": func(s *inred.Store, name string) func() {
			sub := must(s.Events(inred.EventArgs{Match: name}))
			return func() { <-sub.C() }
		},
	} {
		s, names := newStore(t, inred.Options{}), series("c", n)
		for _, key := range names {
			must(0, s.Set(key, "v"))
		}
		before := heaptest.Live()
		var receivers []func()
		for _, name := range names {
			receivers = append(receivers, subscribe(s, name))
		}
		for i, receive := range receivers { // what a backlog took is given back
			for range burst {
				must(s.Publish(names[i], "m"))
				must(0, s.Set(names[i], "v"))
			}
			for range burst {
				receive()
			}
		}
		each := (heaptest.Live() - before) / n
		assert.Less(t, each, int64(2<<10), name)
		require.NoError(t, s.Close())
	}
}

func TestLeavingAChannelDisturbsNoOtherSubscriber(t *testing.T) {
	s := newStore(t, inred.Options{})
	var subs []*inred.PubSub
	for range 6 {
		subs = append(subs, must(s.Subscribe("c")))
	}
	for gone, i := range []int{0, 5, 3, 4, 1, 2} {
		subs[i].Unsubscribe("c")
		require.Len(t, backlog(&subs[i].Subscription), gone)
		require.Equal(t, len(subs)-gone-1, must(s.Publish("c", "m")))
	}
}

func TestATxKeptPastItsFunctionCannotPublish(t *testing.T) {
	s := newStore(t, inred.Options{})
	sub := must(s.Subscribe("c"))
	var kept *inred.Tx
	require.NoError(t, s.Atomic([]string{"k"}, func(tx *inred.Tx) error {
		kept = tx
		return errorOf(tx.Publish("c", "in time"))
	}))
	require.ErrorIs(t, errorOf(kept.Publish("c", "late")), inred.ErrTxDone)
	require.Equal(t, []inred.Message{{Channel: "c", Payload: "in time"}}, backlog(&sub.Subscription))
}

func TestSubscribersComeAndGoUnderTraffic(t *testing.T) {
	const writers = 4
	s, each := newStore(t, inred.Options{}), min(work(2000), 10_000)
	messages := must(s.SubscribeArgs(inred.SubscribeArgs{Patterns: []string{"*"}, Backlog: writers * each}))
	events := must(s.Events(inred.EventArgs{Backlog: writers * each}))
	defer meanwhile(func(int) {
		must(s.SubscribeArgs(inred.SubscribeArgs{Channels: []string{"0"}, Backlog: 1})).Close()
		must(s.Events(inred.EventArgs{Backlog: 1})).Close()
	})()
	together(writers, func(w int) {
		for i := range each {
			must(s.Publish(fmt.Sprint(w), fmt.Sprint(i)))
			must(0, s.Set(fmt.Sprint(w, i), "v"))
		}
	})
	published, set := map[string]int{}, map[byte]int{}
	for range writers * each {
		m, e := <-messages.C(), <-events.C()
		require.Equal(t, fmt.Sprint(published[m.Channel]), m.Payload)
		require.Equal(t, fmt.Sprint(set[e.Key[0]]), e.Key[2:])
		published[m.Channel]++
		set[e.Key[0]]++
	}
}

func TestEventsComeInOrderWithExpiryAndEviction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, inred.Options{MaxKeys: 1})
		all := must(s.Events(inred.EventArgs{}))
		some := must(s.Events(inred.EventArgs{Match: "[ab]", Kinds: []inred.EventKind{inred.EventNew, inred.EventKeyMiss, inred.EventEvicted}}))
		must(0, s.SetEx("a", "v", time.Second))
		time.Sleep(time.Minute)
		assert.Error(t, errorOf(s.Get("a")))
		must(s.MGet("b", "c"))
		must(s.RPush("b", "v"))
		must(s.HSetEx("c", 0, inred.Expiry{TTL: time.Second}, "f", "v"))
		must(0, s.Rename("c", "d"))
		time.Sleep(time.Minute)
		require.Equal(t, "[{a set} {a expire} {a expired} {b rpush} {c hset} {c hexpire} {b evicted} "+
			"{c rename_from} {d rename_to} {d hexpired} {d del}]", fmt.Sprint(backlog(all)))
		require.Equal(t, "[{a new} {a keymiss} {b keymiss} {b new} {b evicted}]", fmt.Sprint(backlog(some)))

		some.Close()
		require.NoError(t, s.Close())
		require.NoError(t, some.Err())
		require.ErrorIs(t, all.Err(), inred.ErrClosed)
	})
}

func TestPollDrainsTheWholeBacklog(t *testing.T) {
	s := newStore(t, inred.Options{})
	sub, want := must(s.Subscribe("news")), series("m", 1000)
	for _, payload := range want {
		must(s.Publish("news", payload))
	}
	var got []string
	for m, ok := sub.Poll(); ok; m, ok = sub.Poll() {
		got = append(got, m.Payload)
		if len(got) == len(want)/2 {
			sub.Close()
		}
	}
	assert.Equal(t, want, got)
}
