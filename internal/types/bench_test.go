package types_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/internal/types/zset"
)

// BenchmarkLarge encodes a million elements whole and from a version, and loads each result.
func BenchmarkLarge(b *testing.B) {
	const n = 1_000_000
	lim := new(value.DefaultLimits())
	for _, s := range subjects {
		b.Run("type="+s.kind.Name, func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 2))
			c := s.filled(r, "member:%d", n, lim)
			if z, ok := c.(*zset.SortedSet); ok {
				for i := range n {
					z.Incr(fmt.Sprint("member:", i), r.Float64(), 0, lim)
				}
			}
			for _, order := range []string{"whole", "version"} {
				var e *rdb.Encoder
				b.Run("op=encode/from="+order, func(b *testing.B) {
					steps := 0
					for b.Loop() {
						e, steps = rdb.NewEncoder(c.Size()), steps+1
						if order == "whole" {
							require.NoError(b, c.Encode(e))
							continue
						}
						v := c.Version()
						for v.Encode(e) {
							steps++
						}
						v.Release()
					}
					b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(steps), "µs/step")
				})
				if e == nil {
					continue
				}
				payload := e.Dump()
				b.Run("op=load/from="+order, func(b *testing.B) {
					for b.Loop() {
						_, err := rdb.ParseDump(payload, value.Decoder(lim))
						require.NoError(b, err)
					}
				})
			}
		})
	}
}
