package command

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

var cuckooScript = []string{
	"cf.reserve f 4 bucketsize 1 maxiterations 2 expansion 2 bits 8; cf.insert f items a b c d e f g h i j; cf.del f a; cf.compact f; cf.info f",
	"cf.insertnx f capacity 8 items a a; cf.add f a; cf.addnx f b; cf.exists f a; cf.mexists f a b; cf.count f a; cf.scandump f 0; cf.loadchunk g 1 x",
}

func TestCuckooFilters(t *testing.T) {
	const wrongType = "-" + string(errWrongType)
	dialogue{
		{"cf.reserve f 8 bucketsize", "-ERR wrong number of arguments for 'cf.reserve' command"},
		{"cf.reserve f x", "-Bad capacity"},
		{"cf.reserve f 3", "-Capacity must be in the range [2 * BUCKETSIZE, 1073741824]"},
		{"cf.reserve f 1073741825", "-Capacity must be in the range [2 * BUCKETSIZE, 1073741824]"},
		{"cf.reserve f 1073741824", "-ERR Insufficient memory to create filter"},
		{"cf.reserve f 8 bucketsize x", "-Couldn't parse BUCKETSIZE"},
		{"cf.reserve f 8 bucketsize 0", "-BUCKETSIZE: value must be in the range [1, 255]"},
		{"cf.reserve f 8 maxiterations 65536", "-MAXITERATIONS: value must be in the range [1, 65535]"},
		{"cf.reserve f 8 expansion -1", "-EXPANSION: value must be in the range [0, 32768]"},
		{"cf.reserve f 8 bits 9", "-BITS: value must be 8 or 16"},
		{"cf.insert f capacity 3 items a", "-Capacity must be in the range [cf-bucket-size * 2, 1073741824]"},
		{"cf.insert f bucketsize 4 items a", "-Unknown argument received"},
		{"cf.insert f nocreate capacity", "-ERR wrong number of arguments for 'cf.insert' command"},
		{"cf.insert f nocreate items", "-ERR wrong number of arguments for 'cf.insert' command"},
		{"cf.insertnx f nocreate items a", "-ERR not found"},
		{"cf.info f", "-ERR not found"},
		{"cf.del f a", "-Not found"},
		{"cf.compact f", "-Cuckoo filter was not found"},
		{"cf.scandump f 1", "-ERR not found"},
		{"3 cf.mexists f a b", "*2 #f #f"},

		{"set text v; cf.reserve text 8", wrongType},
		{"cf.add text a", wrongType},
		{"cf.del text a", "-Not found"},
		{"cf.exists text a", ":0"},
		{"cf.mexists text a b", "*2 :0 :0"},
		{"cf.count text a", ":0"},

		{"cf.reserve f 4 expansion 0", "+OK"},
		{"cf.reserve f 4", "-ERR item exists"},
		{"type f", "+MBbloomCF"},
		{"3 cf.add f a", "#t"},
		{"3 cf.addnx f a", "#f"},
		{"3 cf.insertnx f items a b", "*2 :0 :1"},
		{"cf.insert f items a c d", "*3 :1 :1 :-1"},
		{"3 cf.insert f items d", "*1 #f"},
		{"3 cf.insertnx f items d", "*1 :-1"},
		{"cf.add f d", "-Filter is full"},
		{"3 cf.count f a", ":2"},
		{"3 cf.del f b", "#t"},
		{"cf.del f b", ":0"},
		{"cf.mexists f a b", "*2 :1 :0"},
		{"cf.scandump f -1", "-Invalid position"},
		{"cf.scandump f 1", "*2 :0 $-1"},
		{"cf.loadchunk g 0 x", "-Invalid position"},
		{"cf.loadchunk g 1 x", "-Invalid header"},
		{"cf.insert g capacity 4 items a b c d e; expire g 100; cf.del g a; cf.compact g; ttl g", ":100"},
		{"cf.mexists g a b c d e", "*5 :0 :1 :1 :1 :1"},
	}.check(t, inred.Options{})
}

func TestCuckooFilterIsUnchangedByARefusedLayer(t *testing.T) {
	c, store := newCall(t, inred.Options{MaxMemory: 1 << 20, Policy: inred.NoEviction})
	var items strings.Builder
	for i := range 2000 {
		items.WriteString(" " + strconv.Itoa(i))
	}
	require.Equal(t, "+OK\r\n", c.play("cf.reserve f 1024 expansion 1024"))
	before, used := c.play("cf.add f a; cf.scandump f 0"), store.Stats().Bytes
	assert.Contains(t, c.play("cf.insert f items"+items.String()), "-OOM")
	assert.Equal(t, before, c.play("cf.scandump f 0"))
	assert.Equal(t, used, store.Stats().Bytes)

	c.play("del f; cf.reserve f 256 expansion 32") // whose layers fit
	for i := 2000; i < 9000; i++ {
		items.WriteString(" " + strconv.Itoa(i))
	}
	assert.NotContains(t, c.play("cf.insert f items"+items.String()), "-")
	assert.Contains(t, c.play("cf.info f"), "filters\r\n:3\r\n")
}

// The fixtures pin the frames of both kinds in a snapshot. Their packages have more.
func TestStoredCuckooFilterAndDigest(t *testing.T) {
	for _, kind := range []struct{ file, make, ask, want string }{
		{"testdata/cuckoo.dump", "cf.insert k capacity 4 items a a b c d", "cf.count copy a", ":2\r\n"},
		{"testdata/tdigest.dump", "tdigest.create k; tdigest.add k 1 2; tdigest.merge k 1 k; tdigest.add k 3", "tdigest.rank copy 3", "*1\r\n:4\r\n"},
	} {
		c, store := newCall(t, inred.Options{})
		if *update {
			c.play(kind.make)
			payload, err := store.Dump("k")
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(kind.file, payload, 0o644))
		}
		payload, err := os.ReadFile(kind.file)
		require.NoError(t, err)
		require.NoError(t, store.Restore("copy", payload, inred.RestoreArgs{}))
		assert.Equal(t, kind.want, c.play(kind.ask))
	}
}
