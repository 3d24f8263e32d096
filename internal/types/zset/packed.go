package zset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/arena"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/ziplist"
)

// scoredOverhead is more than a score and the framing of two entries take.
const scoredOverhead = 48

// packedScores is a small sorted set: member, score, member, score, in order.
type packedScores struct{ list listpack.Pairs }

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
	return parseScore(v.View())
}

func parseScore(text string) float64 {
	if score, ok := number.ParseFloat(text); ok {
		return score
	}
	return math.NaN()
}

// textOf returns a view of v's text, in buf if v is an integer.
func textOf(buf []byte, v pack.Value) string {
	if v.IsInt {
		return view.String(v.AppendTo(buf))
	}
	return v.Str
}

func (p *packedScores) len() int { return p.list.Len() }

func (p *packedScores) fits(lim *value.Limits, member string) bool {
	return p.len() < lim.SortedSetEntries && len(member) <= lim.SortedSetValue &&
		len(member) <= listpack.MaxBytes-p.list.Zip().EncodedLen()
}

// load fills an empty set with distinct elements that are in order.
func (p *packedScores) load(elements []Scored) {
	values := slices.Grow(make([]ziplist.Value, 0, 64), 2*len(elements))
	var texts []byte // of the scores that need it; growing leaves earlier ones where they are
	for _, e := range elements {
		score := ziplist.Int(int64(e.Score))
		if !isWhole(e.Score) {
			start := len(texts)
			texts = number.AppendFloat(texts, e.Score)
			score = ziplist.String(view.String(texts[start:]))
		}
		values = append(values, ziplist.String(e.Member), score)
	}
	var list ziplist.List
	list.Append(values...)
	list.Clip()
	p.list = listpack.PairsOf(&list)
}

// inspect reports whether loaded elements have scores and are in order, and
// whether they are plain: with no whole score, such as -0, left as text.
func (p *packedScores) inspect() (ordered, plain bool) {
	b, before, low := listpack.Entries(p.list.Zip()), 0, math.NaN()
	plain = true
	for at := 0; at < len(b); {
		value, next := pack.Read(b, pack.Next(b, at))
		score := float64(value.Int)
		if !value.IsInt {
			score = parseScore(value.Str)
			plain = plain && !isWhole(score)
		}
		if math.IsNaN(score) || score < low || score == low && precedes(b, at, before) {
			return false, false
		}
		before, low, at = at, score, next
	}
	return true, plain
}

// precedes reports whether the text of the entry at b[i] sorts before that at b[j].
func precedes(b []byte, i, j int) bool {
	var bufs [2][number.MaxIntLen]byte
	first, _ := pack.Read(b, i)
	second, _ := pack.Read(b, j)
	return textOf(bufs[0][:0], first) < textOf(bufs[1][:0], second)
}

// find returns ziplist.End for a member that is absent.
func (p *packedScores) find(member string) (at ziplist.Cursor, rank int, score float64) {
	at, rank = p.list.Find(member)
	if at != ziplist.End {
		score = unpackScore(p.list.Zip().At(p.list.Zip().Next(at)))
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

// A place is a gap between elements: the cursor and the rank of what follows.
type place struct {
	at   ziplist.Cursor
	rank int
}

func (p *packedScores) front() place { return place{at: p.list.Zip().First()} }

// A point is a position in the order: just before an element, which need not
// exist, or just after it. If anyMember is set it is beside all that have the score.
type point struct {
	Scored
	after, anyMember bool
}

// search returns the place of a point, or from if it is before that. It bisects,
// because stepping over a score is much cheaper than parsing it.
func (p *packedScores) search(from place, to point) place {
	b := p.list.Zip().Bytes()
	var buf [number.MaxIntLen]byte
	for n := p.len() - from.rank; n > 0; {
		half := n / 2
		member, at := pack.Read(b, int(p.list.SeekFrom(from.at, from.rank, from.rank+half)))
		value, next := pack.Read(b, at)
		score := float64(value.Int)
		if !value.IsInt {
			score = parseScore(value.Str)
		}
		order := cmp.Compare(score, to.Score)
		if order == 0 && !to.anyMember {
			order = strings.Compare(textOf(buf[:0], member), to.Member)
		}
		if order < 0 || order == 0 && to.after {
			from, n = place{ziplist.Cursor(next), from.rank + half + 1}, n-half-1
		} else {
			n = half
		}
	}
	return from
}

// between returns the ranks from one point to another.
func (p *packedScores) between(low, high point) rankSpan {
	from := p.front()
	if low.after || !low.anyMember || !math.IsInf(low.Score, -1) {
		from = p.search(from, low)
	}
	if high.after && high.anyMember && math.IsInf(high.Score, 1) {
		return rankSpan{From: from.rank, To: p.len()}
	}
	return rankSpan{From: from.rank, To: p.search(from, high).rank}
}

// insert adds a member that is absent.
func (p *packedScores) insert(e Scored) {
	var buf [32]byte
	to := place{ziplist.End, p.len()}
	if last := p.list.Zip().Last(); last != ziplist.End && unpackScore(p.list.Zip().At(last)) >= e.Score {
		if found := p.search(p.front(), point{Scored: e}); found.rank < to.rank {
			to = found
		}
	}
	p.list.Insert(to.at, to.rank, ziplist.String(e.Member), packScore(buf[:0], e.Score))
}

func (p *packedScores) remove(member string) bool {
	at, rank := p.list.Find(member)
	if at != ziplist.End {
		p.list.Delete(at, rank, 1)
	}
	return at != ziplist.End
}

// at returns the place of the element with this rank, and the element.
func (p *packedScores) at(rank int) (ziplist.Cursor, Scored) {
	at := p.list.Seek(rank)
	member, c := p.list.Zip().Read(at)
	return at, Scored{p.list.Text(member), unpackScore(p.list.Zip().At(c))}
}

// scoreRange returns the lowest and the highest score of a set that is not empty.
func (p *packedScores) scoreRange() (low, high float64) {
	return unpackScore(p.list.Zip().At(p.list.Zip().Next(p.list.Zip().First()))), unpackScore(p.list.Zip().At(p.list.Zip().Last()))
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
	at := p.list.Seek(first)
	for left := s.Len(); left > 0; left-- {
		member, c := p.list.Zip().Read(at)
		score, next := p.list.Zip().Read(c)
		if !yield(member, score) {
			return
		}
		if reverse && left > 1 {
			next = p.list.Zip().Prev(p.list.Zip().Prev(at))
		}
		at = next
	}
}

func (p *packedScores) walk(s rankSpan, reverse bool, yield func(string, float64) bool) {
	p.values(s, reverse, func(member, score ziplist.Value) bool { return yield(member.View(), unpackScore(score)) })
}

// walkKept yields members that stay valid.
func (p *packedScores) walkKept(s rankSpan, reverse bool, yield func(string, float64) bool) {
	copies := arena.Arena{BlockSize: p.list.Zip().EncodedLen() / max(p.len(), 1) * s.Len()}
	p.values(s, reverse, func(member, score ziplist.Value) bool {
		return yield(p.list.TextIn(&copies, member), unpackScore(score))
	})
}
