package rdb_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc64"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/internal/format/lzf"
	. "github.com/inred-go/inred/internal/format/rdb"
	"github.com/inred-go/inred/test/heaptest"
	"github.com/inred-go/inred/ziplist"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return file
}

// TestFixtures holds the reader to files that must open for good: never
// regenerate them. Each has the keys of sampleKeys.
func TestFixtures(t *testing.T) {
	sampleKeys := map[string]contents{
		"string": {"string", future, []string{strings.Repeat("ab", 20)}},
		"number": {"string", 0, []string{"-300"}},
		"list":   {"list", 0, []string{"a", "2", "c"}},
		"ints":   {"set", 0, []string{"1", "70000"}},
		"set":    {"set", 0, []string{"a", "b"}},
		"zset":   {"zset", 0, []string{"a 1.5", "b +Inf"}},
		"hash":   {"hash", 0, []string{"f v -1"}},
		"stream": {"stream", 0, []string{"2 3-1 2-1 3 1-1", "1-1 [a x]", "3-1 [b z]", "g 1-1 1 -1", "1-1 c 5000 2"}},
	}
	for _, name := range []string{"inred-10.rdb", "inred-12.rdb", "redis-8.8.rdb", "valkey-9.1.rdb"} {
		got := viewAll(mustRead(t, fixture(t, name)))
		s := got["stream"]
		require.Len(t, s.Lines, 9, name)
		assert.Equal(t, "active -1", s.Lines[8], name)
		s.Lines = s.Lines[:5] // the rest has times from the clock
		got["stream"] = s
		for key, want := range sampleKeys {
			assert.Equal(t, want, got[key], name)
		}
		if name != "inred-10.rdb" {
			assert.Equal(t, []string{"f v 9999999999999", "g w -1"}, got["expiring"].Lines, name)
		}
		if strings.HasPrefix(name, "inred") {
			assert.Equal(t, contents{"bloom", future, []string{"bits"}}, got["filter"], name)
			assert.Equal(t, contents{"value", 0, []string{"bytes"}}, got["value"], name)
		}
	}
}

func TestChecksum(t *testing.T) {
	assert.EqualValues(t, uint64(0xe9c6d914c4b8d9ca), Checksum(0, []byte("123456789")))
	data, table := make([]byte, 5000), crc64.MakeTable(Jones)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for n := 0; n < len(data)-8; n += 1 + n/300 {
		crc, p := binary.LittleEndian.Uint64(data[n:]), data[n%8:][:n]
		want := ^crc64.Update(^crc, table, p) // Redis does without the inversions
		require.Equal(t, want, Checksum(crc, p), n)
		require.Equal(t, want, ChecksumPlain(crc, p), n)
	}
	long := bytes.Repeat(data, 120) // of several chunks
	require.Equal(t, ChecksumPlain(1, long), Checksum(1, long))
}

func TestEveryCutAndFlipIsRefused(t *testing.T) {
	file := fixture(t, "inred-12.rdb")
	for i := range file {
		_, err := readAll(bytes.NewReader(file[:i]), Options{})
		require.ErrorIs(t, err, ErrCorrupt, i)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, i)

		damaged := slices.Clone(file)
		damaged[i] ^= 0x10
		_, err = readAll(bytes.NewReader(damaged), Options{})
		require.Error(t, err, i)
	}
}

func TestReaderStopsAtTheEndOfTheFile(t *testing.T) {
	file := fixture(t, "inred-12.rdb")
	r := NewReader(iotest.OneByteReader(io.MultiReader(bytes.NewReader(file), iotest.ErrReader(os.ErrClosed))), Options{Decode: decode})
	var err error
	for err == nil {
		_, err = r.Next()
	}
	assert.Equal(t, io.EOF, err)
	assert.EqualValues(t, len(file), r.Offset())
}

func TestReadErrorIsNotCorruption(t *testing.T) {
	_, err := readAll(io.MultiReader(bytes.NewReader(fixture(t, "inred-10.rdb")[:100]), iotest.ErrReader(os.ErrClosed)), Options{})
	require.ErrorIs(t, err, os.ErrClosed)
	assert.NotErrorIs(t, err, ErrCorrupt)
}

func TestHeaders(t *testing.T) {
	for header, want := range map[string]error{
		"REDIS0001": nil, "REDIS0014": nil, "VALKEY080": nil, "REDIS0015": ErrUnsupported, "VALKEY081": ErrUnsupported,
		"REDIS0000": ErrCorrupt, "REDIS+001": ErrCorrupt, "*1\r\n$4\r\nP": ErrCorrupt,
	} {
		_, err := readAll(strings.NewReader(header+unchecked), Options{})
		assert.ErrorIs(t, err, want, header)
	}
}

// unchecked ends a file whose checksum is turned off.
const unchecked = "\xff\x00\x00\x00\x00\x00\x00\x00\x00"

func packed(elements ...string) string {
	var l ziplist.List
	for _, e := range elements {
		l.AppendString(e)
	}
	return string(AppendString(nil, string(l.Bytes())))
}

func sealed(body string, version uint16) []byte {
	payload := binary.LittleEndian.AppendUint16([]byte(body), version)
	return binary.LittleEndian.AppendUint64(payload, Checksum(0, payload))
}

func TestRareEncodings(t *testing.T) {
	for body, want := range map[string][]string{
		"\x12\x02\x01\x01a\x02" + packed("b"):                {"a", "b"},
		"\x03\x03\x01a\xfe\x01b\xff\x01c\x032.5":             {"b -Inf", "c 2.5", "a +Inf"},
		"\x16\x02\x09\x01f\x01v\x00\x01g\x01w":               {"f v 9", "g w -1"},
		"\x17" + packed("f", "v", "9", "g", "w", "0"):        {"f v 9", "g w -1"},
		"\x00\x81\x00\x00\x00\x00\x00\x00\x00\x01x":          {"x"},
		"\x09\x0c\x01\xfe\x01\x00\x00\x00f\x01\x01v\x00\xff": {"f v -1"},
	} {
		v, err := ParseDump(sealed(body, 12), decode)
		require.NoError(t, err, "%q", body)
		assert.Equal(t, want, viewOf(v).Lines)
	}
}

func TestOpcodes(t *testing.T) {
	const key = "\xfd\x05\x00\x00\x00\x00\x01k\x01v"
	for start, skips := range map[string]int{
		"REDIS0012\xf4\x01\x02\x03":         0,
		"REDIS0012\x02\x01e\x00":            0, // an empty set
		"REDIS0013\xf3\x01meta\x02\x05\x00": 1,
		"VALKEY080\xf3\x03job\x01\x01\x02":  1,
	} {
		records, err := readAll(strings.NewReader(start+key+unchecked), Options{Skip: func(error) { skips-- }})
		require.NoError(t, err, "%q", start)
		assert.Equal(t, []Record{{Key: "k", Value: Value{Data: "v"}, Deadline: 5000}}, records)
		assert.Zero(t, skips, "%q", start)
	}
}

const huge = "\x81\x00\x00\x00\x7f\xff\xff\xff\xff"

var badValues = map[string]string{
	"no type":                  "",
	"unknown type":             "\x08",
	"empty list":               "\x12\x01\x02" + packed(),
	"empty set":                "\x02\x00",
	"empty sorted set":         "\x05\x00",
	"empty packed hash":        "\x10" + packed(),
	"repeated member":          "\x02\x02\x011\xc0\x01",
	"repeated packed member":   "\x14" + packed("a", "a"),
	"repeated field":           "\x04\x02\x01f\x01v\x01f\x01w",
	"repeated expiring field":  "\x17" + packed("f", "v", "9", "f", "w", "0"),
	"repeated scored member":   "\x03\x02\x01a\x011\x01a\x012",
	"field without value":      "\x10" + packed("f"),
	"field without deadline":   "\x17" + packed("f", "v"),
	"deadline that is text":    "\x17" + packed("f", "v", "x"),
	"NaN score":                "\x05\x01\x01a" + string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.NaN()))),
	"NaN score as text":        "\x03\x01\x01a\xfd",
	"unsorted integers":        "\x0b\x0c\x02\x00\x00\x00\x02\x00\x00\x00\x02\x00\x01\x00",
	"unknown list node":        "\x12\x01\x03\x01a",
	"zipmap with wrong count":  "\x09\x07\x02\x01f\x01\x00v\xff",
	"stream with wrong length": "\x0f\x00\x01\x01\x01\x00",
	"pending without consumer": "\x0f\x00\x00\x01\x01\x01\x01g\x00\x00\x01" + strings.Repeat("\x01", 25) + "\x00",
	"huge string":              "\x00" + huge,
	"long string":              "\x00\x80\x1f\xff\xff\xff",
	"huge listpack":            "\x10" + huge,
	"long compressed string":   "\x00\xc3\x02\x80\x1f\xff\xff\xff\x00a",
	"huge list":                "\x01" + huge,
	"huge set":                 "\x02" + huge,
	"huge hash":                "\x04" + huge,
	"huge sorted set":          "\x05" + huge,
	"huge stream":              "\x13" + huge,
	"huge array":               "\x1c" + huge,
}

// capped fails if f allocates more than input of this size can stand for.
func capped(t *testing.T, size int, f func()) {
	t.Helper()
	before := heaptest.Allocated()
	f()
	require.Less(t, heaptest.Allocated()-before, int64(1<<20+size*lzf.MaxRatio*64))
}

func TestBadValues(t *testing.T) {
	for name, body := range badValues {
		capped(t, 0, func() {
			_, err := ParseDump(sealed(body, 12), decode)
			assert.ErrorIs(t, err, ErrCorrupt, name)
			if body != "" && !strings.HasPrefix(name, "empty") {
				_, err = readAll(strings.NewReader("REDIS0012"+body[:1]+"\x01k"+body[1:]+unchecked), Options{})
				assert.ErrorIs(t, err, ErrCorrupt, name)
				assert.ErrorContains(t, err, `key "k"`, name)
			}
		})
	}
}

func TestBadPayloads(t *testing.T) {
	good := dump(Value{Object: extension{GoValue, "v"}})
	v, err := ParseDump(good, decode)
	require.NoError(t, err)
	assert.Equal(t, Value{Object: extension{GoValue, "v"}}, v)
	v, err = ParseDump([]byte("\x00\x01v\x0a\x00\x00\x00\x00\x00\x00\x00\x00\x00"), decode)
	require.NoError(t, err, "a zero checksum")
	assert.Equal(t, Value{Data: "v"}, v)
	for _, payload := range [][]byte{nil, good[1:], good[:len(good)-1], sealed("\x00\x01v", 15)} {
		_, err := ParseDump(payload, decode)
		assert.ErrorIs(t, err, ErrPayload)
	}
}

func TestKeysHint(t *testing.T) {
	for claimed, want := range map[int]int{3: 3, math.MaxInt: 250} {
		var file bytes.Buffer
		require.NoError(t, NewWriter(&file, Header{Keys: claimed}).Close())
		r := NewReader(&file, Options{Size: 1000})
		_, err := r.Next()
		require.Equal(t, io.EOF, err)
		assert.Equal(t, want, r.KeysHint())
	}
}

func TestSizesAroundTheBuffer(t *testing.T) {
	var records []Record
	sizes := []int{0, 63, 64, 1<<14 - 1, 1 << 14, BufferSize / 2, BufferSize - 1, 1, BufferSize, 5 * BufferSize, 2}
	for i, n := range sizes {
		letter := string(rune('a' + i))
		records = append(records, Record{Key: strings.Repeat(letter, n/2) + letter, Value: Value{Data: strings.Repeat(letter, n)}})
	}
	got, err := readAll(iotest.HalfReader(bytes.NewReader(writeAll(t, records))), Options{})
	require.NoError(t, err)
	assert.True(t, slices.Equal(records, got))
}

func TestWriterErrorsStick(t *testing.T) {
	records := mustRead(t, fixture(t, "inred-12.rdb"))
	var file bytes.Buffer
	w := NewWriter(&file, Header{})
	require.ErrorIs(t, w.Write(&records[slices.IndexFunc(records, hasFieldTTLs)]), ErrFieldTTLs)
	require.ErrorIs(t, w.Close(), ErrFieldTTLs)
	assert.Zero(t, file.Len())

	closed, broken := io.Pipe()
	require.NoError(t, closed.Close())
	assert.ErrorIs(t, NewWriter(broken, Header{}).Close(), io.ErrClosedPipe)
}

func stringKeys(n int) []Record {
	records := make([]Record, n)
	for i := range records {
		id := strconv.Itoa(1e9 + i)
		records[i] = Record{Key: "user::" + id, Value: Value{Data: "a value of 32 bytes:  " + id}}
	}
	return records
}

func TestStringsLoadWithoutAllocating(t *testing.T) {
	r := NewReader(bytes.NewReader(writeAll(t, stringKeys(10_000))), Options{})
	var err error
	assert.Zero(t, testing.AllocsPerRun(9, func() {
		for i := 0; i < 1000 && err == nil; i++ {
			_, err = r.Next()
		}
	}))
	assert.NoError(t, err)
}

func FuzzReader(f *testing.F) {
	for _, name := range []string{"inred-12.rdb", "redis-8.8.rdb", "valkey-9.1.rdb"} {
		file := fixture(f, name)
		f.Add(file[:len(file)-len(unchecked)])
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		var records []Record
		var err error
		capped(t, len(file), func() {
			records, err = readAll(strings.NewReader(string(file)+unchecked), Options{Skip: func(error) {}})
		})
		if err != nil {
			require.True(t, errors.Is(err, ErrCorrupt) || errors.Is(err, ErrUnsupported), err)
			return
		}
		require.Equal(t, viewAll(records), viewAll(mustRead(t, writeAll(t, records))))
	})
}

func FuzzDump(f *testing.F) {
	for _, rec := range mustRead(f, fixture(f, "inred-12.rdb")) {
		payload := dump(rec.Value)
		f.Add(string(payload[:len(payload)-10]), false)
	}
	for _, body := range badValues {
		f.Add(body, false)
	}
	f.Fuzz(func(t *testing.T, body string, valkey bool) {
		version := map[bool]uint16{false: VersionNewest, true: VersionValkey}[valkey]
		var v Value
		var err error
		capped(t, len(body), func() { v, err = ParseDump(sealed(body, version), decode) })
		if err == nil {
			again, err := ParseDump(dump(v), decode)
			require.NoError(t, err)
			require.Equal(t, viewOf(v), viewOf(again))
		}
	})
}
