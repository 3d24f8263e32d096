package resp_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
)

// Look inside a running program with redis-cli -p 6380.
func ExampleServer_Serve() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	server, _ := resp.NewServer(store, resp.Options{})
	defer server.Close()

	l, err := net.Listen("tcp", "127.0.0.1:6380")
	if err != nil {
		log.Print(err)
		return
	}
	go func() { log.Print(server.Serve(l)) }()
}

// Dial fits the Dialer option of go-redis.
func ExampleServer_Dial() {
	store, _ := inred.New(inred.Options{})
	defer store.Close()
	server, _ := resp.NewServer(store, resp.Options{})
	defer server.Close()

	conn, _ := server.Dial(context.Background(), "", "")
	fmt.Fprint(conn, "INCRBY views 3\r\n")
	reply, _, _ := bufio.NewReader(conn).ReadLine()
	views, _ := store.Get("views")
	fmt.Println(string(reply), views)
	// Output: :3 3
}
