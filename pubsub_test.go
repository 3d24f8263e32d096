package inred_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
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
	for range byName.All() {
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
