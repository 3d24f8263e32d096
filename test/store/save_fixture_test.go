package store_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/heaptest"
)

// addFixture makes the keys that the files in testdata hold, so it must not change.
func addFixture(s *inred.Store, fieldTTLs bool) {
	end := time.UnixMilli(9_999_999_999_999)
	must(s.SetArgs("string", "text\r\n\x00", inred.SetArgs{Expiry: inred.Expiry{At: end}}))
	must(s.IncrBy("counter", -7))
	must(s.SetBit("bitmap", 100, true))
	must(s.PFAdd("sketch", "a", "b"))
	must(s.BFMAdd("bloom", series("b", 300)...))
	must(s.ExpireAt("bloom", end))
	must(s.RPush("list", "a", "1", ""))
	must(s.SAdd("integers", "1", "70000"))
	must(s.SAdd("set", "a", "b"))
	for _, text := range []string{"short", strings.Repeat("long", 20)} {
		must(s.HSet("hash "+text[:4], "f", text, "g", "1"))
		must(s.ZAdd("zset "+text[:4], inred.Z{Member: text, Score: 1.5}, inred.Z{Member: "m", Score: -2}))
	}
	if fieldTTLs {
		must(s.HExpireAt("hash long", end, 0, "g"))
	}
	for ms := range uint64(3) {
		must(s.XAddArgs("stream", inred.XAddArgs{AddOptions: stream.AddOptions{ID: stream.ID{Ms: ms + 1}}}, "f", "v"))
	}
	must(0, s.XGroupCreate("stream", "group", stream.Position{}))
	must(s.XReadGroup(inred.XReadGroupArgs{Group: "group", Consumer: "reader", Keys: []string{"stream"}, Count: 2}))
	must(s.XDel("stream", stream.ID{Ms: 1}))
}

// exactly is contents with the bits of each Bloom filter.
func exactly(s *inred.Store) map[string]string {
	all := contents(s)
	for key := range all {
		if must(s.Type(key)) == inred.TypeBloom {
			all[key] += string(must(s.Dump(key)))
		}
	}
	return all
}

// timeless is exactly without the times at which consumers were seen and
// active, which a log does not hold and Redis does not read.
func timeless(s *inred.Store) map[string]string {
	all := exactly(s)
	for key := range all {
		if info, err := s.XInfoStreamFull(key, 0); err == nil {
			for _, g := range info.Groups {
				for i := range g.Members {
					m := &g.Members[i]
					m.SeenAt, m.ActiveAt, m.Idle, m.Inactive = time.Time{}, time.Time{}, 0, 0
				}
			}
			info.Blocks = 0
			all[key] = answer(must(s.ExpireTime(key)).UnixMilli(), info)
		}
	}
	return all
}

// stirring are the commands that may write, without the one that ends all variety.
var stirring = slices.DeleteFunc(commandNames(), regexp.MustCompile(
	`^(FlushAll|.*Scan|.*Info.*|.*Len|.*Card|.*Rand.*|.*Exists|.*Rank.*|.*WithScores|Object.*|Geo(Pos|Hash|Dist)|XPending.*|.*TTL)$`,
).MatchString)

// stir runs random commands, many of which fail. The store needs a MaxMemory.
func stir(s *inred.Store, r *rand.Rand, steps int) {
	for range steps {
		_, _, _ = callAtRandom(r, s, pick(r, stirring...))
	}
}

func bytesAllocatedBy(fn func()) uint64 {
	before := heaptest.Allocated()
	fn()
	return uint64(heaptest.Allocated() - before)
}
