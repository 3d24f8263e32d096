// Package docs_test holds the manual to the code. It lives in this module
// because the manual shows other people's clients.
package docs_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/inred-go/inred"

// others are the packages besides ours that a fragment may use without saying so.
var others = strings.Fields(`context crypto/tls database/sql errors fmt log log/slog net net/http os strings testing time
	github.com/redis/rueidis github.com/redis/go-redis/v9 github.com/robfig/cron/v3`)

// A fragment is the body of a function that has these in scope.
const fragment = `package main
%s
type User struct{ ID, Name string }
var (
	s, store, fresh *inred.Store
	server *resp.Server
	ctx      context.Context
	t        *testing.T
	err      error
	db       interface {
		User(context.Context, string) (User, error)
		SaveUser(context.Context, User) error
	}
	u     User
	users *cache.Cache[User]
)
func _() error {
//line %s:%d
%s
return nil
}`

func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, name := range append(names, "../../README.md") {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		texts[name] = string(text)
	}
	return texts
}

// compiled returns where the compiled form of each importable package is.
func compiled(t *testing.T) map[string]string {
	args := append([]string{"list", "-export", "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{.Export}}{{end}}`, module + "/..."}, others...)
	out, err := exec.Command("go", args...).Output()
	require.NoError(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if name, file, _ := strings.Cut(strings.TrimSpace(line), " "); file != "" && !strings.Contains(name, "/internal/") && !strings.Contains(name, "/interop/") && !strings.Contains(name, "/test/") {
			files[name] = file
		}
	}
	return files
}

func TestCodeCompiles(t *testing.T) {
	files, fset := compiled(t), token.NewFileSet()
	var imports strings.Builder
	for name := range files {
		fmt.Fprintf(&imports, "import %q\n", name)
	}
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", func(name string) (io.ReadCloser, error) { return os.Open(files[name]) })}
	blocks := 0
	for page, text := range pages(t) {
		for _, at := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatchIndex(text, -1) {
			code := text[at[2]:at[3]]
			whole := strings.HasPrefix(code, "package ")
			if !whole {
				code = fmt.Sprintf(fragment, &imports, page, 1+strings.Count(text[:at[2]], "\n"), code)
			}
			file, err := parser.ParseFile(fset, page, code, 0)
			if !assert.NoError(t, err) {
				continue
			}
			config.Error = func(err error) {
				if whole || !strings.Contains(err.Error(), "and not used") {
					t.Error(err)
				}
			}
			_, _ = config.Check("main", fset, []*ast.File{file}, nil) // config.Error has them all
			blocks++
		}
	}
	assert.NotZero(t, blocks)
}

func TestLinksAndExamplesExist(t *testing.T) {
	link, example := regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`), regexp.MustCompile("[`/ ](examples/[a-z]+)[` \n]")
	for page, text := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(path.Join(path.Dir(page), m[1]))
			assert.NoError(t, err, page)
		}
		for _, m := range example.FindAllStringSubmatch(strings.ReplaceAll(text, "interop/examples", ""), -1) {
			assert.DirExists(t, "../../"+m[1], page)
		}
	}
}
