package differential

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/script"
	"github.com/inred-go/inred/test/redistest"
)

const (
	patience  = time.Minute
	endOfStep = "end of step"
)

// A side is a server, seen through one connection for commands and one for events.
type side struct{ client, listener *conn }

func newSide(t testing.TB, dial func() (net.Conn, error)) side {
	connect := func() *conn {
		c, err := dial()
		return newConn(t, c, err)
	}
	s := side{connect(), connect()}
	s.allow()
	s.listener.do("PSUBSCRIBE", "__key*")
	return s
}

func (s side) allow() {
	s.client.allow(patience)
	s.listener.allow(patience)
}

// send follows some commands with a mark on each connection, since the number
// of replies and of events is not known.
func (s side) send(commands ...command) {
	s.client.send(commands...)
	s.client.send(command{"PUBLISH", "__key", endOfStep}, command{"ECHO", endOfStep})
}

func (s side) receive() (replies []reply, events string, err error) {
	if replies, err = s.client.readUntil(endOfStep); err != nil {
		return nil, "", err
	}
	messages, err := s.listener.readUntil(endOfStep)
	texts := make([]string, len(messages))
	for i, m := range messages {
		channel, payload := m.items[2].text, m.items[3].text
		texts[i] = command{strings.TrimPrefix(channel, "__keyevent@0__:"), payload}.String()
	}
	return replies[:len(replies)-1], strings.Join(texts, ", "), err
}

// redis is the side that is right.
type redis struct {
	side
	t        testing.TB
	defaults command
}

func startRedis(t testing.TB) *redis {
	server := redistest.Start(t, "--hz", "500", "--locale-collate", "C", "--client-output-buffer-limit", "pubsub 0 0 0")
	if !strings.Contains(server.Do("INFO", "server").Text, "redis_version:8.8.") {
		t.Skip("redis-server is not Redis 8.8")
	}
	r := &redis{side: newSide(t, func() (net.Conn, error) { return net.Dial("unix", server.Socket) }), t: t}
	r.client.do("DEBUG", "SET-ACTIVE-EXPIRE", "0")
	settings := r.client.do("CONFIG", "GET", "*-max-listpack-*", "set-max-intset-entries", "list-compress-depth",
		"stream-node-max-*", "hll-sparse-max-bytes", "notify-keyspace-events", "maxmemory-policy")
	r.defaults = append(command{"CONFIG", "SET"}, settings.leaves()...)
	return r
}

// transcribe plays steps from a clean start.
func (r *redis) transcribe(steps []step) []step {
	r.play([]step{newStep(command{"RESET"}, command{"FLUSHALL"}, command{"SCRIPT", "FLUSH"}, r.defaults)})
	return r.play(steps)
}

// play runs steps in one pipeline, and returns them with their outcomes.
func (r *redis) play(steps []step) []step {
	r.allow()
	steps = slices.Clone(steps)
	wrapped := func(s step) bool { return len(s.commands) == 1 && readsClock(s.commands[0]) }
	for _, s := range steps {
		if wrapped(s) {
			r.send(transaction(s.commands...)...)
		} else {
			r.send(s.commands...)
		}
	}
	r.client.flush()
	for i, s := range steps {
		replies, events, err := r.receive()
		if err != nil || len(replies) == 0 {
			r.t.Fatalf("Redis: %v, at %s", err, s.script())
		}
		var at int64
		if exec := replies[len(replies)-1]; wrapped(s) && exec.isError() {
			replies = replies[2:3] // it was refused, and not queued
		} else if wrapped(s) {
			at, replies = millis(exec.items[0]), exec.items[1:]
		}
		o := canonical(s.commands, replies)
		o.at, o.events = max(o.at, at), events
		steps[i].outcome = o
	}
	return steps
}

// transaction makes commands run at one instant, and reveals which.
func transaction(commands ...command) []command {
	return slices.Concat([]command{{"MULTI"}, {"TIME"}}, commands, []command{{"EXEC"}})
}

// millis reads a reply to TIME.
func millis(r reply) int64 {
	seconds, _ := strconv.ParseInt(r.items[0].text, 10, 64)
	micros, _ := strconv.ParseInt(r.items[1].text, 10, 64)
	return seconds*1000 + micros/1000
}

// store is the side on trial.
type store struct {
	side
	now   *atomic.Int64
	close func()
}

func openStore(t testing.TB) *store {
	now := new(atomic.Int64)
	now.Store(1)
	s, err := inred.New(inred.Options{Now: func() time.Time { return time.UnixMilli(now.Load()) }})
	require.NoError(t, err)
	engine, err := script.New(s, script.Options{})
	require.NoError(t, err)
	server, err := resp.NewServer(s, resp.Options{Debug: true, Scripts: engine})
	require.NoError(t, err)
	sd := newSide(t, func() (net.Conn, error) { return server.Dial(t.Context(), "", "") })
	sd.client.do("DEBUG", "SET-ACTIVE-EXPIRE", "0")
	return &store{sd, now, func() {
		require.NoError(t, server.Close())
		require.NoError(t, s.Close())
	}}
}

// play runs a step at the time at which Redis ran it.
func (s *store) play(st step) outcome {
	if st.at != 0 {
		s.now.Store(st.at)
	}
	if st.commands[0].name() == "debug|sleep" {
		return st.outcome // this clock needs no waiting for
	}
	s.send(st.commands...)
	s.client.flush()
	replies, events, err := s.receive()
	if err != nil {
		return outcome{answers: []string{fmt.Sprint("no reply: ", err)}}
	}
	o := canonical(st.commands, replies)
	o.events = events
	return o
}

// ask runs a command between steps, and drops its events.
func (s *store) ask(args ...string) reply {
	return s.play(newStep(args)).replies[0]
}
