package replica_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/inred-go/inred/replica"
)

func ExampleOpen() {
	local, err := replica.Open(context.Background(), replica.Options{
		Addr:         "redis.example:6379",
		Prefixes:     []string{"blocked:"},
		MaxStaleness: 10 * time.Second,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer local.Close()
	fmt.Println(local.SIsMember("blocked:addresses", "192.0.2.7"))
}
