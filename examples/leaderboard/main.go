// Command leaderboard ranks players in a sorted set: the top page, the ranks
// around one player, and pages that stay in step while scores move.
package main

import (
	"fmt"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
)

const board = "board"

func main() { demo.Main(run) }

// page returns the n players who follow the previous page, or the best n if
// there is none. It marks its place by score and name: an offset would show a
// player twice whenever somebody from below overtook them.
func page(s *inred.Store, previous []inred.Z, n int) ([]inred.Z, error) {
	r := inred.ByRank(0, -1).Reverse().Limit(0, n)
	if len(previous) > 0 {
		r = r.After(previous[len(previous)-1])
	}
	return s.ZRangeByWithScores(board, r)
}

// around returns a player with up to n others on each side, and the rank of the
// first of them. Atomic keeps the player from moving between the two reads.
func around(s *inred.Store, player string, n int) (first int, players []inred.Z, err error) {
	err = s.Atomic([]string{board}, func(tx *inred.Tx) error {
		rank, err := tx.ZRevRank(board, player)
		if err != nil {
			return err
		}
		first = max(rank-n, 0)
		players, err = tx.ZRevRangeWithScores(board, first, rank+n)
		return err
	})
	return first, players, err
}

func run(s *inred.Store) error {
	for i := range 1000 {
		if _, err := s.ZIncrBy(board, float64(i*7919%5000), fmt.Sprint("player", i)); err != nil {
			return err
		}
	}
	top, err := page(s, nil, 3)
	if err != nil {
		return err
	}
	fmt.Println("the top:", top)

	if _, err := s.ZIncrBy(board, 9000, "player0"); err != nil {
		return err
	}
	next, err := page(s, top, 3)
	if err != nil {
		return err
	}
	fmt.Println("the next page, though player0 has just taken the lead:", next)

	first, players, err := around(s, "player42", 2)
	fmt.Println("around player42:")
	for i, p := range players {
		fmt.Printf("%5d. %-10s %.0f\n", first+i+1, p.Member, p.Score)
	}
	return err
}
