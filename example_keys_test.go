//nolint:errcheck // the examples check only the errors that they are about
package inred_test

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/inred-go/inred"
)

func ExampleStore_Rename() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.SAdd("tags:next", "go", "cache")
	s.Rename("tags:next", "tags")
	s.Copy("tags", "tags:backup", false)
	fmt.Println(s.Type("tags:backup"))
	fmt.Println(s.Del("tags", "tags:next"))
	// Output:
	// set <nil>
	// 1 <nil>
}

func ExampleStore_Expire() {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	s, _ := inred.New(inred.Options{Now: func() time.Time { return noon }})
	defer s.Close()

	s.SetEx("token", "abc", time.Minute)
	s.Expire("token", time.Hour, inred.GT)   // longer, so it applies
	s.Expire("token", time.Second, inred.GT) // shorter, so it does not
	fmt.Println(s.TTL("token"))

	s.Persist("token")
	ttl, _ := s.TTL("token")
	fmt.Println(ttl == inred.NoTTL)
	// Output:
	// 1h0m0s <nil>
	// true
}

// Renewing the TTL with each read keeps a value for as long as it is in use.
func ExampleStore_GetEx() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.SetEx("login:7", "admin", time.Minute)
	role, _ := s.GetEx("login:7", inred.Expiry{TTL: time.Hour})
	ttl, _ := s.TTL("login:7")
	fmt.Println(role, ttl.Round(time.Minute))
	// Output: admin 1h0m0s
}

func ExampleStore_Scan() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.MSet("user:1", "a", "user:2", "b", "order:1", "c")
	var users []string
	for cursor := uint64(0); ; {
		keys, next, _ := s.Scan(cursor, inred.ScanArgs{Match: "user:*"})
		users = append(users, keys...)
		if cursor = next; cursor == 0 {
			break
		}
	}
	slices.Sort(users)
	fmt.Println(users)
	// Output: [user:1 user:2]
}

func ExampleStore_ScanAll() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.RPush("inbox", "a", "b")
	s.RPush("outbox", "c")
	s.Set("owner", "root")
	for key, err := range s.ScanAll(inred.ScanArgs{Type: inred.TypeList}) {
		if err != nil {
			break
		}
		n, _ := s.LLen(key) // the loop may use the store
		fmt.Println(key, n)
	}
	// Unordered output:
	// inbox 2
	// outbox 1
}

func ExampleStore_ObjectEncoding() {
	s, _ := inred.New(inred.Options{Thresholds: inred.Thresholds{SetEntries: 2}})
	defer s.Close()

	for _, member := range []string{"1", "two", "three"} {
		s.SAdd("set", member)
		fmt.Println(s.ObjectEncoding("set"))
	}
	// Output:
	// intset <nil>
	// listpack <nil>
	// hashtable <nil>
}

// The file is in Redis's RDB format. SaveFile and LoadFile take a path.
func ExampleStore_Save() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.Set("motd", "welcome")
	s.RPush("steps", "wash", "dry")
	var file bytes.Buffer
	s.Save(&file)

	restarted, _ := inred.New(inred.Options{})
	defer restarted.Close()
	loaded, _ := restarted.Load(&file)
	fmt.Println(loaded.Keys, "keys")
	fmt.Println(restarted.LRange("steps", 0, -1))
	// Output:
	// 2 keys
	// [wash dry] <nil>
}

func ExampleStore_Dump() {
	s, _ := inred.New(inred.Options{})
	defer s.Close()

	s.HSet("book:1", "title", "Emma")
	payload, _ := s.Dump("book:1")
	s.Restore("book:2", payload, inred.RestoreArgs{Expiry: inred.Expiry{TTL: time.Hour}})
	fmt.Println(s.HGet("book:2", "title"))
	fmt.Println(s.Restore("book:2", payload, inred.RestoreArgs{}))
	// Output:
	// Emma <nil>
	// inred: key already exists
}
