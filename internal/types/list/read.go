package list

import (
	"slices"

	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/internal/types/internal/listpack"
	"github.com/inred-go/inred/ziplist"
)

// listChunkBytes bounds the memory that keeping one string of a result pins.
const listChunkBytes = 8 << 10

// walk visits the elements from start up to end, beginning at one side.
func (l *List) walk(start, end int, from Side, visit func(ziplist.Value) bool) {
	switch {
	case l.large != nil && from == Left:
		l.large.Views(start, end)(visit)
	case l.large != nil:
		l.large.ViewsBackward(start, end)(visit)
	case from == Left:
		for c := l.small.Seek(start); start < end; start++ {
			var v ziplist.Value
			v, c = l.small.Read(c)
			if !visit(v) {
				return
			}
		}
	default:
		for c := l.small.Seek(end - 1); start < end && visit(l.small.At(c)); end-- {
			c = l.small.Prev(c)
		}
	}
}

// Range returns the elements from start to stop inclusive, as LRANGE does.
// Neighbouring strings share an allocation of up to 8 KiB.
func (l *List) Range(start, stop int) []string {
	from, to := l.span(start, stop)
	return l.collect(from, to, Left)
}

func (l *List) collect(start, end int, from Side) []string {
	if start == end {
		return nil
	}
	if l.large == nil && l.small.EncodedLen() <= listChunkBytes {
		b := listpack.Entries(&l.small)
		b = b[pack.Seek(b, 0, start, l.Len()):]
		out := listpack.Unpack(b[:pack.Seek(b, 0, end-start, l.Len()-start)], end-start, 1, false)
		if from == Right {
			slices.Reverse(out)
		}
		return out
	}
	out := make([]string, 0, end-start)
	var chunk []byte
	copied := 0
	l.walk(start, end, from, func(v ziplist.Value) bool {
		n := v.Len()
		copied += n
		if n > cap(chunk)-len(chunk) {
			// Expect the elements to come to be like those so far.
			mean := min(copied/(len(out)+1)+1, listChunkBytes)
			rest := min(cap(out)-len(out)-1, listChunkBytes) * mean
			chunk = make([]byte, 0, max(n, min(n+rest, listChunkBytes)))
		}
		chunk = v.AppendTo(chunk[len(chunk):])
		out = append(out, view.String(chunk))
		return true
	})
	return out
}

// Pos returns the index of match number rank among the elements that equal
// value, or false if there is none. A negative rank counts matches from the
// back; it must not be zero. Unless maxLen is zero, Pos looks at no more
// elements than that.
func (l *List) Pos(value string, rank, maxLen int) (index int, ok bool) {
	l.matches(value, rank, maxLen, func(i int) bool {
		index, ok = i, true
		return false
	})
	return index, ok
}

// Positions is Pos for up to count matches from that one on, or all of them if
// count is zero.
func (l *List) Positions(value string, rank, count, maxLen int) (indexes []int) {
	l.matches(value, rank, maxLen, func(i int) bool {
		indexes = append(indexes, i)
		return len(indexes) != count
	})
	return indexes
}

func (l *List) matches(value string, rank, maxLen int, visit func(int) bool) {
	length := l.Len()
	if maxLen <= 0 || maxLen > length {
		maxLen = length
	}
	early := rank - 1 // matches to pass over
	if rank < 0 {
		early = -1 - rank
	}
	match := func(i int) bool {
		early--
		return early >= 0 || visit(i)
	}
	switch want := ziplist.String(value); {
	case rank < 0:
		i := length
		l.walk(length-maxLen, length, Right, func(v ziplist.Value) bool {
			i--
			return v != want || match(i)
		})
	case l.large != nil:
		l.large.Indexes(value, maxLen)(match)
	default:
		for c, i := l.small.First(), 0; ; c, i = l.small.Next(c), i+1 {
			var passed int
			c, passed = l.small.Locate(c, want, 1)
			i += passed
			if c == ziplist.End || i >= maxLen || !match(i) {
				return
			}
		}
	}
}
