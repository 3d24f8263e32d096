package store_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/inred-go/inred"
	root   = "../.."
)

// A package imports only from its own layer and those before it. Each name
// stands for a folder and all below it, except "." for the facade alone.
var layers = []string{
	"internal/base internal/format/lzf", // list nodes are compressed as Redis does it
	"sds ziplist intset dict skiplist quicklist bitmap hll bloom geo stream sketch",
	"internal/format",
	"internal/engine internal/bridge",
	"internal/types internal/observe",
	".",
	"cache recipes search sparse",
	"internal/databases",
	"inspect",
	"internal/command",
	"aof resp script",
	"nearcache replica",
	"test examples",
}

// The core, up to the facade, uses only these beside the standard library.
var coreLibraries = []string{"github.com/cespare/xxhash/v2", "github.com/google/btree", "golang.org/x/sys/cpu"}

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer string) bool {
		return slices.ContainsFunc(strings.Fields(layer), func(name string) bool { return dir == name || strings.HasPrefix(dir, name+"/") })
	})
}

func TestImportsPointOneWay(t *testing.T) {
	files := 0
	require.NoError(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(must(filepath.Rel(root, file)))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(name, ".") || len(must(filepath.Glob(file+"/go.mod"))) > 0):
			return filepath.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.Contains(path.Dir(name), "test"):
			return nil
		}
		files++
		own := layerOf(path.Dir(name))
		require.GreaterOrEqual(t, own, 0, "%s is in no layer", name)
		parsed := must(parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly))
		for _, spec := range parsed.Imports {
			imported := must(strconv.Unquote(spec.Path.Value))
			if dir, ok := strings.CutPrefix(imported, module); ok {
				require.LessOrEqual(t, layerOf(path.Clean("."+dir)), own, "%s imports %s", name, imported)
			} else if own <= layerOf(".") && parsed.Name.Name != "main" && (strings.Contains(imported, ".") || imported == "C") {
				require.Contains(t, coreLibraries, imported, "imported by %s", name)
			}
		}
		return nil
	}))
	require.Greater(t, files, 100)
}
