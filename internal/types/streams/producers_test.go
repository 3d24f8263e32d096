package streams

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/stream"
	"github.com/inred-go/inred/test/heaptest"
)

func producing(producers, each int) *Stream {
	s := new(Stream)
	for i := range producers * each {
		s.editProducers().remember("producer "+strconv.Itoa(i%producers), "message "+strconv.Itoa(i), stream.ID{Ms: uint64(i)})
	}
	return s
}

func TestProducersSizeFollowsTheHeap(t *testing.T) {
	for _, shape := range [][2]int{{5000, 1}, {200, 100}, {100, 430}} {
		before := heaptest.Live()
		s := producing(shape[0], shape[1])
		heap := heaptest.Live() - before
		require.InEpsilon(t, heap, s.Size(), 0.3, shape)
		for s.producers.tracked > 0 {
			s.producers.expire(1e9)
		}
		require.Less(t, s.Size(), 500)
	}
}

func FuzzProducers(f *testing.F) {
	const trailer = 10
	dump := func(s *Stream) []byte {
		e := rdb.NewEncoder(0)
		_ = s.Encode(e)
		return e.Dump()
	}
	read := func(d *rdb.Decoder, t rdb.Type) rdb.Object { return decode(d, t, nil) }
	sample := dump(producing(2, 2))
	for i := range len(sample) - trailer {
		for _, b := range []byte{0, 0xff} {
			f.Add(append(append(sample[:i:i], b), sample[i+1:len(sample)-trailer]...))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		v, err := rdb.ParseDump(append(body, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0), read) // a checksum of zero is none
		if s, ok := v.Object.(*Stream); ok && err == nil {
			again, err := rdb.ParseDump(dump(s), read)
			require.NoError(t, err)
			require.Equal(t, remembered(s), remembered(again.Object.(*Stream)))
		}
	})
}
