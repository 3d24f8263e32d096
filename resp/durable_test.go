package resp_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
)

// A slowLog syncs only when a test tells it how.
type slowLog struct {
	mu      sync.Mutex
	text    []byte
	synced  uint64
	failure error

	waiting chan struct{}
	sync    chan string // the disk fails at this text, unless it is empty
}

func logged(t *testing.T, opts resp.Options) (*resptest.Server, *slowLog) {
	s, log := serverWith(t, opts), &slowLog{waiting: make(chan struct{}, 8), sync: make(chan string)}
	require.NoError(t, bridge.Scope(s.Store).Keyspace().Replay(func() (keyspace.Journal, error) { return log, nil }))
	t.Cleanup(func() { close(log.sync) })
	return s, log
}

func (l *slowLog) Append(commands []byte) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, commands...)
	return uint64(len(l.text))
}

func (l *slowLog) Await(ticket uint64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ticket > l.synced && l.failure == nil {
		l.mu.Unlock()
		l.waiting <- struct{}{}
		bad := <-l.sync
		l.mu.Lock()
		if l.synced = uint64(len(l.text)); bad != "" {
			l.synced, l.failure = uint64(bytes.Index(l.text, []byte(bad))), errors.New("disk full")
		}
	}
	if ticket > l.synced {
		return l.failure
	}
	return nil
}

func (l *slowLog) Err() error   { return nil }
func (l *slowLog) Close() error { return nil }

// hold waits for a write to await the log, and checks that the peers have heard nothing.
func (l *slowLog) hold(t *testing.T, peers ...*peer) {
	t.Helper()
	select {
	case <-l.waiting:
	case <-time.After(patience):
		t.Fatal("nothing awaits the log")
	}
	for _, p := range peers {
		require.NoError(t, p.SetReadDeadline(time.Now().Add(5*time.Millisecond)))
		_, err := p.in.Peek(1)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		require.NoError(t, p.SetReadDeadline(time.Now().Add(patience)))
	}
}

func (p *peer) replies(n int) string {
	all := make([]string, n)
	for i := range all {
		all[i] = p.read()
	}
	return strings.Join(all, " ")
}

func TestAPipelineSharesOneSync(t *testing.T) {
	s, log := logged(t, resp.Options{})
	p := overTCP(t, s)
	p.send("SET a 1", "INCR a", "GET a", "MSET b 1 c 2", "MULTI", "DEL b", "EXEC", "QUIT")
	log.hold(t, p)
	log.sync <- ""
	assert.Equal(t, "+OK :2 2 +OK +OK +QUEUED *[:1] +OK closed", p.replies(9))
}

func TestOnlyTheWritesThatTheLogLostGetErrors(t *testing.T) {
	s, log := logged(t, resp.Options{})
	p := inMemory(t, s)
	p.send("SET a 1", "SET lost 2", "GET a", "CLIENT REPLY SKIP", "SET unheard 3", "INCR a", "PING")
	log.hold(t, p)
	log.sync <- "lost"
	assert.Equal(t, "+OK", p.read())
	for _, next := range []string{"1", "+PONG"} {
		assert.Regexp(t, "^-MISCONF .*disk full", p.read())
		assert.Equal(t, next, p.read())
	}
}

func TestNobodyHearsOfAWriteBeforeItsSync(t *testing.T) {
	for _, c := range []struct{ listen, write, replies, heard string }{
		{"BLPOP l 0", "RPUSH l x", "+OK :1", "*[l x]"},
		{"BLPOP l 0", "BRPOP other 0.01", "+OK *-1", ""},
		{"SUBSCRIBE c", "PUBLISH c x", "+OK :1", "*[message c x]"},
	} {
		s, log := logged(t, resp.Options{})
		writer, listener := inMemory(t, s), inMemory(t, s)
		if listener.send(c.listen); c.listen == "SUBSCRIBE c" {
			listener.read()
		} else {
			writer.awaitInfo("blocked_clients:1")
		}
		writer.send("SET a 1", c.write)
		log.hold(t, writer, listener)
		log.sync <- ""
		assert.Equal(t, c.replies, writer.replies(2))
		if c.heard != "" {
			assert.Equal(t, c.heard, listener.read())
		}
	}
}

func TestAStoreMayCloseBeforeAPipelineEnds(t *testing.T) {
	var s *resptest.Server
	s, log := logged(t, resp.Options{Intercept: func(name string) error {
		if name == "ping" {
			return s.Store.Close()
		}
		return nil
	}})
	p := inMemory(t, s)
	p.send("SET a 1", "PING")
	log.hold(t, p)
	log.sync <- ""
	assert.Equal(t, "+OK +PONG", p.replies(2))
}

func TestAPipelineCannotRunFarAheadOfTheLog(t *testing.T) {
	s, log := logged(t, resp.Options{})
	p := inMemory(t, s)
	p.send("SETRANGE big 2000000 x", "BITOP NOT other big", "SET last 1")
	log.hold(t, p)
	_, err := s.Store.Get("last")
	require.ErrorIs(t, err, inred.ErrNotFound)
	log.sync <- ""
	log.hold(t, p)
	log.sync <- ""
	assert.Equal(t, ":2000001 :2000001 +OK", p.replies(3))
}
