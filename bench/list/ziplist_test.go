package list_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/inred-go/inred/test/redistest"
	"github.com/inred-go/inred/ziplist"
)

var hgetMicros = regexp.MustCompile(`cmdstat_hget:calls=\d+,usec=(\d+)`)

// Redis's figure is the time inside the command as INFO commandstats counts it,
// without network or parsing, but with finding the key and buffering the reply.
func BenchmarkZiplistFind(b *testing.B) {
	const n = 128
	r := rand.New(rand.NewPCG(1, 2))
	var l ziplist.List
	hset := []string{"HSET", "h"}
	for i := range n {
		field, value := fmt.Sprintf("field:%d", i*7919), strings.Repeat("v", 8+r.IntN(17))
		l.Append(ziplist.String(field), ziplist.String(value))
		hset = append(hset, field, value)
	}
	var hgets [1024][]string
	for i := range hgets {
		hgets[i] = []string{"HGET", "h", hset[2+2*r.IntN(n)]}
	}

	b.Run("n=128/impl=inred", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			l.At(l.Next(l.Find(ziplist.String(hgets[i%len(hgets)][2]), 2)))
		}
	})
	b.Run("n=128/impl=redis", func(b *testing.B) {
		server := redistest.Start(b)
		server.Do(hset...)
		for b.Loop() {
			server.Pipeline(hgets[:])
		}
		micros, err := strconv.ParseFloat(hgetMicros.FindStringSubmatch(server.Do("INFO", "commandstats").Text)[1], 64)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(1000*micros/float64(b.N*len(hgets)), "ns/op")
	})
}
