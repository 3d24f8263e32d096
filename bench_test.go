package inred_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

// BenchmarkStrings times the Store alone. The module in bench/ has its rivals.
func BenchmarkStrings(b *testing.B) {
	value := strings.Repeat("v", 32)
	for _, n := range []int{1 << 10, 1 << 20} {
		s, err := inred.New(inred.Options{MaxKeys: 2 * n})
		require.NoError(b, err)
		keys := make([]string, n)
		for i, k := range rand.Perm(n) {
			keys[i] = fmt.Sprintf("key:%012d", k)
		}
		for _, i := range rand.Perm(n) {
			require.NoError(b, s.Set(keys[i], value))
		}
		run := func(name string, call func(i int) error) {
			b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) {
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					if err := call(i & (n - 1)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		get := func(i int) error { return errorOf(s.Get(keys[i])) }
		run("Get", get)
		run("MGet64", func(i int) error { return errorOf(s.MGet(keys[i*64&(n-1):][:64]...)) })
		run("Set", func(i int) error { return s.Set(keys[i], value) })
		run("IncrBy", func(int) error { return errorOf(s.IncrBy("counter", 1)) })
		for _, key := range keys {
			require.NoError(b, s.SetEx(key, value, time.Hour))
		}
		run("GetWithTTL", get)
		run("SetEx", func(i int) error { return s.SetEx(keys[i], value, time.Hour) })
		require.NoError(b, s.SetMaxKeys(n/4))
		run("SetEvicting", func(i int) error { return s.Set(keys[i], value) })
		require.NoError(b, s.Close())
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

// BenchmarkPublish sends a message and receives it, beside a buffered channel.
func BenchmarkPublish(b *testing.B) {
	b.Run("impl=inred", func(b *testing.B) {
		s := must(inred.New(inred.Options{}))
		messages := must(s.Subscribe("news")).C()
		for b.Loop() {
			must(s.Publish("news", "payload"))
			<-messages
		}
	})
	b.Run("impl=channel", func(b *testing.B) {
		messages := make(chan inred.Message, 4096)
		for b.Loop() {
			messages <- inred.Message{Channel: "news", Payload: "payload"}
			<-messages
		}
	})
}
