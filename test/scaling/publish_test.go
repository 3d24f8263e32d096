package scaling_test

import (
	"fmt"
	"testing"

	"github.com/inred-go/inred"
)

// BenchmarkBacklog times a message from Publish to its reader, who starts on
// each burst when all of it is waiting.
func BenchmarkBacklog(b *testing.B) {
	for _, burst := range []int{16, 256, 4096} {
		b.Run(fmt.Sprint("burst=", burst), func(b *testing.B) {
			s := must(inred.New(inred.Options{}))
			defer s.Close()
			messages := must(s.Subscribe("c")).C()
			var publishing int64
			for b.Loop() {
				start := b.Elapsed()
				for range burst {
					must(s.Publish("c", "m"))
				}
				publishing += int64(b.Elapsed() - start)
				for range burst {
					<-messages
				}
			}
			b.ReportMetric(float64(publishing)/float64(b.N*burst), "ns/publish")
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*burst), "ns/message")
		})
	}
}
