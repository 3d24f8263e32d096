// Command replica shares a leaderboard between processes. Each writes to Redis,
// and reads from a live copy in its own memory. Start a server, and several of these:
//
//	redis-server --repl-diskless-sync-delay 0
//	go run ./examples/replica -addr 127.0.0.1:6379 -player ann
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/redis/rueidis"

	"github.com/inred-go/inred/replica"
)

const board = "inred-example:board"

func main() {
	addr := flag.String("addr", "", "`host:port` of a Redis or Valkey server")
	player := flag.String("player", "ann", "`name` to score points for")
	rounds := flag.Int("rounds", 10, "how many times to score")
	flag.Parse()
	if err := run(context.Background(), *addr, *player, *rounds); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, addr, player string, rounds int) error {
	local, err := replica.Open(ctx, replica.Options{Addr: addr, Prefixes: []string{board}, MaxStaleness: 5 * time.Second})
	if err != nil {
		return err
	}
	defer local.Close()
	server, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{addr}})
	if err != nil {
		return err
	}
	defer server.Close()

	for range rounds {
		score := server.B().Zincrby().Key(board).Increment(float64(1 + rand.IntN(9))).Member(player).Build()
		if err := server.Do(ctx, score).Error(); err != nil {
			return err
		}
		if err := local.CatchUp(ctx); err != nil { // so that the board has those points
			return err
		}
		top, err := local.ZRevRangeWithScores(board, 0, 2)
		if err != nil {
			return err
		}
		fmt.Printf("%v, with a lag of %v\n", top, local.Status().Lag)
		time.Sleep(500 * time.Millisecond)
	}
	return nil
}
