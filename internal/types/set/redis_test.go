package set

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/typetest"
)

func TestSetAgainstRedis(t *testing.T) {
	for _, lim := range []*value.Limits{
		{}, {SetEntries: 5, SetValue: 64}, {SetIntegers: 3, SetEntries: 2, SetValue: 64},
		{SetIntegers: 9, SetEntries: 6, SetValue: 5}, {SetIntegers: 512, SetEntries: 128, SetValue: 64},
	} {
		server := typetest.StartWithLimits(t, lim)
		for seed := range uint64(120) {
			var script typetest.Transcript
			random, sets, keys := rand.New(rand.NewPCG(seed, 3)), make(Sets, 3), typetest.Words("a", "b", "c")
			for range 12 {
				i, members := random.IntN(3), typetest.DrawTexts(random, []int{5, 14, 17, 26}[seed%4], 1)
				if sets[i] == nil {
					sets[i] = new(Set)
				}
				if random.IntN(4) > 0 {
					script.Expect(sets[i].AddAll(members, lim), typetest.Words("SADD", keys[i]), members)
				} else {
					script.Expect(sets[i].Remove(members...), typetest.Words("SREM", keys[i]), members)
				}
				if sets[i].Len() == 0 {
					sets[i] = nil
					continue
				}
				script.Expect(sets[i].Encoding(), typetest.Words("OBJECT", "ENCODING", keys[i]))
			}
			n := 1 + random.IntN(3)
			sets, keys = sets[:n], keys[:n]
			script.Expect(sets.IntersectionLen(2), typetest.Words("SINTERCARD", strconv.Itoa(n)), keys, typetest.Words("LIMIT", "2"))
			for name, result := range map[string]*Set{"SUNION": sets.Union(lim), "SINTER": sets.Intersection(lim), "SDIFF": sets.Difference(lim)} {
				script.Expect(slices.Sorted(result.All()), typetest.Words(name), keys)
				script.Expect(result.Len(), typetest.Words(name+"STORE", "out"), keys)
				if result.Len() > 0 && lim.SetIntegers == 512 && name != "SDIFF" {
					script.Expect(result.Encoding(), typetest.Words("OBJECT", "ENCODING", "out"))
				}
			}
			script.Verify(t, server)
		}
	}
}
