package command

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/commands.md")

const (
	manual      = "../../docs/commands.md"
	tablesStart = "<!-- The rest is generated: go test ./internal/command -run Manual -update -->\n"
)

var headings = map[string]string{
	"topk": "Top-k sketches", "cms": "Count-min sketches", "sparse": "Sparse bitmaps, if the program imports package sparse",
	"string": "Strings", "generic": "Keys", "hash": "Hashes", "list": "Lists", "set": "Sets",
	"sorted-set": "Sorted sets", "stream": "Streams", "bitmap": "Bitmaps", "hyperloglog": "HyperLogLogs",
	"tdigest": "T-digests", "cf": "Cuckoo filters",
	"geo": "Places", "bf": "Bloom filters", "pubsub": "Publishing", "server": "The store", "connection": "Connections",
}

func TestManualMatchesTable(t *testing.T) {
	var tables strings.Builder
	family := ""
	for _, cmd := range table.All() {
		if len(cmd.Subs) > 0 || strings.HasSuffix(cmd.Name, "|help") {
			continue
		}
		if cmd.Family != family {
			family = cmd.Family
			require.Contains(t, headings, family)
			fmt.Fprintf(&tables, "\n## %s\n\n| Command | Go method | Cost |\n|---|---|---|\n", headings[family])
		}
		methods := "none"
		if cmd.Method != "" {
			methods = "`" + strings.ReplaceAll(cmd.Method, ", ", "`, `") + "`"
			for name := range strings.SplitSeq(cmd.Method, ", ") {
				_, ok := reflect.TypeFor[*inred.Store]().MethodByName(name)
				assert.True(t, ok, "%s names %s, which Store lacks", cmd.Name, name)
			}
		}
		assert.NotEmpty(t, cmd.Cost, cmd.Name)
		fmt.Fprintf(&tables, "| %s | %s | %s |\n", strings.ToUpper(strings.ReplaceAll(cmd.Name, "|", " ")), methods, cmd.Cost)
	}

	text, err := os.ReadFile(manual)
	require.NoError(t, err)
	prose, written, ok := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), tablesStart)
	require.True(t, ok)
	if *update {
		require.NoError(t, os.WriteFile(manual, []byte(prose+tablesStart+tables.String()), 0o644))
		return
	}
	assert.Equal(t, tables.String(), written)
}
