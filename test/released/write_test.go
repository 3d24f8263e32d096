package released

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/recipes"
	"github.com/inred-go/inred/stream"
)

var writeTo = flag.String("write", "", "write a set of files like testdata's to this directory")

// start is the time at which the files were written.
var start = time.UnixMilli(1_800_000_000_000)

// halves are the prefixes of the keys in the log's snapshot, and in its commands.
var halves = []string{"base.", "incr."}

func optionsAt(now time.Time) inred.Options {
	return inred.Options{Now: func() time.Time { return now }, Pinned: []string{"base.r:", "incr.r:"}}
}

func TestWrite(t *testing.T) {
	if *writeTo == "" {
		t.Skip("needs -write")
	}
	s := must(aof.Open(filepath.Join(*writeTo, "log"), aof.Options{Store: optionsAt(start)}))
	for i, p := range halves {
		for _, write := range []func(*inred.Store, string){writeStrings, writeCollections, writeStreams, writeSketches, writeValues, writeRecipes} {
			write(s.Store, p)
		}
		if i == 0 {
			check(s.Rewrite(t.Context()))
		}
	}
	must(s.SaveFile(t.Context(), filepath.Join(*writeTo, "dump.rdb"), inred.SaveOptions{}))
	check(os.WriteFile(filepath.Join(*writeTo, "contents.txt"), []byte(strings.Join(describe(s.Store), "\n")+"\n"), 0o600))
	check(s.Close())

	s = must(aof.Open(filepath.Join(*writeTo, "early"), aof.Options{Store: optionsAt(time.Time{})}))
	writeEarly(s.Store)
	must(s.SaveFile(t.Context(), filepath.Join(*writeTo, "early.rdb"), inred.SaveOptions{}))
	check(s.Close())
}

func numbered(prefix string, n int) (items []string) {
	for i := range n {
		items = append(items, prefix+strconv.Itoa(i))
	}
	return items
}

func writeStrings(s *inred.Store, p string) {
	check(s.MSet(p+"empty", "", p+"\x00\xff\r\n", "\r\n#SUM:\x00\xfe", p+"long", strings.Repeat("abc", 2000), p+"gone", "v"))
	check(s.SetEx(p+"timed", "v", time.Hour))
	check(s.SetEx(p+"kept", "v", time.Hour))
	must(s.Persist(p + "kept"))
	must(s.IncrBy(p+"int", math.MinInt64))
	must(s.IncrByFloat(p+"float", 0.1))
	must(s.Append(p+"edited", "hello"))
	must(s.SetRange(p+"edited", 8, "world"))
	must(s.SetBit(p+"bits", 1000, true))
	must(s.BitOp(bitmap.Not, p+"inverse", p+"bits"))
	must(s.Del(p + "gone"))
	check(s.AtomicAll(func(tx *inred.Tx) error {
		must(tx.Copy(p+"timed", p+"copy", false))
		return tx.Rename(p+"copy", p+"renamed")
	}))
}

func writeCollections(s *inred.Store, p string) {
	for size, n := range map[string]int{"small": 6, "large": 1200} {
		items := numbered("item ", n)
		must(s.RPush(p+size+" list", items...))
		must(s.LMove(p+size+" list", p+size+" list", inred.Left, inred.Right))
		must(s.SAdd(p+size+" set", items...))
		must(s.SPop(p + size + " set"))
		must(s.SAdd(p+size+" integers", numbered("-1", n)...))
		must(s.HSet(p+size+" hash", items...))
		must(s.HSet(p+size+" timed hash", items...))
		must(s.HExpire(p+size+" timed hash", time.Hour, 0, "item 0"))
		must(s.HSetEx(p+size+" timed hash", 0, inred.Expiry{TTL: 2 * time.Hour}, "item 2", "new"))
		must(s.Expire(p+size+" timed hash", 3*time.Hour))
		members := []inred.Z{{Member: "top", Score: math.Inf(1)}}
		for i, item := range items[:n/4] {
			members = append(members, inred.Z{Member: item, Score: float64(i-1) / 3})
		}
		must(s.ZAdd(p+size+" sorted set", members...))
	}
	check(s.Restore(p+"restored", must(s.Dump(p+"small timed hash")), inred.RestoreArgs{Expiry: inred.Expiry{TTL: time.Hour}}))
	must(s.SUnionStore(p+"union", p+"small set", p+"small integers"))
	must(s.ZIncrBy(p+"small sorted set", 1e-9, "item 0"))
	must(s.GeoAdd(p+"places", inred.Place{Member: "Oslo", Point: geo.Point{Longitude: 10.75, Latitude: 59.91}}))
}

func writeStreams(s *inred.Store, p string) {
	key := p + "stream"
	var ids []stream.ID
	for _, item := range numbered("item ", 120) {
		ids = append(ids, must(s.XAdd(key, "field", item)))
	}
	must(s.XAdd(key, "other", "fields", "than", "before"))
	check(s.XGroupCreate(key, "workers", stream.Position{}))
	must(s.XReadGroup(inred.XReadGroupArgs{Group: "workers", Consumer: "first", Keys: []string{key}, Count: 4}))
	must(s.XAck(key, "workers", ids[0]))
	must(s.XClaim(key, "workers", "second", stream.ClaimOptions{Idle: time.Minute}, ids[1]))
	must(s.XGroupCreateConsumer(key, "workers", "idle"))
	must(s.XDel(key, ids[2], ids[110]))
	check(s.XGroupCreateMkStream(p+"empty stream", "waiting", stream.Position{}))
}

func writeSketches(s *inred.Store, p string) {
	must(s.PFAdd(p+"sparse", numbered("", 20)...))
	must(s.PFAdd(p+"dense", numbered("", 2500)...))
	check(s.PFMerge(p+"merged", p+"sparse", p+"dense"))
	must(s.BFMAdd(p+"scaled filter", numbered("", 400)...))
	check(s.BFReserve(p+"filter", bloom.Options{Capacity: 100, Rate: 0.05}))
	must(s.BFMAdd(p+"filter", numbered("", 80)...))
}

type user struct {
	Name  string
	Roles []string
}

var admin = user{"admin", []string{"read", "write"}}

func users(s *inred.Store, p string) *cache.Cache[user] {
	return must(cache.New(s, cache.Options[user]{Namespace: p + "users", Codec: cache.JSON[user]{}}))
}

func writeValues(s *inred.Store, p string) {
	c := users(s, p)
	check(c.SetEx("lasting", admin, cache.Forever))
	check(c.SetEx("timed", admin, time.Hour))
}

// limiters returns one with room for a field for each key, and one without.
func limiters(s *inred.Store, p string) []*recipes.Limiter {
	return []*recipes.Limiter{
		must(recipes.NewLimiter(s, p+"r:limit", recipes.LimiterOptions{Rate: 10, Per: time.Hour})),
		must(recipes.NewLimiter(s, p+"r:tight", recipes.LimiterOptions{Rate: 10, Per: time.Hour, MaxMemory: 64})),
	}
}

const client = "a client whose name is too long for the tight limiter"

func writeRecipes(s *inred.Store, p string) {
	must(must(recipes.NewLocker(s, p+"r:locks")).TryAcquire("held", time.Minute))
	for _, limiter := range limiters(s, p) {
		must(limiter.AllowN(client, 7))
	}
	queue := must(recipes.NewQueue(s, p+"r:jobs", recipes.QueueOptions{}))
	must(queue.Push("claimed", 0))
	must(queue.TryClaim())
	must(queue.Push("due", 0))
	must(queue.Push("delayed", time.Minute))
}

// writeEarly uses each way to log a deadline or a time.
func writeEarly(s *inred.Store) {
	check(s.Set("lasting", "v"))
	check(s.SetEx("set", "v", time.Hour))
	must(s.MSetEx(0, inred.Expiry{TTL: time.Hour}, "mset", "v"))
	check(s.MSet("expire", "v", "getex", "v"))
	must(s.Expire("expire", time.Hour))
	must(s.GetEx("getex", inred.Expiry{TTL: time.Hour}))
	check(s.Restore("restore", must(s.Dump("lasting")), inred.RestoreArgs{Expiry: inred.Expiry{TTL: time.Hour}}))
	must(s.HSet("hash", "lasting", "v"))
	must(s.HSetEx("hash", 0, inred.Expiry{TTL: time.Hour}, "timed", "v"))
	must(s.XAdd("stream", "f", "v"))
	check(s.XGroupCreate("stream", "g", stream.Position{}))
	must(s.XReadGroup(inred.XReadGroupArgs{Group: "g", Consumer: "c", Keys: []string{"stream"}}))
	check(users(s, "").SetEx("timed", admin, time.Hour))
}
