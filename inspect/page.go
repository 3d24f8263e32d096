package inspect

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/inred-go/inred"
)

var (
	//go:embed assets/page.html
	pageHTML string
	//go:embed assets/page.css
	pageCSS string
	//go:embed assets/page.js
	pageJS string
)

const (
	patience   = 800 * time.Millisecond // of a request that waits for the keys
	shownLines = 8                      // of a table, until it is unfolded
)

var errHeld = errors.New("the keys could not be read in time, perhaps because a transaction or a script holds them")

// ServeHTTP serves the page under any path. The query match=PATTERN searches, and
// format=json gives the Report, or the Contents of a search, as JSON.
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "this page is read-only", http.StatusMethodNotAllowed)
		return
	}
	ctx, cancel := context.WithTimeoutCause(r.Context(), patience, errHeld)
	defer cancel()
	query := r.URL.Query()
	v := view{Options: in.opts, Searching: query.Has("match")}
	var facts any
	if v.Searching {
		v.Match = query.Get("match")
		v.Contents, v.Err = in.Find(ctx, v.Match)
		v.Match, facts = v.Match[:min(len(v.Match), maxPattern)], &v.Contents
	} else {
		v.Report, v.Err = in.Report(ctx)
		facts = &v.Report
	}

	status := http.StatusOK
	if errors.Is(v.Err, inred.ErrInvalid) {
		status = http.StatusBadRequest
	} else if v.Err != nil {
		status = http.StatusServiceUnavailable
	}
	var body bytes.Buffer
	var err error
	h := w.Header()
	if query.Get("format") == "json" || strings.HasPrefix(r.Header.Get("Accept"), "application/json") {
		if v.Err != nil {
			facts = struct{ Err string }{v.Err.Error()}
		}
		h.Set("Content-Type", "application/json")
		err = json.NewEncoder(&body).Encode(facts)
	} else {
		h.Set("Content-Type", "text/html; charset=utf-8")
		err = in.page().Execute(&body, &v)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Content-Security-Policy", fmt.Sprintf(
		"default-src 'none'; style-src %s; script-src %s; img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'",
		digest(pageCSS), digest(pageJS)))
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // the browser may have gone
}

// digest allows an inline asset in a content security policy. A browser hashes
// it with Unix line ends, which a checkout on Windows may not have.
func digest(asset string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(asset, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// A view is what the template is given.
type view struct {
	Report
	Options
	Searching bool
	Match     string
	Err       error
}

func (v *view) Tiles() []tile { return v.tiles() }

func (v *view) Span() time.Duration { return v.span().Round(time.Second) }

// Exact reports whether the search was for one key.
func (v *view) Exact() bool { return parsePattern(v.Match).exact }

// A table is groups, each with its share of the bytes or of the keys.
type table struct {
	Heading, ShareOf string
	Linked           bool
	Rows             []row
}

type row struct {
	Group
	Share float64
}

func (v *view) byBytes(t table, groups []Group) table {
	t.ShareOf = "Of bytes"
	for _, g := range groups {
		t.Rows = append(t.Rows, row{g, ratio(g.Bytes, v.Contents.Bytes)})
	}
	return t
}

func (v *view) Prefixes() table {
	return v.byBytes(table{Heading: "Prefix", Linked: true}, v.Contents.Prefixes)
}

func (v *view) Types() table { return v.byBytes(table{Heading: "Type"}, v.Contents.Types) }

func (v *view) TTLs() table {
	t := table{Heading: "Left", ShareOf: "Of keys"}
	if v.Contents.Keys > 0 {
		for _, g := range v.Contents.TTLs {
			t.Rows = append(t.Rows, row{g, ratio(g.Keys, v.Contents.Keys)})
		}
	}
	return t
}

func pageOnce() func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{
			"css": func() template.CSS { return template.CSS(pageCSS) },
			"js":  func() template.JS { return template.JS(pageJS) },

			"bytes": byteSize, "count": count, "amount": amount, "plural": plural, "percent": percent,
			"duration": duration, "ago": ago, "ratio": ratio, "name": nameOf, "base": path.Base,
			"int64":  func(n int) int64 { return int64(n) },
			"add":    func(a, b int64) int64 { return a + b },
			"mean":   func(sum time.Duration, n int64) time.Duration { return sum / time.Duration(cmp.Or(n, 1)) },
			"width":  func(share float64) string { return fmt.Sprintf("%.1f%%", 100*min(share, 1)) },
			"folded": func(line int) bool { return line >= shownLines },
			"folds":  func(lines int) bool { return lines > shownLines },
			"double": func(rows int) int { return 2 * rows },
		}).Parse(pageHTML))
	})
}
