package cache_test

import (
	"context"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/test/heaptest"
)

type tenant struct{ settings map[string]string }

func newTenant(settings int) *tenant {
	t := &tenant{map[string]string{}}
	for i := range settings {
		t.settings["setting "+strconv.Itoa(i)] = text(64)
	}
	return t
}

type member struct {
	name   string
	tenant *tenant
}

// nearHeap compares the store's count with the runtime's, after fill.
func nearHeap[V any](t *testing.T, name string, opts cache.Options[V], fill func(c *cache.Cache[V], set func(int, V))) {
	t.Run(name, func(t *testing.T) {
		store := newStore(t, inred.Options{MaxMemory: 1 << 30})
		opts.TTL = time.Hour
		c := newCache(t, store, opts)
		before := heaptest.Live()
		fill(c, func(key int, v V) { require.NoError(t, c.Set(strconv.Itoa(key), v)) })
		ratio := float64(store.Stats().Bytes) / float64(heaptest.Live()-before)
		runtime.KeepAlive(c)
		t.Logf("%.2f of the heap", ratio)
		assert.True(t, ratio > 0.8 && ratio < 2, "%.2f of the heap", ratio)
	})
}

func TestSharedMemoryCountsAboutOnce(t *testing.T) {
	type members = cache.Cache[*member]
	for name, shape := range map[string]struct{ tenants, settings, name int }{
		"one tenant": {1, 200, 8}, "a huge tenant": {1, 50_000, 8}, "many tenants": {100, 200, 8}, "among large names": {10, 2000, 300},
	} {
		nearHeap(t, name, cache.Options[*member]{}, func(_ *members, set func(int, *member)) {
			tenants := make([]*tenant, shape.tenants)
			for i := range tenants {
				tenants[i] = newTenant(shape.settings)
			}
			for i := range 10_000 {
				set(i, &member{text(shape.name), tenants[i%len(tenants)]})
			}
		})
	}
	nearHeap(t, "one batch", cache.Options[*member]{LoadMany: func(_ context.Context, keys []string) (map[string]cache.Loaded[*member], error) {
		shared, found := newTenant(200), map[string]cache.Loaded[*member]{}
		for _, key := range keys {
			found[key] = cache.Loaded[*member]{Value: &member{key, shared}}
		}
		return found, nil
	}}, func(c *members, _ func(int, *member)) {
		keys := make([]string, 10_000)
		for i := range keys {
			keys[i] = strconv.Itoa(i)
		}
		_, err := c.GetMany(context.Background(), keys)
		require.NoError(t, err)
	})
	nearHeap(t, "the first is rewritten", cache.Options[*member]{}, func(_ *members, set func(int, *member)) {
		shared := newTenant(50)
		for i := range 3000 {
			set(0, &member{"hot", shared})
			set(i, &member{"new", shared})
		}
	})
	nearHeap(t, "stored again and moved", cache.Options[*tenant]{}, func(c *cache.Cache[*tenant], set func(int, *tenant)) {
		for i := range 100 {
			own := newTenant(200)
			set(-1, own)
			require.NoError(t, c.Delete("-1"))
			set(i, own)
			set(i, own)
		}
	})
	for name, order := range map[string]func(int) int{"pages": func(i int) int { return i }, "pages backwards": func(i int) int { return 999 - i }} {
		nearHeap(t, name, cache.Options[[]User]{}, func(_ *cache.Cache[[]User], set func(int, []User)) {
			all := make([]User, 20_000)
			for i := range all {
				all[i].Name = text(16)
			}
			for i := range 1000 {
				set(i, all[order(i)*20:][:20])
			}
		})
	}
}

func TestARefusedValuePaysForNothing(t *testing.T) {
	c, large := newCache(t, newStore(t, inred.Options{MaxMemory: 1 << 20}), cache.Options[string]{}), text(1500<<10)
	for i := range 5 {
		require.ErrorIs(t, c.Set(strconv.Itoa(i), large), inred.ErrOutOfMemory)
	}
}

func matrix[T any](n int, element func() T) [][]T {
	all, rows := make([]T, n*n), make([][]T, n)
	for i := range all {
		all[i] = element()
	}
	for i := range rows {
		rows[i] = all[i*n : (i+1)*n]
	}
	return rows
}

func TestSlicesOfOneArrayCountOnce(t *testing.T) {
	matchesHeap(t, "numbers", func() [][]float64 { return matrix(300, func() float64 { return 1 }) })
	matchesHeap(t, "strings", func() [][]string { return matrix(300, func() string { return text(16) }) })
	matchesHeap(t, "overlapping", func() [][]string {
		all, windows := matrix(100, func() string { return text(16) })[0][:10_000], make([][]string, 0, 10_000)
		for i := range 5000 {
			windows = append(windows, all[5000-i:5000], all[5000:5000+i])
		}
		return windows
	})
	matchesHeap(t, "itself", func() []any { s := make([]any, 50); s[0], s[49] = s[40:], s[:2]; return s })
	matchesHeap(t, "one string in many rows", func() []User {
		rows, name := make([]User, 1000), text(100)
		for i := range rows {
			rows[i].Name = name
		}
		return rows
	})
	matchesHeap(t, "pointers in interfaces", func() []any {
		return []any{struct{ p *User }{&User{Name: text(900)}}, [1]*User{{Name: text(900)}}, time.Now(), nil}
	})
}
