package store_test

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

func TestRestoreOptions(t *testing.T) {
	clock := new(manualClock)
	s := newStore(t, inred.Options{Now: clock.now, MaxMemory: 64 << 10, Policy: inred.AllKeysLRU})
	_, err := s.Dump("k")
	require.ErrorIs(t, err, inred.ErrNotFound)
	must(0, s.SetEx("k", "value", time.Hour))
	payload := must(s.Dump("k"))
	require.ErrorIs(t, s.Restore("k", payload, inred.RestoreArgs{}), inred.ErrExists)
	require.ErrorIs(t, s.Restore("k", payload, inred.RestoreArgs{Expiry: inred.Expiry{TTL: -1}}), inred.ErrInvalidTTL)

	for _, c := range []struct {
		expiry inred.Expiry
		want   time.Duration
	}{
		{inred.Expiry{Keep: true}, time.Hour},
		{inred.Expiry{}, inred.NoTTL},
		{inred.Expiry{TTL: time.Minute}, time.Minute},
		{inred.Expiry{At: clock.now().Add(time.Second)}, time.Second},
	} {
		require.NoError(t, s.Restore("k", payload, inred.RestoreArgs{Expiry: c.expiry, Replace: true}))
		assert.Equal(t, c.want, must(s.TTL("k")))
	}
	require.NoError(t, s.Restore("k", payload, inred.RestoreArgs{Expiry: inred.Expiry{At: clock.now()}, Replace: true}))
	assert.Zero(t, must(s.Exists("k")))

	require.NoError(t, s.Restore("k", payload, inred.RestoreArgs{Idle: inred.Maybe[time.Duration]{Value: time.Hour, Found: true}}))
	assert.Equal(t, time.Hour, must(s.ObjectIdleTime("k")))
	must(0, s.SetPolicy(inred.AllKeysLFU))
	require.NoError(t, s.Restore("f", payload, inred.RestoreArgs{Freq: inred.Maybe[uint8]{Value: 99, Found: true}}))
	assert.Equal(t, 99, must(s.ObjectFreq("f")))
	clear(payload)
	assert.Equal(t, "value", must(s.Get("k")), "the payload is not kept")
}

func TestRefusedRestoreChangesNothing(t *testing.T) {
	s, source := newStore(t, inred.Options{MaxMemory: 8 << 10}), newStore(t, inred.Options{})
	must(0, s.Set("k", "old"))
	must(source.SetBit("large", 1<<17, true))
	payload, replace := must(source.Dump("large")), inred.RestoreArgs{Replace: true}
	require.ErrorIs(t, s.Restore("k", payload, replace), inred.ErrOutOfMemory)
	damaged := bytes.Clone(payload)
	damaged[5]++
	for _, bad := range [][]byte{nil, payload[:len(payload)-1], damaged} {
		require.ErrorIs(t, s.Restore("k", bad, replace), inred.ErrChecksum)
	}
	assert.Equal(t, "old", must(s.Get("k")))
}

func TestEveryTypeSurvivesDumpAndRestore(t *testing.T) {
	opts := inred.Options{Now: new(manualClock).now}
	s, c := newStore(t, opts), newStore(t, opts)
	addFixture(s, true)
	for _, key := range must(s.Keys("*")) {
		require.NoError(t, c.Restore(key, must(s.Dump(key)), inred.RestoreArgs{Expiry: inred.Expiry{At: must(s.ExpireTime(key))}}))
	}
	assert.Equal(t, contents(s), contents(c))
	assert.True(t, must(c.BFExists("bloom", "b299")))
}

// Redis wrote this after its count of added entries had passed 2^63-1.
func TestRestoreCapsTheCountOfAddedEntries(t *testing.T) {
	const dump = "\x1b\x01\x10\x00\x00\x00\x00\x00\x00\x00\b\x00\x00\x00\x00\x00\x00\x00\x01\x1c\x1c\x00\x00\x00\n\x00\x01\x01\x00\x01\x01\x01\x81a\x02\x00\x01\x02\x01\x00\x01\x00\x01\t\x01\x04\x01\xff\x01\b\x01\b\x01\x00\x00\x81\x80\x00\x00\x00\x00\x00\x00\x00\x01\x01g\x00\x00\x81\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00\x00@d@d\x00\x00\x00\x0e\x00\xb7\xaf\xedy\nh\xed\xe8"
	s := newStore(t, inred.Options{})
	require.NoError(t, s.Restore("x", []byte(dump), inred.RestoreArgs{}))
	assert.EqualValues(t, int64(math.MaxInt64), must(s.XInfoStream("x")).EntriesAdded)
}
