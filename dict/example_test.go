package dict_test

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/inred-go/inred/dict"
)

func Example() {
	var ports dict.Dict[string, int]
	ports.Set("redis", 6379)
	ports.Set("ssh", 22)
	ports.Delete("ssh")

	fmt.Println(ports.Get("redis"))
	fmt.Println(ports.Get("ssh"))
	// Output:
	// 6379 true
	// 0 false
}

func ExampleDict_GetOrInsert() {
	var counts dict.Dict[string, int]
	for word := range strings.FieldsSeq("to be or not to be") {
		n, _ := counts.GetOrInsert(word)
		*n++
	}
	for _, word := range slices.Sorted(counts.Keys()) {
		n, _ := counts.Get(word)
		fmt.Println(word, n)
	}
	// Output:
	// be 2
	// not 1
	// or 1
	// to 2
}

// A sweep can go a bucket at a time, and release a lock between the steps.
func ExampleDict_Scan() {
	var ages dict.Dict[int, int]
	for id := range 1000 {
		ages.Set(id, id%100)
	}
	for cursor := uint64(0); ; {
		cursor = ages.Scan(cursor, func(id, age int) {
			if age >= 10 {
				ages.Delete(id)
			}
		})
		if cursor == 0 {
			break
		}
	}
	fmt.Println(ages.Len())
	// Output: 100
}

func ExampleTable() {
	type user struct{ name, city string }
	seed := maphash.MakeSeed()

	var users dict.Table[user]
	users.Init(func(u *user) uint64 { return maphash.String(seed, u.name) })
	hash := maphash.String(seed, "ada")
	users.Insert(hash, &user{"ada", "London"})

	fmt.Println(users.Find(hash, func(u *user) bool { return u.name == "ada" }).city)
	// Output: London
}
