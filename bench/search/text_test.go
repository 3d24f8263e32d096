package search_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/standard"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/search/query"
	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/search"
)

// titles returns texts of so many words, whose frequencies follow Zipf's law.
func titles(n, words int, seed uint64) []string {
	zipf, texts := rand.NewZipf(rand.New(rand.NewPCG(seed, 1)), 1.1, 5, 50_000), make([]string, n)
	for i := range texts {
		var text strings.Builder
		for range words {
			text.WriteString(" w" + strconv.FormatUint(zipf.Uint64(), 36))
		}
		texts[i] = text.String()[1:]
	}
	return texts
}

// A finder returns how many of the best ten it found, and the number of matches.
type finder func(text string) (hits, total int)

func ourTitles(n int) finder {
	store := must(inred.New(inred.Options{}))
	index := must(search.Create(store, search.Schema{Name: "titles", Fields: []search.Field{{Name: "title", Kind: search.Text}}}))
	for i, title := range titles(n, 8, 1) {
		must(store.HSet(strconv.Itoa(i), "title", title))
	}
	return func(text string) (int, int) {
		page := must(index.Search(search.Words("title", text), search.Options{Limit: 10, Total: true}))
		return len(page.Hits), page.Total
	}
}

// bleveTitles uses bleve's faster index, with no more in it than the query needs.
func bleveTitles(n int) finder {
	field, mapping := bleve.NewTextFieldMapping(), bleve.NewIndexMapping()
	field.Analyzer, field.Store, field.IncludeTermVectors, field.IncludeInAll, field.DocValues = standard.Name, false, false, false, false
	mapping.DefaultMapping.AddFieldMappingsAt("title", field)
	mapping.ScoringModel = "bm25"
	index := must(bleve.NewUsing("", mapping, scorch.Name, scorch.Name, nil))
	batch := index.NewBatch()
	for i, title := range titles(n, 8, 1) {
		check(batch.Index(strconv.Itoa(i), map[string]string{"title": title}))
		if batch.Size() == 250_000 || i == n-1 { // in memory, each batch stays a segment of its own
			check(index.Batch(batch))
			batch.Reset()
		}
	}
	return func(text string) (int, int) {
		q := bleve.NewMatchQuery(text)
		q.SetField("title")
		q.SetOperator(query.MatchQueryOperatorAnd)
		result := must(index.Search(bleve.NewSearchRequest(q)))
		return len(result.Hits), int(result.Total)
	}
}

func TestBothFindTheSameWords(t *testing.T) {
	ours, theirs := ourTitles(2000), bleveTitles(2000)
	for _, text := range titles(50, 2, 2) {
		hits, total := ours(text)
		theirHits, theirTotal := theirs(text)
		assert.Equal(t, []int{theirHits, theirTotal}, []int{hits, total}, text)
	}
}

// One step is the same hundred queries, since their costs differ widely.
func BenchmarkTwoWords(b *testing.B) {
	texts := titles(100, 2, 2)
	for _, n := range sizes {
		for _, impl := range []string{"inred", "bleve"} {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, impl), func(b *testing.B) {
				build := map[string]func(int) finder{"inred": ourTitles, "bleve": bleveTitles}[impl]
				find := build(n)
				for b.Loop() {
					for _, text := range texts {
						find(text)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(texts)), "ns/op")
			})
		}
	}
}
