package inspect

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/format/glob"
)

func serve(h http.Handler, target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, target, nil))
	return w
}

var oddKeys = []string{
	`<img src=x onerror="document.title='run'">:1`, `"><script>document.title='run'</script>`, "nul\x00\x1b[31m\r\n", "\xff\xfe",
	"\u202egnp.exe", "", " ", `a*b?[c]\x41\`, "a&match=b#c+d%41", "cut… (3 MiB)", "ключ:日本語", strings.Repeat("é", 1<<20),
}

// oddStore has the odd keys as names, as fields, as values and as a namespace.
func oddStore(t *testing.T) (*inred.Store, *Inspector) {
	s := newStore(t, inred.Options{})
	in := New(s, Options{ShowValues: true, Title: oddKeys[1], SlowerThan: time.Nanosecond})
	for _, key := range oddKeys {
		must(s.HSet(key, key, key))
	}
	must(cache.New(s, cache.Options[int]{Namespace: oddKeys[1]}))
	return s, in
}

func TestOddKeysStayShortText(t *testing.T) {
	_, in := oddStore(t)
	queries := []string{"", "match=*"}
	for _, key := range oddKeys {
		pattern := nameOf(key).Pattern()
		found := must(in.Find(t.Context(), pattern))
		require.Len(t, found.Biggest, 1, pattern)
		assert.Equal(t, nameOf(key), found.Biggest[0].Name)
		queries = append(queries, "match="+url.QueryEscape(pattern))
	}
	for _, query := range queries {
		for _, format := range []string{"html", "json"} {
			w := serve(in, "/?format="+format+"&"+query)
			body := w.Body.String()
			assert.Equal(t, 200, w.Code, body)
			assert.Less(t, len(body), 60_000)
			assert.True(t, utf8.ValidString(body))
			assert.NotContains(t, body, "<img")
			assert.NotContains(t, body, "<script>document")
			assert.False(t, strings.ContainsAny(body, "\x00\x1b\u202e"))
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, key := range oddKeys {
		f.Add(key[:min(len(key), 300)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		name := nameOf(text)
		require.True(t, utf8.ValidString(string(name)))
		require.False(t, strings.ContainsFunc(string(name), func(r rune) bool { return !unicode.IsPrint(r) }))
		require.LessOrEqual(t, len(name.Pattern()), maxPattern)
		p := parsePattern(name.Pattern())
		require.True(t, glob.Match(p.glob, text))
		require.Equal(t, p.literal == text, p.exact)

		p = parsePattern(text)
		require.True(t, !p.exact || glob.Match(p.glob, p.literal))
	})
}

func TestServesUnderAnyPath(t *testing.T) {
	s := newStore(t, inred.Options{})
	h := Handler(s, Options{})
	for _, path := range []string{"/", "/debug/inred", "/a/b/c/"} {
		w := serve(h, path)
		assert.Equal(t, 200, w.Code)
		assert.Contains(t, w.Body.String(), "The store is empty.")
		assert.NotRegexp(t, `(href|src|action)="(/|http)|NaN|Inf`, w.Body.String())
	}
	_, registered := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/inred/", nil))
	assert.Empty(t, registered)

	require.NoError(t, s.Set("k", "v"))
	var r Report
	require.NoError(t, json.Unmarshal(serve(h, "/?format=json").Body.Bytes(), &r))
	assert.Equal(t, s.Stats(), r.Stats)
	assert.Equal(t, []Name{"k", "k"}, []Name{r.Hot[0].Name, r.Contents.Biggest[0].Name})

	assert.Equal(t, 400, serve(h, "/?match="+strings.Repeat("*", maxPattern+1)).Code)
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", nil))
	assert.Equal(t, 405, w.Code)
}

func TestFigures(t *testing.T) {
	assert.Equal(t, []string{"0 B", "999 B", "0.98 KiB", "1.5 MiB", "100 GiB"},
		[]string{byteSize(0), byteSize(999), byteSize(1000), byteSize(3 << 19), byteSize(100 << 30)})
	assert.Equal(t, []string{"10", "1,005", "100k", "1M"}, []string{count(10), count(1005), count(100_000), count(999_999)})
	assert.Equal(t, []string{"0%", "<0.1%", "12.3%", "100%"}, []string{percent(0), percent(1e-5), percent(0.1234), percent(1)})
	assert.Equal(t, []string{"1.5 ms", "90 s", "60 min", "3 days"},
		[]string{duration(1500 * time.Microsecond), duration(90 * time.Second), duration(time.Hour), duration(72 * time.Hour)})
}
