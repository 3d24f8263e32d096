package aof

import (
	"strconv"
	"testing"

	"github.com/inred-go/inred"
)

func BenchmarkSet(b *testing.B) {
	keys := make([]string, 1024)
	for i := range keys {
		keys[i] = "key:" + strconv.Itoa(i)
	}
	run := func(b *testing.B, s *inred.Store) {
		for i := 0; b.Loop(); i++ {
			must(0, s.Set(keys[i%len(keys)], "0123456789abcdefghijklmnopqrstuv"))
		}
	}
	b.Run("log=none", func(b *testing.B) { run(b, must(inred.New(inred.Options{}))) })
	for _, policy := range policies {
		b.Run("log="+policy.String(), func(b *testing.B) { run(b, mustOpen(b, b.TempDir(), Options{Sync: policy}).Store) })
	}
}
