package rdb_test

import (
	"bytes"
	"errors"
	"hash/crc64"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/inred-go/inred/internal/format/rdb"
)

func BenchmarkChecksum(b *testing.B) {
	data := make([]byte, BufferSize)
	run := func(name string, sum func(uint64, []byte) uint64) {
		b.Run("impl="+name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				sum(0, data)
			}
		})
	}
	run("inred", Checksum)
	run("plain", ChecksumPlain)
	table := crc64.MakeTable(Jones)
	run("crc64", func(crc uint64, p []byte) uint64 { return crc64.Update(crc, table, p) })
}

func BenchmarkMillionStrings(b *testing.B) {
	records := stringKeys(1_000_000)
	file := writeAll(b, records)
	b.Run("op=write", func(b *testing.B) {
		b.SetBytes(int64(len(file)))
		for b.Loop() {
			w := NewWriter(io.Discard, Header{})
			for i := range records {
				_ = w.Write(&records[i])
			}
			require.NoError(b, w.Close())
		}
	})
	b.Run("op=read", func(b *testing.B) {
		b.SetBytes(int64(len(file)))
		for b.Loop() {
			r := NewReader(bytes.NewReader(file), Options{})
			var err error
			for err == nil {
				_, err = r.Next()
			}
			require.True(b, errors.Is(err, io.EOF))
		}
	})
}
