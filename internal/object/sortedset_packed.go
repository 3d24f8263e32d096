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

func isWhole(score float64) bool { return math.Abs(score) <= 1<<53 && score == math.Trunc(score) }

// packScore spells a score as Redis does, in buf if it needs text.
func packScore(buf []byte, score float64) ziplist.Value {
	if isWhole(score) {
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
	const fractionSize = 21 // as for 17 digits, a point and a sign
	size := 0
	for _, e := range elements {
		size += ziplist.String(e.Member).EncodedLen()
		if isWhole(e.Score) {
			size += ziplist.Int(int64(e.Score)).EncodedLen()
		} else {
			size += fractionSize
		}
	}
	p.list.Grow(size)
	var buf [32]byte
	for _, e := range elements {
		p.list.Append(ziplist.String(e.Member), packScore(buf[:0], e.Score))
	}
	p.list.Clip()
}

// inspect reports whether loaded elements have scores and are in order, and
// whether they can also stay as they are: within the limits, and with no whole
// score, such as -0, left as text.
func (p *packedScores) inspect(lim *Limits) (ordered, ready bool) {
	ready = p.len() <= lim.SortedSetEntries && p.list.EncodedLen() <= maxPackedBytes
	var before ziplist.Value
	var a, b [number.MaxIntLen]byte
	low := math.NaN()
	for member, value := range p.list.Pairs() {
		score := unpackScore(value)
		if math.IsNaN(score) || score < low || score == low && textOf(a[:0], member) < textOf(b[:0], before) {
			return false, false
		}
		_, isInt := value.Int()
		ready = ready && (isInt || !isWhole(score)) && member.Len() <= lim.SortedSetValue
		before, low = member, score
	}
	return true, ready
}

// find returns ziplist.End for a member that is absent.
func (p *packedScores) find(member string) (at ziplist.Cursor, rank int, score float64) {
	if at, rank = p.list.Locate(p.list.First(), ziplist.String(member), 2); at != ziplist.End {
		score = unpackScore(p.list.At(p.list.Next(at)))
	}
	return at, rank, score
}

func (p *packedScores) rank(member string) (rank int, score float64, found bool) {
	at, rank, score := p.find(member)
	if at == ziplist.End {
		return 0, 0, false
	}
	return rank, score, true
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
	switch {
	case through && math.IsInf(bound, 1):
		return p.len()
	case !through && math.IsInf(bound, -1):
		return 0
	}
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
