package released

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/inred-go/inred"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// describe returns a line for each fact about each key. Long lines end in a digest.
func describe(s *inred.Store) (lines []string) {
	const longest = 200
	for _, key := range slices.Sorted(slices.Values(must(s.Keys("*")))) {
		say := func(format string, args ...any) {
			line := fmt.Sprintf("%q ", key) + fmt.Sprintf(format, args...)
			if len(line) > longest {
				line = fmt.Sprintf("%.*s... %x", longest/2, line, sha256.Sum256([]byte(line)))
			}
			lines = append(lines, line)
		}
		if at := must(s.ExpireTime(key)); !at.IsZero() {
			say("expires %d", at.UnixMilli())
		}
		describeValue(s, key, say)
	}
	return lines
}

func describeValue(s *inred.Store, key string, say func(string, ...any)) {
	switch must(s.Type(key)) {
	case inred.TypeList:
		say("list %+q", must(s.LRange(key, 0, -1)))
	case inred.TypeSet:
		say("set %+q", slices.Sorted(slices.Values(must(s.SMembers(key)))))
	case inred.TypeSortedSet:
		var members []string
		for _, z := range must(s.ZRangeWithScores(key, 0, -1)) {
			members = append(members, z.Member, fmt.Sprint(z.Score))
		}
		say("sorted set %+q", members)
	case inred.TypeHash:
		var fields []string
		for _, field := range slices.Sorted(slices.Values(must(s.HKeys(key)))) {
			fields = append(fields, field, must(s.HGet(key, field)))
			if at := must(s.HExpireTime(key, field))[0].Value; !at.IsZero() {
				fields = append(fields, fmt.Sprint("until ", at.UnixMilli()))
			}
		}
		say("hash %+q", fields)
	case inred.TypeStream:
		describeStream(s, key, say)
	case inred.TypeBloom:
		var found []int // false positives too, so that the bits must be the same
		for i := range 3000 {
			if must(s.BFExists(key, strconv.Itoa(i))) {
				found = append(found, i)
			}
		}
		say("filter of %d, holding %d", must(s.BFCard(key)), found)
	case inred.TypeValue:
		say("Go value") // which the test reads through its cache
	default:
		say("string %+q", must(s.Get(key)))
	}
}

// seenWord marks the lines that a log's commands do not determine.
const seenWord = " was seen "

func describeStream(s *inred.Store, key string, say func(string, ...any)) {
	info := must(s.XInfoStreamFull(key, 0))
	var entries []string
	for _, e := range info.Entries {
		entries = append(append(entries, e.ID.String()), e.Fields...)
	}
	say("stream %+q", entries)
	say("last %v, deleted up to %v, added %d", info.LastID, info.MaxDeletedID, info.EntriesAdded)
	for _, g := range info.Groups {
		say("group %s at %v, read %d", g.Name, g.LastDeliveredID, g.EntriesRead)
		for _, p := range g.PendingEntries {
			say("group %s gave %v to %s at %d, %d times", g.Name, p.ID, p.Consumer, p.DeliveredAt.UnixMilli(), p.Deliveries)
		}
		for _, c := range g.Members {
			say("group %s has %s", g.Name, c.Name)
			say("%s"+seenWord+"at %d, active at %d", c.Name, c.SeenAt.UnixMilli(), c.ActiveAt.UnixMilli())
		}
	}
}
