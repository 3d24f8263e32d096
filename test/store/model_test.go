package store_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

type modelValue struct {
	text     string
	deadline time.Time
}

// A stringModel makes each call on a store and on a map, and compares.
type stringModel struct {
	*require.Assertions
	s     *inred.Store
	r     *rand.Rand
	clock *manualClock
	data  map[string]modelValue
}

// The lengths lie on both sides of each change of layout.
var (
	modelKeys = func() (keys []string) {
		for _, n := range []int{0, 1, 16, 17, 32, 33, 48, 49, 96, 97, 2047, 2048} {
			keys = append(keys, strings.Repeat("k", n))
		}
		return append(keys, "pin:a", "pin:b", "a\x00b")
	}()
	modelValues = []string{
		"", "0", "7", "-1", "007", "9223372036854775807", "-9223372036854775808", "text",
		strings.Repeat("v", 1024), strings.Repeat("w", 1025),
	}
)

func (m *stringModel) key() string   { return pick(m.r, modelKeys...) }
func (m *stringModel) value() string { return pick(m.r, modelValues...) }

func (m *stringModel) ttl() time.Duration {
	return pick[time.Duration](m.r, 1, 2, 5, 1000) * time.Millisecond
}

func (m *stringModel) has(key string) bool {
	_, ok := m.data[key]
	return ok
}

func (m *stringModel) read(key, got string, err error) {
	m.Equal(m.data[key].text, got)
	m.missingIff(key, err)
}

func (m *stringModel) missingIff(key string, err error) {
	if m.has(key) {
		m.NoError(err)
	} else {
		m.ErrorIs(err, inred.ErrNotFound)
	}
}

func (m *stringModel) update(key, text string) { m.data[key] = modelValue{text, m.data[key].deadline} }

// expiry returns a random expiry, and the deadline that it leaves in place of old.
func (m *stringModel) expiry(old time.Time) (inred.Expiry, time.Time) {
	ttl := m.ttl()
	deadline := m.clock.now().Add(ttl)
	switch m.r.IntN(4) {
	case 0:
		return inred.Expiry{TTL: ttl}, deadline
	case 1:
		return inred.Expiry{At: deadline}, deadline
	case 2:
		return inred.Expiry{Keep: true}, old
	}
	return inred.Expiry{Persist: true}, time.Time{}
}

func (m *stringModel) tick(string) {
	m.clock.advance(time.Millisecond)
	maps.DeleteFunc(m.data, func(_ string, v modelValue) bool { return !v.deadline.IsZero() && m.clock.now().After(v.deadline) })
}

func (m *stringModel) get(key string) {
	got, err := m.s.Get(key)
	m.read(key, got, err)
	buf, err := m.s.AppendGet([]byte(">"), key)
	m.read(key, string(buf[1:]), err)
	m.Equal(len(got), must(m.s.StrLen(key)))
	m.Equal(got[min(1, len(got)):min(4, len(got))], must(m.s.GetRange(key, 1, 3)))
	m.Equal(m.has(key), must(m.s.Exists(key)) == 1)
}

func (m *stringModel) mget(key string) {
	keys := []string{key, m.key(), m.key()}
	for i, got := range must(m.s.MGet(keys...)) {
		m.Equal(inred.Maybe[string]{Value: m.data[keys[i]].text, Found: m.has(keys[i])}, got)
	}
}

func (m *stringModel) set(key string) {
	v := modelValue{text: m.value()}
	if ttl := m.ttl(); m.r.IntN(2) == 0 {
		v.deadline = m.clock.now().Add(ttl)
		m.NoError(m.s.SetEx(key, v.text, ttl))
	} else {
		m.NoError(m.s.Set(key, v.text))
	}
	m.data[key] = v
}

func (m *stringModel) setArgs(key string) {
	old, had := m.data[key]
	value, match := m.value(), pick(m.r, old.text, "other")
	expiry, deadline := m.expiry(old.deadline)
	condition := pick(m.r, 0, inred.NX, inred.XX, inred.IfEq, inred.IfNe)
	if condition < inred.IfEq {
		match = ""
	}
	equal := had && match == old.text
	stores := map[inred.Condition]bool{0: true, inred.NX: !had, inred.XX: had, inred.IfEq: equal, inred.IfNe: !equal}[condition]
	got := must(m.s.SetArgs(key, value, inred.SetArgs{If: condition, Match: match, Expiry: expiry, Get: true}))
	m.Equal(inred.SetResult{Stored: stores, Old: inred.Maybe[string]{Value: old.text, Found: had}}, got)
	if stores {
		m.data[key] = modelValue{value, deadline}
	}
}

func (m *stringModel) mset(key string) {
	other, a, b := m.key(), m.value(), m.value()
	if m.r.IntN(2) == 0 {
		m.NoError(m.s.MSet(key, a, other, b))
	} else if free := !m.has(key) && !m.has(other); !free {
		m.False(must(m.s.MSetNX(key, a, other, b)))
		return
	} else {
		m.True(must(m.s.MSetNX(key, a, other, b)))
	}
	m.data[key] = modelValue{text: a}
	m.data[other] = modelValue{text: b}
}

func (m *stringModel) getEx(key string) {
	expiry, deadline := m.expiry(m.data[key].deadline)
	got, err := m.s.GetEx(key, expiry)
	if m.read(key, got, err); err == nil {
		m.data[key] = modelValue{got, deadline}
	}
}

func (m *stringModel) del(key string) {
	switch m.r.IntN(3) {
	case 0:
		m.Equal(m.has(key), must(m.s.Del(key, key)) == 1)
	case 1:
		got, err := m.s.GetDel(key)
		m.read(key, got, err)
	default:
		m.False(must(m.s.DelEx(key, inred.IfEq, "other")))
		m.Equal(m.has(key), must(m.s.DelEx(key, inred.IfEq, m.data[key].text)))
	}
	delete(m.data, key)
}

func (m *stringModel) incr(key string) {
	text, delta := "0", pick[int64](m.r, 1, -1, math.MaxInt64, math.MinInt64)
	if m.has(key) {
		text = m.data[key].text
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	switch got, err := m.s.IncrBy(key, delta); {
	case strconv.FormatInt(n, 10) != text:
		m.ErrorIs(err, inred.ErrNotInteger)
	case (n+delta > n) != (delta > 0):
		m.ErrorIs(err, inred.ErrOverflow)
	default:
		m.Equal(n+delta, must(got, err))
		m.update(key, strconv.FormatInt(got, 10))
	}
}

func (m *stringModel) edit(key string) {
	text, offset := m.data[key].text, m.r.IntN(6)
	if value := m.value(); m.r.IntN(2) == 0 {
		text += value
		m.Equal(len(text), must(m.s.Append(key, value)))
	} else {
		text += strings.Repeat("\x00", max(offset+2-len(text), 0))
		text = text[:offset] + "12" + text[offset+2:]
		m.Equal(len(text), must(m.s.SetRange(key, int64(offset), "12")))
	}
	m.update(key, text)
}

func (m *stringModel) expire(key string) {
	v, ttl := m.data[key], pick(m.r, m.ttl(), m.ttl(), 0)
	deadline, timed := m.clock.now().Add(ttl), !v.deadline.IsZero()
	condition := pick(m.r, 0, inred.NX, inred.XX, inred.GT, inred.LT)
	applies := m.has(key) && map[inred.Condition]bool{
		0: true, inred.NX: !timed, inred.XX: timed,
		inred.GT: timed && deadline.After(v.deadline), inred.LT: !timed || deadline.Before(v.deadline),
	}[condition]
	m.Equal(applies, must(m.s.Expire(key, ttl, condition)))
	if applies && ttl == 0 {
		delete(m.data, key)
	} else if applies {
		m.data[key] = modelValue{v.text, deadline}
	}
}

func (m *stringModel) persist(key string) {
	v := m.data[key]
	if m.Equal(!v.deadline.IsZero(), must(m.s.Persist(key))); m.has(key) {
		m.data[key] = modelValue{text: v.text}
	}
}

func (m *stringModel) deadline(key string) {
	want, wantTTL := m.data[key].deadline, inred.NoTTL
	ttl, err := m.s.TTL(key)
	if m.missingIff(key, err); err != nil {
		return
	}
	if !want.IsZero() {
		wantTTL = want.Sub(m.clock.now())
	}
	m.Equal(wantTTL, ttl)
	m.True(want.Equal(must(m.s.ExpireTime(key))))
}

func (m *stringModel) rename(key string) {
	to, v := m.key(), m.data[key]
	if m.missingIff(key, m.s.Rename(key, to)); m.has(key) {
		delete(m.data, key)
		m.data[to] = v
	}
}

func (m *stringModel) copy(key string) {
	if to, replace := m.key(), m.r.IntN(2) == 0; to != key {
		copies := m.has(key) && (replace || !m.has(to))
		if m.Equal(copies, must(m.s.Copy(key, to, replace))); copies {
			m.data[to] = m.data[key]
		}
	}
}

func (m *stringModel) survey(string) {
	want := slices.Sorted(maps.Keys(m.data))
	var scanned []string
	for key, err := range m.s.ScanAll(inred.ScanArgs{Count: 3}) {
		scanned = append(scanned, must(key, err))
	}
	m.Equal(want, sorted(scanned))
	m.Equal(want, sorted(must(m.s.Keys("*"))))
	m.Equal(len(want), must(m.s.DBSize()))
	if len(want) > 0 {
		m.True(m.has(must(m.s.RandomKey())))
	}
	m.NoError(invariantsOf(m.s))
}

func (m *stringModel) purge(key string) {
	before := len(m.data)
	if m.r.IntN(20) == 0 {
		clear(m.data)
		m.NoError(m.s.FlushAll())
	} else if len(key) > 48 {
		maps.DeleteFunc(m.data, func(name string, _ modelValue) bool { return strings.HasPrefix(name, key) })
		m.Equal(before-len(m.data), must(m.s.DelPrefix(key)))
	}
}

func TestStringsKeysAndTTLsMatchAModel(t *testing.T) {
	for seed, opts := range []inred.Options{
		{},
		{MaxKeys: len(modelKeys) + 1, Pinned: []string{"pin:"}, CountHits: true},
		{MaxMemory: 1 << 30, Policy: inred.VolatileLRU, OnRemove: func(inred.Removal) {}},
		{MaxKeys: len(modelKeys) + 1, Policy: inred.NoEviction},
	} {
		t.Run(numbered("seed=", seed), func(t *testing.T) {
			m := &stringModel{Assertions: require.New(t), r: seeded(seed), clock: new(manualClock), data: map[string]modelValue{}}
			opts.Now = m.clock.now
			m.s = newStore(t, opts)
			for range work(12_000) {
				pick(m.r, m.tick, m.get, m.get, m.mget, m.set, m.set, m.setArgs, m.mset, m.getEx, m.del, m.incr,
					m.edit, m.expire, m.persist, m.deadline, m.rename, m.copy, m.survey, m.purge)(m.key())
			}
			require.NoError(t, m.s.FlushAll())
			require.Zero(t, m.s.Stats().Bytes)
		})
	}
}
