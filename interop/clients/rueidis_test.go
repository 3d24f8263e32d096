package clients_test

import (
	"context"
	"crypto/tls"
	"net"
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

func eachRueidis(t *testing.T, test func(*testing.T, *resptest.Server, rueidis.Client)) {
	for _, transport := range []string{"memory", "tcp"} {
		t.Run(transport, func(t *testing.T) {
			s := newServer(t)
			opts := rueidis.ClientOption{InitAddress: []string{"memory:0"}, Password: password}
			if transport == "tcp" {
				opts.InitAddress[0] = s.Addr()
			} else {
				opts.DialCtxFn = func(ctx context.Context, addr string, _ *net.Dialer, _ *tls.Config) (net.Conn, error) {
					return s.Dial(ctx, "", addr)
				}
			}
			c, err := rueidis.NewClient(opts)
			require.NoError(t, err)
			defer c.Close()
			test(t, s, c)
		})
	}
}

func TestRueidisCache(t *testing.T) {
	eachRueidis(t, func(t *testing.T, s *resptest.Server, c rueidis.Client) {
		get := func() (value string, cached bool) {
			reply := c.DoCache(t.Context(), c.B().Get().Key("k").Cache(), time.Hour)
			value, _ = reply.ToString()
			return value, reply.IsCacheHit()
		}
		for _, want := range []string{"old", "new"} {
			require.NoError(t, s.Store.Set("k", want))
			require.NoError(t, c.Do(t.Context(), c.B().Ping().Build()).Error())
			require.Eventually(t, func() bool {
				value, cached := get()
				return value == want && cached
			}, 10*time.Second, time.Millisecond)
		}
	})
}

func TestRueidisWaits(t *testing.T) {
	eachRueidis(t, func(t *testing.T, s *resptest.Server, c rueidis.Client) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go c.Receive(ctx, c.B().Subscribe().Channel("news").Build(), func(m rueidis.PubSubMessage) { //nolint:errcheck // ends with ctx
			_, _ = s.Store.RPush("heard", m.Message)
		})
		require.Eventually(t, func() bool { return s.Store.PubSubNumSub("news") == 1 }, 10*time.Second, time.Millisecond)
		require.NoError(t, c.Do(ctx, c.B().Publish().Channel("news").Message("hello").Build()).Error())
		popped, err := c.Do(ctx, c.B().Blpop().Key("heard").Timeout(10).Build()).AsStrSlice()
		require.NoError(t, err)
		require.Equal(t, []string{"heard", "hello"}, popped)
	})
}

func TestRueidisLongPipeline(t *testing.T) {
	eachRueidis(t, func(t *testing.T, _ *resptest.Server, c rueidis.Client) {
		cmds := make(rueidis.Commands, longPipeline)
		for i := range cmds {
			cmds[i] = c.B().Incr().Key("n").Build()
		}
		for i, reply := range c.DoMulti(t.Context(), cmds...) {
			n, err := reply.AsInt64()
			require.True(t, err == nil && n == int64(i+1), "reply %d is %d, %v", i, n, err)
		}
	})
}
