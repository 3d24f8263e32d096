package ziplist

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/inred-go/inred/test/redistest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func TestKnownBytes(t *testing.T) {
	l := listOf("hi", "5", "300")
	assert.Equal(t, unhex("10000000 0300 82686903 0501 c12c02 ff"), l.Bytes())
	assert.Equal(t, unhex("15000000 10000000 0300 00026869 04f6 02c02c01 ff"), l.AppendClassic(nil))
	assert.Equal(t, unhex("07000000 0000 ff"), new(List).Bytes())
	assert.Equal(t, unhex("0b000000 0a000000 0000 ff"), new(List).AppendClassic(nil))
}

func TestBytesAreRedis(t *testing.T) {
	server := redistest.Start(t, "--rdbcompression", "no", "--list-max-listpack-size", "-5")
	for _, s := range edges {
		server.Do("DEL", "k")
		server.Do("RPUSH", "k", "a", s, "b")
		assert.Contains(t, server.Do("DUMP", "k").Text, string(listOf("a", s, "b").Bytes()), "%.30q", s)
	}
}

func TestRedisReadsClassic(t *testing.T) {
	server := redistest.Start(t, "--enable-debug-command", "yes", "--sanitize-dump-payload", "yes")
	server.Do("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", "1")
	b := listOf(edges...).AppendClassic(nil)
	const listZiplist, length32 = 10, 0x80
	head := []byte{listZiplist, length32, 0, byte(len(b) >> 16), byte(len(b) >> 8), byte(len(b))}
	dump := slices.Concat(head, b, unhex("0900 0000000000000000"))
	require.Equal(t, "OK", server.Do("RESTORE", "k", "0", string(dump)).Text)
	require.Equal(t, edges, server.Do("LRANGE", "k", "0", "-1").Strings())
}

func TestRoundTrips(t *testing.T) {
	l := listOf(edges...)
	data, err := l.MarshalBinary()
	require.NoError(t, err)
	var modern, classic List
	require.NoError(t, modern.UnmarshalBinary(data))
	require.NoError(t, classic.UnmarshalClassic(l.AppendClassic([]byte("x"))[1:]))
	clear(data)
	requireHolds(t, &modern, edges)
	requireHolds(t, &classic, edges)
}

func TestUnmarshalShortensEntries(t *testing.T) {
	long := strings.Repeat("x", 16378)
	for want, data := range map[string][]byte{
		"1":    unhex("0b000000 0100 f1010003 ff"),
		"2":    unhex("09000000 ffff 0201 ff"),
		"-1":   unhex("0b000000 0100 822d3103 ff"),
		"4096": unhex("0d000000 0100 843430393605 ff"),
		"a":    unhex("0b000000 0100 e0016103 ff"),
		long:   slices.Concat(unhex("09400000 0100 f0fa3f0000"), []byte(long), unhex("00ffff ff")),
	} {
		var l List
		require.NoError(t, l.UnmarshalBinary(data))
		assert.Equal(t, listOf(want).Bytes(), l.Bytes())
	}
}

func TestUnmarshalRefuses(t *testing.T) {
	l := listOf("kept")
	for name, data := range map[string]string{
		"nothing":        "",
		"wrong total":    "08000000 0000 ff",
		"no end byte":    "07000000 0000 00",
		"wrong count":    "09000000 0200 0101 ff",
		"wrong trailer":  "09000000 0100 0102 ff",
		"unknown tag":    "09000000 0100 f501 ff",
		"early end":      "09000000 0100 ff01 ff",
		"overlong":       "0d000000 0100 f0ffffffff05 ff",
		"cut off length": "08000000 0100 e0 ff",
	} {
		assert.ErrorIs(t, l.UnmarshalBinary(unhex(data)), ErrCorrupt, name)
	}
	for name, data := range map[string]string{
		"nothing":     "",
		"wrong count": "0d000000 0a000000 0200 00f1 ff",
		"wrong tail":  "0d000000 0b000000 0100 00f1 ff",
		"wrong prev":  "0d000000 0a000000 0100 01f1 ff",
		"unknown tag": "0d000000 0a000000 0100 00c1 ff",
		"overlong":    "11000000 0a000000 0100 0080ffffffff ff",
	} {
		assert.ErrorIs(t, l.UnmarshalClassic(unhex(data)), ErrCorrupt, name)
	}
	assert.Equal(t, []string{"kept"}, texts(l))
}

// fuzzDecoder mends the frame of each input, so that the entries get a hearing.
func fuzzDecoder(f *testing.F, encode func(*List) []byte, decode func(*List, []byte) error) {
	for chunk := range slices.Chunk(edges[:60], 4) {
		f.Add(encode(listOf(chunk...)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if data = bytes.Clone(data); len(data) > 4 {
			le.PutUint32(data, uint32(len(data)))
		}
		var l, again List
		if err := decode(&l, data); err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		requireHolds(t, &l, texts(&l))
		require.NoError(t, decode(&again, encode(&l)))
		require.Equal(t, l.Bytes(), again.Bytes())
	})
}

func FuzzUnmarshalBinary(f *testing.F) { fuzzDecoder(f, (*List).Bytes, (*List).UnmarshalBinary) }

func FuzzUnmarshalClassic(f *testing.F) {
	fuzzDecoder(f, func(l *List) []byte { return l.AppendClassic(nil) }, (*List).UnmarshalClassic)
}
