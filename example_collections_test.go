//nolint:errcheck // the examples check only the errors that they are about
package inred_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/inred-go/inred"
)

func ExampleStore_HSet() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.HSet("bike:1", "colour", "red", "gears", "7")
	s.HIncrBy("bike:1", "gears", 4)
	fmt.Println(s.HGet("bike:1", "colour"))
	fmt.Println(s.HGetAll("bike:1"))
	// Output:
	// red <nil>
	// map[colour:red gears:11] <nil>
}

func ExampleStore_HExpire() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.HSet("account:1", "plan", "free", "code", "4711")
	s.HExpire("account:1", time.Minute, 0, "code")
	ttls, _ := s.HTTL("account:1", "code", "plan", "phone")
	fmt.Println(ttls[0].Value > 0, ttls[1].Value == inred.NoTTL, ttls[2].Found)

	s.HExpireAt("account:1", time.Now().Add(-time.Second), 0, "code")
	fmt.Println(s.HKeys("account:1"))
	// Output:
	// true true false
	// [plan] <nil>
}

// Pushing and trimming keeps the latest few.
func ExampleStore_LPush() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	for _, page := range []string{"home", "shop", "cart", "pay"} {
		s.LPush("recent", page)
		s.LTrim("recent", 0, 2)
	}
	fmt.Println(s.LRange("recent", 0, -1))
	// Output: [pay cart shop] <nil>
}

func ExampleStore_BLPop() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	go s.RPush("normal", "resize")
	fmt.Println(s.BLPop(context.Background(), "urgent", "normal"))

	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	_, _, err := s.BLPop(ctx, "urgent", "normal")
	fmt.Println(err)
	// Output:
	// normal resize <nil>
	// context deadline exceeded
}

func ExampleStore_SAdd() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	fmt.Println(s.SAdd("tags", "go", "cache", "go"))
	fmt.Println(s.SMIsMember("tags", "go", "rust"))
	// Output:
	// 2 <nil>
	// [true false] <nil>
}

func ExampleStore_SInter() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.SAdd("flies", "bat", "duck", "goose")
	s.SAdd("swims", "duck", "goose", "seal")
	both, _ := s.SInter("flies", "swims")
	slices.Sort(both) // a set has no order
	fmt.Println(both)
	// Output: [duck goose]
}

func ExampleStore_ZAdd() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.ZAdd("league", inred.Z{Member: "reds", Score: 12}, inred.Z{Member: "blues", Score: 10})
	s.ZIncrBy("league", 3, "blues")
	fmt.Println(s.ZRevRangeWithScores("league", 0, -1))
	fmt.Println(s.ZRevRank("league", "reds"))
	// Output:
	// [{blues 13} {reds 12}] <nil>
	// 1 <nil>
}

func ExampleStore_ZUnion() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.ZAdd("likes", inred.Z{Member: "post1", Score: 8}, inred.Z{Member: "post2", Score: 3})
	s.ZIncrBy("shares", 2, "post2")
	fmt.Println(s.ZUnion(inred.ZCombine{Keys: []string{"likes", "shares"}, Weights: []float64{1, 5}}))
	// Output: [{post1 8} {post2 13}] <nil>
}

func ExampleRange() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	for name, price := range map[string]float64{"pen": 2, "mug": 10, "lamp": 35, "desk": 200} {
		s.ZAdd("prices", inred.Z{Member: name, Score: price})
	}
	fmt.Println(s.ZRangeBy("prices", inred.ByScore(2, 35).ExcludeMax()))
	fmt.Println(s.ZRangeBy("prices", inred.ByScore(0, 100).Reverse().Limit(0, 1)))
	fmt.Println(s.ZCount("prices", inred.ByScore(10, math.Inf(1))))
	// Output:
	// [pen mug] <nil>
	// [lamp] <nil>
	// 3 <nil>
}

// With equal scores, a sorted set completes a prefix.
func ExampleByLex() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	for _, word := range []string{"cat", "cart", "car", "cab"} {
		s.ZAdd("words", inred.Z{Member: word})
	}
	fmt.Println(s.ZRangeBy("words", inred.ByLex("car", "car\xff")))
	// Output: [car cart] <nil>
}

func ExampleRange_After() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	for i, post := range []string{"a", "b", "c", "d"} {
		s.ZAdd("feed", inred.Z{Member: post, Score: float64(i)})
	}
	newest := inred.ByRank(0, -1).Reverse().Limit(0, 2)
	page, _ := s.ZRangeByWithScores("feed", newest)
	fmt.Println(page)

	s.ZIncrBy("feed", 4, "e") // a new post does not shift the next page
	page, _ = s.ZRangeByWithScores("feed", newest.After(page[1]))
	fmt.Println(page)
	// Output:
	// [{d 3} {c 2}]
	// [{b 1} {a 0}]
}

func ExampleStore_Sort() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.SAdd("peaks", "1", "2")
	s.HSet("peak:1", "name", "Etna", "metres", "3403")
	s.HSet("peak:2", "name", "Mont Blanc", "metres", "4806")
	names, _ := s.Sort("peaks", inred.SortArgs{By: "peak:*->metres", Desc: true, Get: []string{"peak:*->name"}})
	for _, name := range names {
		fmt.Println(name.Value)
	}
	// Output:
	// Mont Blanc
	// Etna
}
