package aof

import (
	"bytes"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/storetest"
)

var (
	timedKeys   = []string{"setex", "set at", "mset", "expire", "expire at", "getex", "restore", "restored hash"}
	timedFields = []string{"hsetex", "hexpire", "hexpire at", "hgetex"}
)

// writeTimes gives timedKeys and timedFields an hour to live, and delivers an entry.
func writeTimes(s *inred.Store) {
	at, hour := s.Now().Add(time.Hour), inred.Expiry{TTL: time.Hour}
	must(0, s.MSet("lasting", "v", "expire", "v", "expire at", "v", "getex", "v"))
	must(0, s.SetEx("setex", "v", time.Hour))
	must(s.SetArgs("set at", "v", inred.SetArgs{Expiry: inred.Expiry{At: at}}))
	must(s.MSetEx(0, hour, "mset", "v"))
	must(s.Expire("expire", time.Hour))
	must(s.ExpireAt("expire at", at))
	must(s.GetEx("getex", hour))
	must(0, s.Restore("restore", must(s.Dump("lasting")), inred.RestoreArgs{Expiry: hour}))

	must(s.HSet("hash", "lasting", "v", "hexpire", "1", "hexpire at", "v", "hgetex", "v", "gone", "v"))
	must(s.HSetEx("hash", 0, hour, "hsetex", "v", "persisted", "v"))
	must(s.HExpire("hash", time.Hour, 0, "hexpire"))
	must(s.HIncrByFloat("hash", "hexpire", 0.5))
	must(s.HExpireAt("hash", at, 0, "hexpire at"))
	must(s.HGetEx("hash", inred.Expiry{At: at}, "hgetex"))
	must(s.HGetEx("hash", inred.Expiry{Persist: true}, "persisted"))
	must(s.HExpire("hash", 0, 0, "gone"))
	must(0, s.Restore("restored hash", must(s.Dump("hash")), inred.RestoreArgs{Expiry: hour}))

	must(s.XAdd("stream", "f", "1"))
	must(s.XAdd("stream", "f", "2"))
	must(0, s.XGroupCreate("stream", "g", stream.Position{}))
	must(s.XReadGroup(inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: []string{"stream"}}))
}

func TestAClockMayStartAtOrBefore1970(t *testing.T) {
	epoch := time.Unix(0, 0)
	for _, start := range []time.Time{{}, epoch.AddDate(-70, 0, 0), epoch.Add(-time.Hour), epoch.Add(-time.Hour - time.Millisecond), epoch.Add(-30 * time.Minute), epoch} {
		t.Run(start.UTC().String(), func(t *testing.T) {
			var elapsed atomic.Int64
			opts := inred.Options{Now: func() time.Time { return start.Add(time.Duration(elapsed.Load())) }}
			logged := func() *Store {
				s := mustOpen(t, t.TempDir(), Options{Store: opts})
				writeTimes(s.Store)
				return s
			}
			live, replayed, rewritten, loaded := logged().Store, logged(), logged(), must(inred.New(opts))
			defer loaded.Close()
			require.NoError(t, rewritten.Rewrite(t.Context()))
			var file bytes.Buffer
			must(live.Save(&file))
			elapsed.Store(int64(time.Minute))
			must(loaded.Load(&file))
			stores := map[string]*inred.Store{"live": live, "replayed": reopen(t, replayed).Store, "rewritten": reopen(t, rewritten).Store, "loaded": loaded}

			const slack = float64(3 * time.Millisecond) // for a deadline at the very start of 1970
			for name, s := range stores {
				assert.Equal(t, storetest.Logged(live), storetest.Logged(s), name)
				for _, key := range timedKeys {
					assert.InDelta(t, 59*time.Minute, must(s.TTL(key)), slack, "%s: %s", name, key)
				}
				for i, ttl := range must(s.HTTL("hash", timedFields...)) {
					assert.InDelta(t, 59*time.Minute, ttl.Value, slack, "%s: %s", name, timedFields[i])
				}
				info := must(s.XInfoStreamFull("stream", 0))
				assert.Equal(t, stream.ID{Seq: 2}, info.LastID, name)
				assert.Equal(t, time.Minute, info.Groups[0].PendingEntries[0].Idle, name)
			}
			assert.Equal(t, storetest.Contents(live), storetest.Contents(loaded))
			elapsed.Store(int64(time.Hour + time.Millisecond))
			for name, s := range stores {
				assert.ElementsMatch(t, []string{"lasting", "hash", "stream"}, must(s.Keys("*")), name)
				assert.ElementsMatch(t, []string{"lasting", "persisted"}, must(s.HKeys("hash")), name)
			}
		})
	}
}
