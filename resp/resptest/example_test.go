package resptest_test

import (
	"bufio"
	"fmt"
	"testing"
	"time"

	"github.com/inred-go/inred/resp/resptest"
)

// A test gives Dial to the client under test, and then moves the clock.
func ExampleNewServer() {
	_ = func(t *testing.T) {
		srv := resptest.NewServer(t)
		conn, _ := srv.Dial(t.Context(), "", "")
		_ = srv.Store.SetEx("code", "4711", time.Minute)

		srv.FastForward(time.Minute)
		fmt.Fprint(conn, "EXISTS code\r\n")
		if reply, _ := bufio.NewReader(conn).ReadString('\n'); reply != ":0\r\n" {
			t.Errorf("the code outlived its TTL: %q", reply)
		}
	}
}
