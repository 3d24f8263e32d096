// Command friends keeps each user's friends in a set, and finds mutual friends
// and friends of friends with set algebra.
package main

import (
	"fmt"
	"slices"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
)

func main() { demo.Main(run) }

func key(user string) string { return "friends:" + user }

// befriend writes both directions in one step, so no friendship is ever one-sided.
func befriend(s *inred.Store, a, b string) error {
	return s.Atomic([]string{key(a), key(b)}, func(tx *inred.Tx) error {
		_, err := tx.SAdd(key(a), b)
		if err == nil {
			_, err = tx.SAdd(key(b), a)
		}
		return err
	})
}

func mutual(s *inred.Store, a, b string) ([]string, error) {
	both, err := s.SInter(key(a), key(b))
	slices.Sort(both)
	return both, err
}

// suggest returns the friends of a user's friends, each scored by the number
// of friends in common, best first.
func suggest(s *inred.Store, user string) ([]inred.Z, error) {
	friends, err := s.SMembers(key(user))
	if err != nil || len(friends) == 0 {
		return nil, err
	}
	var circles inred.ZCombine
	for _, friend := range friends {
		circles.Keys = append(circles.Keys, key(friend))
	}
	// The members of a plain set score 1, so a union of sets counts them.
	found, err := s.ZUnion(circles)
	slices.Reverse(found)
	return slices.DeleteFunc(found, func(z inred.Z) bool {
		return z.Member == user || slices.Contains(friends, z.Member)
	}), err
}

func run(s *inred.Store) error {
	for _, pair := range [][2]string{
		{"ant", "bee"}, {"ant", "cat"}, {"bee", "cat"}, {"bee", "doe"}, {"cat", "doe"}, {"cat", "elk"}, {"elk", "fox"},
	} {
		if err := befriend(s, pair[0], pair[1]); err != nil {
			return err
		}
	}
	both, err := mutual(s, "ant", "doe")
	if err != nil {
		return err
	}
	fmt.Println("ant and doe both know", both)

	strangers, err := suggest(s, "ant")
	for _, z := range strangers {
		fmt.Printf("ant may know %s: %.0f in common\n", z.Member, z.Score)
	}
	return err
}
