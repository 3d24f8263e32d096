package resp

import (
	"errors"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
)

// settings are the server's additions to CONFIG.
func (c *client) settings() []command.Setting {
	s := c.server
	return []command.Setting{
		{
			Name: "notify-keyspace-events",
			Get:  func() string { return classes(s.notifier.classes.Load()).String() },
			Parse: func(value string) (func(), error) {
				set, err := parseClasses(value)
				return func() { s.notify(&c.session, set) }, err
			},
		},
		{
			Name: "requirepass",
			Get:  func() string { return *s.users.password.Load() },
			Parse: func(value string) (func(), error) {
				return func() { s.setPassword(value) }, nil
			},
		},
		bound("maxclients", &s.maxClients, command.Between(1, math.MaxUint32)),
		bound("client-query-buffer-limit", &s.maxRequest, megabyteOrMore),
		bound("proto-max-bulk-len", &s.maxBulk, megabyteOrMore),
		s.slow.setting("slowlog-log-slower-than", &s.slow.slowerThan, -1),
		s.slow.setting("slowlog-max-len", &s.slow.maxLen, 0),
		s.slow.setting("latency-monitor-threshold", &s.slow.spikeFrom, 0),
		// Tools ask for these two, which belong to whoever opened the store.
		fixed("save", ""),
		fixed("appendonly", []string{"no", "yes"}[oneIf(bridge.Scope(s.store).Keyspace().Logged())]),
	}
}

func bound(name string, value *atomic.Int64, parse func(string) (int64, error)) command.Setting {
	return command.Setting{
		Name: name,
		Get:  func() string { return strconv.FormatInt(value.Load(), 10) },
		Parse: func(text string) (func(), error) {
			n, err := parse(text)
			return func() { value.Store(min(n, math.MaxInt)) }, err
		},
	}
}

func megabyteOrMore(text string) (int64, error) {
	n, err := command.ByteSize(text)
	if err == nil {
		return command.Between(1<<20, math.MaxInt64)(strconv.FormatInt(n, 10))
	}
	return 0, err
}

// fixed returns a setting that can be set only to what it is.
func fixed(name, value string) command.Setting {
	return command.Setting{
		Name: name,
		Get:  func() string { return value },
		Parse: func(text string) (func(), error) {
			if !command.Is(text, value) {
				return nil, errors.New("can't set immutable config")
			}
			return func() {}, nil
		},
	}
}
