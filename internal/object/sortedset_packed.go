package object

import (
	"math"
	"strings"

	"github.com/inred-go/inred/internal/number"
	"github.com/inred-go/inred/internal/view"
	"github.com/inred-go/inred/ziplist"
)

// scoredOverhead is more than a score and the framing of two entries take.
const scoredOverhead = 48

// packedScores is a small sorted set: member, score, member, score, in order.
type packedScores struct{ list ziplist.List }

// packScore spells a score as Redis does, in buf if it needs text.
func packScore(buf []byte, score float64) ziplist.Value {
	if math.Abs(score) <= 1<<53 && score == math.Trunc(score) {
		return ziplist.Int(int64(score))
	}
	return ziplist.String(view.String(number.AppendFloat(buf, score)))
}

// unpackScore returns NaN for a value that is no score.
func unpackScore(v ziplist.Value) float64 {
	if n, ok := v.Int(); ok {
		return float64(n)
	}
	if score, ok := number.ParseFloat(v.View()); ok {
		return score
	}
	return math.NaN()
}

// textOf returns a view of v's text, in buf if v is an integer.
func textOf(buf []byte, v ziplist.Value) string {
	if _, ok := v.Int(); ok {
		return view.String(v.AppendTo(buf))
	}
	return v.View()
}

func (p *packedScores) len() int { return p.list.Len() / 2 }

func (p *packedScores) fits(lim *Limits, member string) bool {
	return p.len() < lim.SortedSetEntries && len(member) <= lim.SortedSetValue &&
		len(member) <= maxPackedBytes-p.list.EncodedLen()
}

// load fills an empty set with distinct elements that are in order.
func (p *packedScores) load(elements []Scored) {
	var buf [32]byte
	for _, e := range elements {
		p.list.Append(ziplist.String(e.Member), packScore(buf[:0], e.Score))
	}
	p.list.Clip()
}

func (p *packedScores) find(member string) (at ziplist.Cursor, score float64, found bool) {
	if at = p.list.Find(ziplist.String(member), 2); at == ziplist.End {
		return at, 0, false
	}
	return at, unpackScore(p.list.At(p.list.Next(at))), true
}

func (p *packedScores) rank(member string) (rank int, score float64, found bool) {
	at, score, found := p.find(member)
	for c := p.list.First(); found && c != at; c = p.list.Skip(c, 2) {
		rank++
	}
	return rank, score, found
}

// search returns the place and rank of the first element that is not before
// some point in the order. It bisects, because stepping over a score is much
// cheaper than parsing it.
func (p *packedScores) search(before func(member ziplist.Value, score float64) bool) (at ziplist.Cursor, rank int) {
	at = p.list.First()
	for n := p.len(); n > 0; {
		half := n / 2
		member, c := p.list.Read(p.list.Skip(at, 2*half))
		score, next := p.list.Read(c)
		if before(member, unpackScore(score)) {
			at, rank, n = next, rank+half+1, n-half-1
		} else {
			n = half
		}
	}
	return at, rank
}

// seek finds the first element that is not before e, or if through is set, after it.
func (p *packedScores) seek(e Scored, through bool) (at ziplist.Cursor, rank int) {
	return p.search(func(member ziplist.Value, score float64) bool {
		if score != e.Score {
			return score < e.Score
		}
		var buf [number.MaxIntLen]byte
		order := strings.Compare(textOf(buf[:0], member), e.Member)
		return order < 0 || through && order == 0
	})
}

func (p *packedScores) rankOfScore(bound float64, through bool) int {
	_, rank := p.search(func(_ ziplist.Value, score float64) bool {
		return score < bound || through && score == bound
	})
	return rank
}

// insert adds a member that is absent.
func (p *packedScores) insert(e Scored) {
	var buf [32]byte
	at := ziplist.End
	if last := p.list.Last(); last != ziplist.End && unpackScore(p.list.At(last)) >= e.Score {
		at, _ = p.seek(e, false)
	}
	p.list.Insert(at, ziplist.String(e.Member), packScore(buf[:0], e.Score))
}

func (p *packedScores) remove(member string) bool {
	at := p.list.Find(ziplist.String(member), 2)
	if at != ziplist.End {
		p.list.Delete(at, 2)
	}
	return at != ziplist.End
}

// values yields the elements of a span of ranks that exist.
func (p *packedScores) values(s rankSpan, reverse bool, yield func(member, score ziplist.Value) bool) {
	if s.Len() == 0 {
		return
	}
	first := s.From
	if reverse {
		first = s.To - 1
	}
	at := p.list.Seek(2 * first)
	for left := s.Len(); left > 0; left-- {
		member, c := p.list.Read(at)
		score, next := p.list.Read(c)
		if !yield(member, score) {
			return
		}
		if reverse && left > 1 {
			next = p.list.Prev(p.list.Prev(at))
		}
		at = next
	}
}

func (p *packedScores) walk(s rankSpan, reverse bool, yield func(string, float64) bool) {
	p.values(s, reverse, func(member, score ziplist.Value) bool { return yield(member.View(), unpackScore(score)) })
}

// walkKept yields copies of the members, which share an allocation.
func (p *packedScores) walkKept(s rankSpan, reverse bool, yield func(string, float64) bool) {
	arena := make(textArena, 0, p.list.EncodedLen()/max(p.len(), 1)*s.Len())
	p.values(s, reverse, func(member, score ziplist.Value) bool { return yield(arena.keep(member), unpackScore(score)) })
}
