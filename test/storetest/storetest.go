// Package storetest describes what a Store holds, so that tests can compare two.
package storetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inred-go/inred"
)

// Contents describes every key: its type, its deadline and its value.
func Contents(s *inred.Store) map[string]string { return describe(s, valueAt) }

// Logged is Contents without what a log does not record: the count that a
// HyperLogLog caches, and when a consumer last asked in vain.
func Logged(s *inred.Store) map[string]string {
	return describe(s, func(s *inred.Store, key string, kind inred.Type) string {
		if kind == inred.TypeStream {
			info := must(s.XInfoStreamFull(key, 0))
			text := fmt.Sprint(info.Entries)
			for _, g := range info.Groups {
				text += fmt.Sprint(g.Name, must(s.XPending(key, g.Name)))
			}
			return text
		}
		value := valueAt(s, key, kind)
		if len(value) >= 16 && strings.HasPrefix(value, "HYLL") {
			return value[:8] + value[16:]
		}
		return value
	})
}

func describe(s *inred.Store, value func(*inred.Store, string, inred.Type) string) map[string]string {
	all := map[string]string{}
	for _, key := range must(s.Keys("*")) {
		kind := must(s.Type(key))
		all[key] = fmt.Sprint(kind, " ", must(s.ExpireTime(key)).UnixMilli(), " ", value(s, key, kind))
	}
	return all
}

func valueAt(s *inred.Store, key string, kind inred.Type) string {
	switch kind {
	case inred.TypeList:
		return fmt.Sprint(must(s.LRange(key, 0, -1)))
	case inred.TypeSet:
		return fmt.Sprint(sorted(must(s.SMembers(key))))
	case inred.TypeSortedSet:
		return fmt.Sprint(must(s.ZRangeWithScores(key, 0, -1)))
	case inred.TypeHash:
		fields := sorted(must(s.HKeys(key)))
		return fmt.Sprint(fields, must(s.HMGet(key, fields...)), must(s.HExpireTime(key, fields...)))
	case inred.TypeStream:
		info := must(s.XInfoStreamFull(key, 0))
		info.Blocks = 0
		return fmt.Sprint(info)
	case inred.TypeBloom:
		return fmt.Sprint(must(s.BFInfo(key)), string(must(s.Dump(key))))
	case inred.TypeString:
		return must(s.Get(key))
	}
	return string(must(s.Dump(key)))
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
