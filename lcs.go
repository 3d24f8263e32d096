package inred

import (
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/str/lcs"
)

// LCSMatch is a stretch of a common subsequence that is unbroken in both strings.
type LCSMatch struct {
	A, B int // where it starts in each
	Len  int
}

// LCS returns the longest common subsequence of two keys' strings, and those of
// its matches that have at least minMatch bytes, last one first. If the product
// of the lengths passes about 2^27, the error is ErrTooLarge.
func (c *commands) LCS(key1, key2 string, minMatch int) (string, []LCSMatch, error) {
	both, err := c.strings(key1, key2)
	if err != nil {
		return "", nil, err
	}
	common, matches, err := lcs.Find(both[0], both[1], minMatch)
	if err != nil {
		return "", nil, ErrTooLarge
	}
	converted := make([]LCSMatch, len(matches))
	for i, m := range matches {
		converted[i] = LCSMatch(m)
	}
	return common, converted, nil
}

// LCSLen returns only the length of LCS, in less time and memory.
func (c *commands) LCSLen(key1, key2 string) (int, error) {
	both, err := c.strings(key1, key2)
	if err != nil {
		return 0, err
	}
	n, err := lcs.Len(both[0], both[1])
	if err != nil {
		return 0, ErrTooLarge
	}
	return n, nil
}

// strings reads two strings for keeps, so that slow work on them holds no lock.
func (c *commands) strings(key1, key2 string) ([2]string, error) {
	keys := []string{key1, key2}
	return batch(c, keyspace.Read, keys, func(c commands) (both [2]string, err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			if e := c.scope.Lookup(keys[i], keyspace.Read); e != nil {
				both[i], err = e.Value()
			}
		}
		return both, err
	})
}
