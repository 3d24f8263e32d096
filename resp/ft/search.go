package ft

import (
	"slices"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/search"
)

// maxReturned is the most fields that RETURN may name.
const maxReturned = 1024

// A request is the arguments of FT.SEARCH that follow the index's name.
type request struct {
	query      search.Query
	opts       search.Options
	labels     []string // of opts.Fields, in the reply
	countOnly  bool
	withScores bool
}

func parseRequest(args []string) (request, error) {
	r := request{opts: search.Options{Limit: 10, AllFields: true, Total: true}}
	a, p := arguments{rest: args[1:]}, parser{text: args[0], dialect: 1}
	var filters []search.Query
	noContent := false
	for a.more() {
		switch {
		case a.word("verbatim"), a.word("nostopwords"), a.word("withcount"): // as it always is
		case a.word("nocontent"):
			noContent = true
		case a.word("withscores"):
			r.withScores = true
		case a.word("return"):
			a.fail(r.parseReturn(a.list()))
		case a.word("sortby"):
			r.opts.SortBy = strings.TrimPrefix(a.next(), "@")
			r.opts.Descending = !a.word("asc") && a.word("desc")
		case a.word("limit"):
			r.opts.Offset, r.opts.Limit = a.count(), a.count()
			r.countOnly = r.opts.Limit == 0
		case a.word("filter"):
			filters = append(filters, p.bounds(a.next(), a.take(2)))
		case a.word("geofilter"):
			filters = append(filters, p.bounds(a.next(), a.take(4)))
		case a.word("params"):
			a.fail(p.setParams(a.list()))
		case a.word("dialect"):
			p.dialect = a.count()
		case a.word("scorer"):
			if !a.word("bm25") && !a.word("bm25std") {
				a.fail(unsupported("SCORER " + a.next()))
			}
		default:
			a.refuse()
		}
	}
	if a.err != nil {
		return r, a.err
	}
	if noContent {
		r.opts.AllFields, r.opts.Fields = false, nil
	}
	r.query = search.And(append(filters, p.parse())...)
	return r, p.err
}

func (r *request) parseReturn(list []string) error {
	r.opts.AllFields, r.opts.Fields, r.labels = false, nil, nil
	a := arguments{rest: list}
	for a.more() {
		name := a.next()
		label := name
		if a.word("as") {
			label = a.next()
		}
		r.opts.Fields, r.labels = append(r.opts.Fields, name), append(r.labels, label)
	}
	if len(r.labels) > maxReturned {
		return command.Errorf("ERR RETURN takes at most %d fields", maxReturned)
	}
	return a.err
}

// find answers FT.SEARCH.
func find(c *command.Call, store *inred.Store) error {
	r, err := parseRequest(c.Args[2:])
	if err != nil {
		return err
	}
	index, err := search.Open(store, c.Args[1])
	if err != nil {
		return err
	}
	if len(r.opts.Fields) > 0 {
		r.resolve(index.Schema().Fields)
	}
	var page search.Page
	if r.countOnly {
		page.Total, err = index.Count(r.query)
	} else {
		page, err = index.Search(r.query, r.opts)
	}
	if err == nil {
		r.reply(c, page)
	}
	return err
}

// resolve replaces each alias among the fields to return by its name in the hashes.
func (r *request) resolve(fields []search.Field) {
	for i, name := range r.opts.Fields {
		if at := slices.IndexFunc(fields, func(f search.Field) bool { return f.As != "" && f.As == name }); at >= 0 {
			r.opts.Fields[i] = fields[at].Name
		}
	}
}

func (r *request) reply(c *command.Call, page search.Page) {
	withContent, parts := r.opts.AllFields || len(r.opts.Fields) > 0, 1
	if withContent {
		parts++
	}
	if r.withScores {
		parts++
	}
	// RESP2 has one flat array, where RESP3 has maps.
	label := func(name string) {
		if c.RESP3 {
			c.Status(name)
		}
	}
	if c.RESP3 {
		c.Map(5)
		for _, empty := range []string{"attributes", "warning"} {
			c.Status(empty)
			c.Array(0)
		}
		writePairs(c, "format", "STRING")
		c.Status("total_results")
		c.Int(int64(page.Total))
		c.Status("results")
		c.Array(len(page.Hits))
	} else {
		c.Array(1 + parts*len(page.Hits))
		c.Int(int64(page.Total))
	}
	for _, hit := range page.Hits {
		if c.RESP3 {
			c.Map(parts + 1)
			c.Status("values")
			c.Array(0)
		}
		label("id")
		c.Bulk(hit.Key)
		if r.withScores {
			label("score")
			c.Double(hit.Score)
		}
		if withContent {
			label("extra_attributes")
			r.writeFields(c, hit)
		}
	}
}

// writeFields labels a hit's fields, which are those asked for less the missing.
func (r *request) writeFields(c *command.Call, hit search.Hit) {
	c.Map(hit.Len())
	asked := 0
	for name, value := range hit.All() {
		if !r.opts.AllFields {
			asked += slices.Index(r.opts.Fields[asked:], name) + 1
			name = r.labels[asked-1]
		}
		c.Bulk(name)
		c.Bulk(value)
	}
}
