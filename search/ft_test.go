package search_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/resp/ft"
	"github.com/inred-go/inred/search"
)

// These tests are of package resp/ft, and lie here to share a test binary.

var table = command.NewTable(ft.New().SearchCommands())

// newCatalogue returns a function that runs a command, and returns the values in its reply.
func newCatalogue(t testing.TB) (*inred.Store, func(args ...string) string) {
	s := newStore(t, inred.Options{})
	set, _ := databases.Of(s)
	do := func(args ...string) string {
		call := command.Call{Args: args, Tx: (*inred.Tx)(s), Session: &databases.Session{Set: set}}
		_ = table.Do(&call) // the reply has it
		var values []string
		for line := range strings.SplitSeq(strings.TrimSpace(string(call.Buf)), "\r\n") {
			if !strings.HasPrefix(line, "*") && !strings.HasPrefix(line, "$") {
				values = append(values, strings.TrimPrefix(line, ":"))
			}
		}
		return strings.Join(values, " ")
	}
	require.Equal(t, "+OK", do(strings.Fields(`FT.CREATE i ON HASH SCORE 1.0 STOPWORDS 0 SCHEMA title TEXT WEIGHT 2 NOSTEM body TEXT
		tags TAG code TAG SEPARATOR ; CASESENSITIVE price AS cost NUMERIC SORTABLE at GEO`)...))
	must(s.HSet("a", "title", "red shoe", "body", "can't slip", "tags", "New York, sale", "code", "X,1;Y", "price", "1", "at", "2.35,48.85"))
	must(s.HSet("b", "title", "red hat", "body", "shoe free", "tags", "a@b.org", "price", "2", "at", "2.13,48.80"))
	must(s.HSet("c", "title", "blue shoes", "tags", "SALE", "price", "3"))
	return s, do
}

// answers are the keys that a query finds in dialect 2, or a part of its error.
var answers = map[string]string{
	`*`: "a b c", `red`: "a b", `RED shoe`: "a b", `@title:(red shoe)`: "a", `@title:red free`: "b", `@title|body:shoe`: "a b",
	`sho*`: "a b c", `@title:sho*`: "a c", `hat|blue`: "b c", `red hat | blue shoes`: "b c", `red -hat`: "a", `-red shoes`: "c",
	`-(red hat)`: "a c", `"red"`: "a b", `can't`: "a", `red, hat!`: "b", `$word`: "b", `$odd`: "",
	`@tags:{sale}`: "a c", `@tags:{ new york | a\@b\.org }`: "a b", `@tags:{"a@b.org"}`: "b", `@tags:{$tag}`: "a",
	`@code:{X\,1}`: "a", `@code:{y}`: "", `-@tags:{sale}`: "b",
	`@cost:[1 2]`: "a b", `@cost:[(1 +inf]`: "b c", `@cost:[-inf (3]`: "a b", `@cost:[(inf inf]`: "", `@cost:[2]`: "b", `@cost:[($n inf]`: "c",
	`@cost>=2`: "b c", `@cost<2`: "a", `@cost != $n`: "a c", `@cost==3|@cost<=1`: "a c",
	`@at:[2.35 48.85 1 km]`: "a", `@at:[2.35 48.85 20 MI] -slip`: "b",

	``: "!expected a word", `(red`: "!expected )", `red)`: "!nothing is open", `red |`: "!expected a word", `@tags:{}`: "!expected a tag",
	`@cost:[1 x]`: "!not a number", `@cost:[1 2 3]`: "!expected [min max]", `@at:[1 2 3 yd]`: "!the unit", `@at:[1 90 3 m]`: "!invalid",
	`@nothing:red`: "!not in the index", `@cost:{1}`: "!is a number", `@title:(@body:x)`: "!within a field", `$none`: "!No such parameter",
	`"red,shoe"`: "!phrase", `'red shoe'`: "!phrase", `hat,'red shoe'`: "!phrase", `@title:'red.2'`: "!phrase", `'red`: "!expected '",
	`'red' "can't"`: "a", `shoes' blue`: "c",
	`"red shoe"`: "!phrase", `%red%`: "!fuzzy", `red ~hat`: "!optional", `*ed`: "!suffix", `w'r?d'`: "!wildcard", `@tags:{sa*}`: "!part of a tag",
	`*=>[KNN 1 @v $v]`: "!vector", `ismissing(@tags)`: "!ismissing",
	strings.Repeat("(", 40) + "red" + strings.Repeat(")", 40): "!32 deep", strings.Repeat("-", 40) + "red": "!32 deep",
	strings.Repeat("red ", 1025): "!1024 conditions", strings.Repeat("x", 65537): "!65536 bytes", strings.Repeat("$big ", 100): "!65536 bytes",
}

func searchArgs(query, dialect string) []string {
	return []string{
		"FT.SEARCH", "i", query, "NOCONTENT", "SORTBY", "cost", "DIALECT", dialect,
		"PARAMS", "10", "word", "hat", "odd", "red|blue", "tag", "New York", "n", "2", "big", strings.Repeat("x", 1000),
	}
}

func checkAnswers(t *testing.T, dialect string, answers map[string]string) {
	_, do := newCatalogue(t)
	for query, want := range answers {
		got := do(searchArgs(query, dialect)...)
		if text, isError := strings.CutPrefix(want, "!"); isError {
			assert.Contains(t, got, text, "%.50s", query)
		} else {
			assert.Equal(t, want, strings.TrimLeft(got, "0123456789 "), query)
		}
	}
}

func TestQuerySyntax(t *testing.T) {
	checkAnswers(t, "2", answers)
	checkAnswers(t, "1", map[string]string{
		`@title:red shoe`: "a", `-red hat`: "a c", `hat|blue`: "b c", `(red hat)|blue`: "b c", `@cost:[1 1]|@tags:{a\@b\.org}`: "a b",
		`red hat|blue`: "!DIALECT 2", `blue|red hat`: "!DIALECT 2", `@title:hat|blue`: "!DIALECT 2", `-hat|blue`: "!DIALECT 2",
	})
}

func TestCommands(t *testing.T) {
	s, do := newCatalogue(t)
	for _, step := range [][2]string{
		{"FT.SEARCH i blue", "1 c title blue shoes tags SALE price 3"},
		{"FT.SEARCH i * LIMIT 0 0", "3"},
		{"FT.SEARCH i * SORTBY cost DESC LIMIT 0 2 RETURN 5 body cost title AS t", "3 c cost 3 t blue shoes b body shoe free cost 2 t red hat"},
		{"FT.SEARCH i shoe RETURN 0", "2 a b"},
		{"FT.SEARCH i * NOCONTENT FILTER cost (1 inf GEOFILTER at 2 48 500 km", "1 b"},
		{"FT.SEARCH i * HIGHLIGHT", "-ERR HIGHLIGHT is not supported"},
		{"FT.SEARCH i * LIMIT 0", "-ERR syntax error: an argument is missing"},
		{"FT.SEARCH j *", "-Unknown index name: no such index j"},
		{"FT.AGGREGATE i *", "-ERR FT.AGGREGATE is not supported"},
		{"FT.CREATE i SCHEMA a TAG", "-Index already exists"},
		{"FT.CREATE j ON JSON SCHEMA a TAG", "-ERR ON JSON is not supported"},
		{"FT.CREATE j LANGUAGE german SCHEMA a TAG", "-ERR LANGUAGE is not supported"},
		{"FT.CREATE j SCHEMA a VECTOR FLAT", "-ERR the field type VECTOR is not supported"},
		{"FT.CREATE j SCHEMA a TEXT PHONETIC dm:en", "-ERR PHONETIC is not supported"},
		{"FT.CREATE j PREFIX 2 a b SCHEMA title TAG", "+OK"},
		{"FT._LIST", "i j"},
		{"FT.DROPINDEX j DD", "+OK"},
		{"FT.SEARCH i * NOCONTENT", "1 c"},
		{"FT.DROPINDEX i", "+OK"},
		{"DBSIZE", "1"},
	} {
		assert.Equal(t, step[1], do(strings.Fields(step[0])...), step[0])
	}
	assert.Empty(t, search.List(s))
}

// Whatever a query finds, its negation finds the rest.
func FuzzQuery(f *testing.F) {
	for query := range answers {
		f.Add(query[:min(len(query), 100)], true)
	}
	_, do := newCatalogue(f)
	f.Fuzz(func(t *testing.T, query string, newer bool) {
		dialect := map[bool]string{false: "1", true: "2"}[newer]
		found, rest := do(searchArgs(query, dialect)...), do(searchArgs("-("+query+" )", dialect)...)
		if found[0] != '-' && rest[0] != '-' && !strings.HasSuffix(query, `\`) {
			require.ElementsMatch(t, []string{"a", "b", "c"}, append(strings.Fields(found)[1:], strings.Fields(rest)[1:]...))
		}
	})
}

func FuzzArguments(f *testing.F) {
	f.Add("ON HASH PREFIX 1 a SCHEMA title AS t TEXT WEIGHT 2 tags TAG SEPARATOR ;", "* RETURN 3 cost AS c SORTBY t DESC LIMIT 1 2 FILTER cost 1 2")
	_, do := newCatalogue(f)
	f.Fuzz(func(t *testing.T, create, find string) {
		made := do(strings.Fields("FT.CREATE j "+create)...) == "+OK"
		require.NotEmpty(t, do(strings.Fields("FT.SEARCH i "+find)...))
		require.NotEmpty(t, do(strings.Fields("FT.SEARCH j "+find)...))
		require.Equal(t, made, strings.HasPrefix(do("FT.INFO", "j"), "+index_name j"))
		require.Equal(t, made, do("FT.DROPINDEX", "j") == "+OK")
	})
}
