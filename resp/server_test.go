package resp_test

import (
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
)

func serverWith(t testing.TB, opts resp.Options) *resptest.Server {
	return resptest.NewServerWith(t, resptest.Options{Server: opts})
}

func TestPeersFromAfarNeedAPassword(t *testing.T) {
	const afar = "192.0.2.1" // only claimed: the connection is on loopback
	p := from(t, resptest.NewServer(t), afar)
	require.Contains(t, p.read(), "-DENIED")
	require.Equal(t, "closed", p.read())

	p = from(t, serverWith(t, resp.Options{Password: "secret"}), afar)
	p.expect("GET k", "-NOAUTH Authentication required.")
	p.expect("AUTH secret", "+OK")
	p.expect("GET k", "$-1")
}

func TestDroppingThePasswordAdmitsNobodyFromAfar(t *testing.T) {
	s := serverWith(t, resp.Options{Password: "secret"})
	near, afar := inMemory(t, s), from(t, s, "192.0.2.1") // only claimed
	afar.expect("GET k", "-NOAUTH Authentication required.")
	near.expect("AUTH secret", "+OK")
	near.expect(`CONFIG SET requirepass ""`, "+OK")
	for _, attempt := range []string{"PING", "AUTH default anything", "HELLO 2 AUTH default anything", "RESET"} {
		afar.do(attempt)
		afar.expect("GET k", "-NOAUTH Authentication required.")
	}
	near.expect("RESET", "+RESET")
	near.expect("GET k", "$-1")
}

func TestAPeerThatHasNotLoggedInHoldsLittleMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := inMemory(t, serverWith(t, resp.Options{Password: "secret"}))
		var err error
		for i := 0; err == nil; i++ {
			require.Less(t, i, 200, "the server still reads")
			_, err = io.WriteString(p, strings.Repeat("PING\n", 1000))
		}
		require.ErrorIs(t, err, io.ErrClosedPipe)
	})
}

func TestTheBodyOfAnHTTPRequestDoesNotRun(t *testing.T) {
	s := resptest.NewServer(t)
	for _, method := range []string{"POST", "PUT"} {
		p := overTCP(t, s)
		p.send(method+" / HTTP/1.1", "Host: localhost", "", "SET k 1")
		require.Equal(t, "closed", p.read())
	}
	require.Zero(t, s.Store.Stats().Keys)
}

func TestDebugIsOffByDefault(t *testing.T) {
	require.Contains(t, inMemory(t, resptest.NewServer(t)).do("DEBUG SLEEP 100"), "not allowed")
}

func TestMaxClients(t *testing.T) {
	s := serverWith(t, resp.Options{MaxClients: 1})
	first := inMemory(t, s)
	require.Equal(t, "-ERR max number of clients reached", inMemory(t, s).read())
	first.expect("QUIT", "+OK")
	require.Equal(t, "closed", first.read())
	inMemory(t, s).awaitInfo("rejected_connections:1")
}

func TestMaxRequest(t *testing.T) {
	s := serverWith(t, resp.Options{MaxRequest: 1000})
	p := inMemory(t, s)
	p.expect("*2\r\n$4\r\nECHO\r\n$1000", "-ERR Protocol error: too big request")

	p = inMemory(t, s)
	p.expect("MULTI", "+OK")
	p.expect("SET a "+strings.Repeat("v", 500), "+QUEUED")
	require.Contains(t, p.do("SET b "+strings.Repeat("v", 500)), "transaction is too large")
	require.Contains(t, p.do("EXEC"), "EXECABORT")

	p.send("BLPOP list 0")
	inMemory(t, s).awaitInfo("blocked_clients:1")
	p.send(strings.Repeat("SET k 1\n", 200))
	require.Contains(t, p.read(), "too much input")
	require.Zero(t, s.Store.Stats().Keys)
}

func TestAPipelineThatIsNotReadUntilItsEnd(t *testing.T) {
	const n, limit = 20_000, 64 << 10
	value := strings.Repeat("v", 500)
	eachTransport(t, resp.Options{MaxBacklog: limit}, func(t *testing.T, s *resptest.Server, dial func() *peer) {
		require.NoError(t, s.Store.Set("k", value))
		p := dial()
		p.send(strings.Repeat("GET k\nINCR n\n", n))
		for _, field := range strings.Fields(dial().do("CLIENT LIST")) {
			if text, ok := strings.CutPrefix(field, "omem="); ok {
				backlog, _ := strconv.Atoi(text)
				require.Less(t, backlog, 2*limit)
			}
		}
		for i := range n {
			if p.read() != value || p.read() != fmt.Sprint(":", i+1) {
				require.Fail(t, "wrong reply", "to pair %d", i)
			}
		}
	})
}

func TestLargeValues(t *testing.T) {
	eachTransport(t, resp.Options{MaxBacklog: 1 << 10}, func(t *testing.T, _ *resptest.Server, dial func() *peer) {
		p := dial()
		sizes := []int{4095, 4096, 65536, 128<<10 - 12, 128 << 10, 5 << 20, 1}
		value := func(i int) string { return strings.Repeat(strconv.Itoa(i), sizes[i]) }
		for i, size := range sizes {
			p.send("MULTI", fmt.Sprintf("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$%d", size), value(i), "EXEC", "GET k")
		}
		for i := range sizes {
			require.Equal(t, "+OK+QUEUED*[+OK]", p.read()+p.read()+p.read())
			require.True(t, p.read() == value(i), sizes[i])
		}
	})
}

func TestAHalfClosedPeerIsAnsweredAndThenClosed(t *testing.T) {
	s := resptest.NewServer(t)
	for range 20 {
		p := overTCP(t, s)
		p.expect("PING", "+PONG")
		p.send("ECHO last")
		require.NoError(t, p.Conn.(*net.TCPConn).CloseWrite())
		require.Equal(t, "last", p.read())
		require.Equal(t, "closed", p.read())
	}
}

func TestBlocking(t *testing.T) {
	eachTransport(t, resp.Options{}, func(t *testing.T, s *resptest.Server, dial func() *peer) {
		gone, p, other := dial(), dial(), dial()
		gone.send("BLPOP list 0")
		other.awaitInfo("blocked_clients:1")
		require.NoError(t, gone.Close())
		other.awaitInfo("connected_clients:2")
		other.expect("RPUSH list kept", ":1")
		other.expect("LPOP list", "kept")

		p.send("CLIENT ID", "BLPOP list 0", "BLPOP list 0")
		id := p.read()[1:] // arrives though the next command waits
		p.send("BLPOP list 0", "BLPOP list 0.001", "ECHO after")
		other.awaitInfo("blocked_clients:1")
		require.Regexp(t, `flags=b .* cmd=blpop`, other.do("CLIENT LIST ID "+id))
		other.expect("CLIENT UNBLOCK "+id, ":1")
		require.Equal(t, "*-1", p.read())
		other.awaitInfo("blocked_clients:1")
		other.expect("CLIENT UNBLOCK "+id+" ERROR", ":1")
		require.Equal(t, "-UNBLOCKED client unblocked via CLIENT UNBLOCK", p.read())
		_, err := s.Store.RPush("list", "x")
		require.NoError(t, err)
		require.Equal(t, "*[list x] *-1 after", p.read()+" "+p.read()+" "+p.read())
		other.expect("CLIENT UNBLOCK "+id, ":0")
	})
}

func TestASlowSubscriberIsToldWhyItEnds(t *testing.T) {
	eachTransport(t, resp.Options{MaxBacklog: 64 << 10}, func(t *testing.T, s *resptest.Server, dial func() *peer) {
		p, padding := dial(), strings.Repeat(".", 1000)
		p.expect("SUBSCRIBE c", "*[subscribe c :1]")
		taken := 0
		for ; s.Store.PubSubNumSub("c") > 0; taken++ {
			_, err := s.Store.Publish("c", fmt.Sprint(taken, padding))
			require.NoError(t, err)
		}
		for i := range taken - 1 {
			require.Equal(t, fmt.Sprint("*[message c ", i, padding, "]"), p.read())
		}
		require.Contains(t, p.read(), "fell too far behind")
		require.Equal(t, "closed", p.read())
	})
}

func TestMessagesFallBetweenTheConfirmations(t *testing.T) {
	s := resptest.NewServer(t)
	var wg sync.WaitGroup
	t.Cleanup(wg.Wait)
	wg.Go(func() {
		for t.Context().Err() == nil {
			_, _ = s.Store.Publish("c", "m")
		}
	})
	p := inMemory(t, s)
	for range 200 {
		p.send("SUBSCRIBE c", "UNSUBSCRIBE c", "ECHO alone")
		require.Equal(t, "*[subscribe c :1]", p.read())
		for reply := p.read(); reply != "*[unsubscribe c :0]"; reply = p.read() {
			require.Equal(t, "*[message c m]", reply)
		}
		require.Equal(t, "alone", p.read())
	}
}

func TestEventsOfExpiryAndEviction(t *testing.T) {
	s := resptest.NewServerWith(t, resptest.Options{Store: inred.Options{MaxKeys: 1}})
	p := inMemory(t, s)
	require.Contains(t, p.do("CONFIG SET notify-keyspace-events KS"), "not supported")
	p.expect("CONFIG SET notify-keyspace-events Exe", "+OK")
	p.expect("PSUBSCRIBE *", "*[psubscribe * :1]")
	require.NoError(t, s.Store.Set("old", "v"))
	require.NoError(t, s.Store.SetEx("new", "v", time.Minute))
	require.Equal(t, "*[pmessage * __keyevent@0__:evicted old]", p.read())
	s.FastForward(time.Minute)
	require.Equal(t, "*[pmessage * __keyevent@0__:expired new]", p.read())
}

func TestTrackingHearsOfExpiryAndFlush(t *testing.T) {
	s := resptest.NewServer(t)
	p := inMemory(t, s)
	p.do("HELLO 3")
	p.expect("CLIENT TRACKING ON", "+OK")
	require.NoError(t, s.Store.SetEx("a", "1", time.Second))
	require.NoError(t, s.Store.Set("b", "2"))
	p.expect("MGET a b", "*[1 2]")
	s.FastForward(time.Second)
	require.Equal(t, ">[invalidate *[a]]", p.read())
	require.NoError(t, s.Store.FlushAll())
	require.Equal(t, ">[invalidate *[b]]", p.read())
}

func TestTrackingIsBounded(t *testing.T) {
	const bound = 1 << 17
	p := inMemory(t, resptest.NewServer(t))
	p.do("HELLO 3")
	p.expect("CLIENT TRACKING ON", "+OK")
	request := []string{fmt.Sprint("*", bound+2), "$6", "EXISTS"}
	for i := range bound + 1 {
		request = append(request, "$6", strconv.Itoa(100_000+i))
	}
	p.send(request...)
	require.Equal(t, ":0", p.read())
	require.Contains(t, p.read(), ">[invalidate")
	p.expect("PING", "+PONG")
}

func TestDebug(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := inMemory(t, resptest.NewServerWith(t, resptest.Options{
			Store: inred.Options{Now: time.Now, Pinned: []string{"pinned"}}, Server: resp.Options{Debug: true},
		}))
		p.expect("DEBUG SET-ACTIVE-EXPIRE 0", "+OK")
		p.expect("MSET k hello pinned:1 v", "+OK")
		p.expect("SET pinned:2 v PX 10", "+OK")
		require.Contains(t, p.do("DEBUG OBJECT k"), "encoding:embstr serializedlength:6")
		p.expect("DEBUG OBJECT missing", "-ERR no such key")
		p.expect("DEBUG PROTOCOL map", "*[:0 :0 :1 :1 :2 :0]")
		time.Sleep(time.Second)
		require.Contains(t, p.do("INFO keyspace"), "keys=3,expires=1")
		p.expect("DEBUG SET-ACTIVE-EXPIRE 1", "+OK")
		time.Sleep(time.Second)
		require.Contains(t, p.do("INFO keyspace"), "keys=2,expires=0")
		start := time.Now()
		p.expect("DEBUG SLEEP 1.5", "+OK")
		require.Equal(t, 1500*time.Millisecond, time.Since(start))
	})
}

func TestTransactionsAreAtomic(t *testing.T) {
	const workers, rounds = 4, 300
	s := resptest.NewServer(t)
	var wg sync.WaitGroup
	for range workers {
		p := inMemory(t, s)
		wg.Go(func() {
			for done := 0; done < rounds; {
				p.send("WATCH n", "INCRBY steps 0", "GET n")
				_, _ = p.read(), p.read()
				n, _ := strconv.Atoi(p.read())
				p.send("MULTI", fmt.Sprint("SET n ", n+1), "INCR steps", "EXEC")
				_, _, _ = p.read(), p.read(), p.read()
				if reply := p.read(); reply != "*-1" {
					assert.Equal(t, fmt.Sprintf("*[+OK :%d]", n+1), reply)
					done++
				}
			}
		})
	}
	wg.Wait()
	inMemory(t, s).expect("GET n", strconv.Itoa(workers*rounds))
}

func TestCloseLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := resptest.NewServer(t)
		require.NoError(t, s.Store.Set("big", strings.Repeat("v", 1<<20)))
		for _, state := range []string{"BLPOP list 0", "SUBSCRIBE c", "WATCH k\nMULTI", "GET big", "GET big\nQUIT", "*2\r\n$3"} {
			inMemory(t, s).send(state)
		}
		synctest.Wait()
		require.NoError(t, s.Close())
		require.Zero(t, s.Store.PubSubNumSub("c"))
		_, err := s.Store.RPush("list", "x")
		require.NoError(t, err)
		require.EqualValues(t, 2, s.Store.Stats().Keys)
		_, err = s.Dial(t.Context(), "", "")
		require.ErrorIs(t, err, resp.ErrServerClosed)
	})
}

func TestServeEndsWithTheServer(t *testing.T) {
	s := resptest.NewServer(t)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	served := make(chan error)
	go func() { served <- s.Serve(l) }()
	conn, err := net.Dial("tcp", l.Addr().String())
	p := newPeer(t, conn, err)
	p.expect("PING", "+PONG")
	require.NoError(t, s.Close())
	require.ErrorIs(t, <-served, resp.ErrServerClosed)
	require.Equal(t, "closed", p.read())
	require.ErrorIs(t, s.Serve(l), resp.ErrServerClosed)
}

func TestAClosedStoreEndsWaits(t *testing.T) {
	s := resptest.NewServer(t)
	waiter, subscriber, p := inMemory(t, s), inMemory(t, s), inMemory(t, s)
	waiter.send("BLPOP list 0")
	subscriber.do("SUBSCRIBE c")
	p.awaitInfo("blocked_clients:1")
	require.NoError(t, s.Store.Close())
	for _, reply := range []string{waiter.read(), subscriber.read(), p.do("GET k"), p.do("INFO")} {
		require.Regexp(t, "^-ERR .*closed", reply)
	}
}

func FuzzConnection(f *testing.F) {
	f.Add("HELLO 3\nSUBSCRIBE a\nMULTI\nUNSUBSCRIBE\nCLIENT REPLY SKIP\nINFO\nEXEC\nRESET\n")
	f.Add("WATCH a\nCLIENT TRACKING ON\nMULTI\nCLIENT TRACKING OFF\nCOMMAND GETKEYS GET a\nEXEC\nBLPOP a 0\n*1\r\n$x")
	f.Fuzz(func(t *testing.T, input string) {
		synctest.Test(t, func(t *testing.T) {
			s := resptest.NewServer(t)
			p := inMemory(t, s)
			go io.Copy(io.Discard, p) //nolint:errcheck // ends with the peer
			_, _ = io.WriteString(p, input)
			synctest.Wait()
			require.NoError(t, p.Close())
			synctest.Wait()
			require.Empty(t, s.Store.PubSubChannels("*"))
			require.NoError(t, s.Store.FlushAll(), "takes every lock")
		})
	})
}
