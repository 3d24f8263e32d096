package search

import (
	"iter"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/skiplist"
)

var folder = cases.Fold()

// fold returns the one spelling of a text, whatever its case, its kind of
// apostrophe, and the way in which its accents are encoded.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return norm.NFC.String(folder.String(norm.NFD.String(strings.ReplaceAll(text, "’", "'"))))
		}
	}
	return strings.ToLower(text)
}

// wordsOf yields the words of a text, folded, by the rules of Unicode's annex 29.
func wordsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for segments := words.FromString(fold(text)); segments.Next(); {
			if word := segments.Value(); strings.ContainsFunc(word, inWord) && !yield(word) {
				return
			}
		}
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// text indexes a Text field.
type text struct {
	terms
	ordered skiplist.List[string] // the terms' words, all with the score zero
	lengths column[uint32]        // in words
	total   int64                 // of the lengths
	hashes  int                   // that have some word
}

func (x *text) size() int { return x.terms.size() + x.ordered.Size() + x.lengths.size(alloc.Bytes) }

func (x *text) change(id uint32, old, v value) {
	if length := x.lengths.at(id); length > 0 {
		for word := range wordsOf(old.View()) {
			if x.remove(seed.String(word), word, id) {
				x.ordered.Remove(word, 0)
			}
		}
		x.total -= int64(length)
		x.hashes--
	}
	var length uint32
	for word := range wordsOf(v.View()) {
		code := seed.String(word)
		t := x.find(code, word)
		if t == nil {
			t = x.create(code, word)
			x.ordered.Add(t.text, 0)
		}
		x.add(t, id, true)
		length++
	}
	x.lengths.put(id, length)
	x.total += int64(length)
	x.hashes += int(min(length, 1))
}

// starting returns a term that stands for all the words with a prefix, or nil.
func (x *text) starting(prefix string, ids uint32) *term {
	u := union{ids: ids}
	for word := range x.ordered.Ascend(x.ordered.ByMember(0, skiplist.Including(prefix), skiplist.Bound[string]{})) {
		if !strings.HasPrefix(word, prefix) {
			break
		}
		u.addSet(&x.find(seed.String(word), word).ids)
	}
	if t := (&term{ids: u.set()}); t.ids.len() > 0 {
		return t
	}
	return nil
}

// The usual parameters of BM25.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

// A scorer gives one word's share of a hash's BM25 score.
type scorer struct {
	*term
	lengths         *column[uint32]
	weight, perWord float64
	required        bool // every match has the word
}

func (x *text) scorer(t *term, weight float64, required bool) scorer {
	n, all := float64(t.ids.len()), float64(x.hashes)
	rarity := math.Log(1 + (all-n+0.5)/(n+0.5))
	return scorer{t, &x.lengths, weight * rarity * (saturation + 1), saturation * lengthWeight * all / float64(x.total), required}
}

func (s *scorer) score(id uint32) float64 {
	if !s.required && !s.ids.has(id) {
		return 0
	}
	count := float64(1 + s.repeats[id])
	return s.weight * count / (count + saturation*(1-lengthWeight) + s.perWord*float64(s.lengths.at(id)))
}
