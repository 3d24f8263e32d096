package script_test

import (
	"fmt"
	"log"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/script"
)

func Example() {
	store, err := inred.New(inred.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	engine, err := script.New(store, script.Options{})
	if err != nil {
		log.Print(err)
		return
	}

	const take = `
		local left = tonumber(redis.call("GET", KEYS[1]))
		if left < tonumber(ARGV[1]) then
			return redis.error_reply("SOLDOUT only " .. left .. " left")
		end
		return redis.call("DECRBY", KEYS[1], ARGV[1])`

	_ = store.Set("stock", "5")
	reply, err := engine.Eval(take, []string{"stock"}, "3")
	fmt.Println(reply.Int, err)
	_, err = engine.Eval(take, []string{"stock"}, "3")
	fmt.Println(err)
	// Output:
	// 2 <nil>
	// SOLDOUT only 2 left
}
