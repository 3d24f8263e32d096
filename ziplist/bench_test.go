package ziplist

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// shapes make the fields and values of a hash.
var shapes = []struct {
	name string
	pair func(r *rand.Rand) (string, string)
}{
	{"fixed", func(r *rand.Rand) (string, string) {
		return fmt.Sprintf("f:%06d", r.IntN(1e6)), "0123456789abcdef"
	}},
	{"varied", func(r *rand.Rand) (string, string) {
		return "f" + strconv.FormatUint(r.Uint64()>>r.IntN(40), 36), strings.Repeat("v", r.IntN(40))
	}},
	{"mixed", func(r *rand.Rand) (string, string) {
		return fmt.Sprintf("u%d@example.com", r.IntN(1e6)), []string{"7", "70000", "seven"}[r.IntN(3)]
	}},
	{"integers", func(r *rand.Rand) (string, string) {
		return strconv.Itoa(r.IntN(1e6)), strconv.Itoa(r.IntN(1000))
	}},
}

func BenchmarkFind(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{8, 128} {
			r := rand.New(rand.NewPCG(1, 2))
			var plain []string
			for range n {
				field, value := shape.pair(r)
				plain = append(plain, field, value)
			}
			l, hits := listOf(plain...), make([]string, 4096)
			for i := range hits {
				hits[i] = strings.Clone(plain[2*r.IntN(n)])
			}
			name := fmt.Sprintf("shape=%s/n=%d/impl=", shape.name, n)
			b.Run(name+"inred", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					l.At(l.Next(l.Find(String(hits[i%4096]), 2)))
				}
			})
			b.Run(name+"slice", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					for j, want := 0, hits[i%4096]; plain[j] != want; {
						j += 2
					}
				}
			})
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, n := range []int{16, 256} {
		b.Run(fmt.Sprintf("n=%d/impl=inred", n), func(b *testing.B) {
			var l List
			for b.Loop() {
				l.Clear()
				for range n {
					l.AppendString("0123456789abcdef")
				}
			}
			b.ReportMetric(float64(l.Size())/float64(n), "B/element")
		})
		b.Run(fmt.Sprintf("n=%d/impl=slice", n), func(b *testing.B) {
			var plain []string
			for b.Loop() {
				plain = nil
				for range n {
					plain = append(plain, strings.Clone("0123456789abcdef"))
				}
			}
			b.ReportMetric(float64(16*cap(plain)+16*n)/float64(n), "B/element")
		})
	}
}

func BenchmarkReplace(b *testing.B) {
	l := listOf(strings.Fields(strings.Repeat("0123456789abcdef ", 128))...)
	c := l.Seek(64)
	for i := int64(0); b.Loop(); i++ {
		l.Replace(c, Int(1e6+i%1e6))
	}
}
