package ft

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/search"
)

var typeNames = map[search.Kind]string{search.Tag: "TAG", search.Number: "NUMERIC", search.Place: "GEO", search.Text: "TEXT"}

// otherFieldOptions would pass for the name of the next field.
var otherFieldOptions = strings.Fields("UNF NOINDEX PHONETIC WITHSUFFIXTRIE INDEXEMPTY INDEXMISSING")

// parseSchema reads the arguments of FT.CREATE that follow the index's name.
func parseSchema(name string, args []string) (search.Schema, error) {
	schema, a := search.Schema{Name: name}, arguments{rest: args}
	for a.more() && !a.word("schema") {
		switch {
		case a.word("on"):
			if !a.word("hash") {
				a.fail(unsupported("ON " + strings.ToUpper(a.next())))
			}
		case a.word("prefix"):
			schema.Prefixes = a.list()
		case a.word("stopwords"):
			if len(a.list()) > 0 {
				a.fail(unsupported("STOPWORDS"))
			}
		case a.word("score"): // some clients always send the default
			if a.float() != 1 {
				a.fail(unsupported("SCORE"))
			}
		default:
			a.refuse()
		}
	}
	for a.more() {
		schema.Fields = append(schema.Fields, parseField(&a))
	}
	return schema, a.end()
}

func parseField(a *arguments) search.Field {
	f := search.Field{Name: a.next()}
	if a.word("as") {
		f.As = a.next()
	}
	typeName := strings.ToUpper(a.next())
	for kind, name := range typeNames {
		if name == typeName {
			f.Kind = kind
		}
	}
	switch f.Kind {
	case "":
		a.fail(unsupported("the field type " + typeName))
	case search.Tag:
		f.Separator, f.FoldCase = ",", true
	}
	for a.more() {
		switch {
		case a.word("sortable"), f.Kind == search.Text && a.word("nostem"): // every field is both
		case f.Kind == search.Text && a.word("weight"):
			f.Weight = a.float()
			if f.Weight == 0 {
				a.fail(unsupported("WEIGHT 0"))
			}
		case f.Kind == search.Tag && a.word("separator"):
			f.Separator = a.next()
			if len(f.Separator) != 1 {
				a.fail(command.Error("ERR a SEPARATOR is one character"))
			}
		case f.Kind == search.Tag && a.word("casesensitive"):
			f.FoldCase = false
		case slices.Contains(otherFieldOptions, strings.ToUpper(a.rest[0])):
			a.refuse()
		default:
			return f
		}
	}
	return f
}

// describe answers FT.INFO.
func describe(c *command.Call, store *inred.Store) error {
	index, err := search.Open(store, c.Args[1])
	if err != nil {
		return err
	}
	info, err := index.Info()
	if err != nil {
		return err
	}
	schema, indexing := index.Schema(), 0
	if info.Progress < 1 {
		indexing = 1
	}
	count := func(name string, n int) {
		c.Status(name)
		c.Int(int64(n))
	}
	c.Map(10)
	writePairs(c, "index_name", schema.Name)
	c.Status("index_options")
	c.Array(0)
	c.Status("index_definition")
	c.Map(3)
	writePairs(c, "key_type", "HASH", "default_score", "1")
	c.Status("prefixes")
	if len(schema.Prefixes) == 0 {
		schema.Prefixes = []string{""}
	}
	c.Strings(schema.Prefixes)
	c.Status("attributes")
	c.Array(len(schema.Fields))
	for _, f := range schema.Fields {
		describeField(c, f)
	}
	count("num_docs", info.Hashes)
	count("hash_indexing_failures", info.Unparsed)
	count("indexing", indexing)
	c.Status("percent_indexed")
	c.Double(info.Progress)
	c.Status("total_index_memory_sz_mb")
	c.Double(float64(info.Bytes) / (1 << 20))
	c.Status("Index Errors")
	c.Map(3)
	count("indexing failures", info.Unparsed)
	fault, key := "N/A", "N/A"
	if info.Unparsed > 0 {
		fault, key = "field "+strconv.Quote(info.UnparsedField)+" does not parse", info.UnparsedKey
	}
	writePairs(c, "last indexing error", fault, "last indexing error key", key)
	return nil
}

func writePairs(c *command.Call, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		c.Status(pair[0])
		c.Bulk(pair[1])
	}
}

func describeField(c *command.Call, f search.Field) {
	pairs := []string{"identifier", f.Name, "attribute", cmp.Or(f.As, f.Name), "type", typeNames[f.Kind]}
	flags := []string{"SORTABLE"}
	switch f.Kind {
	case search.Tag:
		pairs = append(pairs, "SEPARATOR", f.Separator)
		if !f.FoldCase {
			flags = append(flags, "CASESENSITIVE")
		}
	case search.Text:
		pairs = append(pairs, "WEIGHT", strconv.FormatFloat(cmp.Or(f.Weight, 1), 'g', -1, 64))
		flags = append(flags, "NOSTEM")
	}
	if !c.RESP3 {
		c.Strings(append(pairs, flags...))
		return
	}
	c.Map(len(pairs)/2 + 1)
	writePairs(c, pairs...)
	c.Status("flags")
	c.Strings(flags)
}
