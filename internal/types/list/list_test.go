package list

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types/internal/versiontest"
	"github.com/inred-go/inred/test/redistest"
)

// listScript draws commands, runs them on a List and notes what Redis must say.
type listScript struct {
	*rand.Rand
	lim      value.Limits
	list     *List
	longest  int
	commands [][]string
	answers  []string
}

func (s *listScript) value() string {
	if s.IntN(3) == 0 {
		return strconv.Itoa(s.IntN(4) << (8 * s.IntN(3)))
	}
	if s.IntN(200) == 0 {
		return strings.Repeat("L", 8185+s.IntN(10))
	}
	return strings.Repeat("v", s.IntN(8)*s.longest/7)
}

func (s *listScript) index() int { return s.IntN(2*s.list.Len()+5) - s.list.Len() - 2 }

// expect notes a command, and an answer in which nothing and nil look alike.
func (s *listScript) expect(answer any, command ...any) {
	args := make([]string, len(command))
	for i, arg := range command {
		args[i] = fmt.Sprint(arg)
	}
	s.commands = append(s.commands, args)
	s.answers = append(s.answers, strings.Trim(fmt.Sprint(answer), "[]"))
}

func (s *listScript) step(growing bool) {
	l, lim, side, v := s.list, &s.lim, Side(s.IntN(2)), s.value()
	i, j, n := s.index(), s.index(), s.IntN(4)
	letter, words := "LR"[side:side+1], [...]string{"LEFT", "RIGHT"}
	switch op := s.IntN(12); {
	case l.Len() == 0 || op < 4 && growing:
		w := s.value()
		s.expect(l.Push(lim, side, v, w), letter+"PUSH", "k", v, w)
	case op < 3:
		got, _ := l.Pop(lim, side)
		s.expect(got, letter+"POP", "k")
	case op < 5:
		s.expect(l.PopN(lim, side, n), letter+"POP", "k", n)
	case op == 5:
		pivot := s.value()
		s.expect(l.Insert(lim, side, pivot, v), "LINSERT", "k", [...]string{"BEFORE", "AFTER"}[side], pivot, v)
	case op == 6:
		// Redis lets a longer element swell its node, and we do not.
		if old, ok := l.Index(i); ok && (len(v) < len(old)-2 && len(old) < 8000 || l.Nodes() == 1 && l.large == nil && len(v) < 100) {
			l.Set(lim, i, v)
			s.expect("OK", "LSET", "k", i, v)
		}
	case op == 7:
		s.expect(l.Remove(lim, n-2, v), "LREM", "k", n-2, v)
	case op == 8 && !growing:
		l.Trim(lim, n, j)
		s.expect("OK", "LTRIM", "k", n, j)
	case op == 9:
		got, _ := l.Move(lim, l, side, Side(n%2))
		s.expect(got, "LMOVE", "k", "k", words[side], words[n%2])
	case op == 10:
		rank := (1 + s.IntN(3)) * (1 - 2*int(side))
		s.expect(l.Positions(v, rank, n, max(i, 0)), "LPOS", "k", v, "RANK", rank, "COUNT", n, "MAXLEN", max(i, 0))
	default:
		got, _ := l.Index(i)
		s.expect(got, "LINDEX", "k", i)
		s.expect(l.Range(i, j), "LRANGE", "k", i, j)
	}
	if l.Len() == 0 {
		s.list = new(List)
	} else {
		s.expect(l.Encoding(), "OBJECT", "ENCODING", "k")
	}
}

func TestListAnswersAndConvertsAsRedisDoes(t *testing.T) {
	server := redistest.Start(t)
	for seed, c := range []struct{ size, depth, longest int }{
		{0, 0, 7}, {1, 0, 7}, {4, 1, 70}, {7, 0, 7}, {16, 2, 2000}, {-1, 0, 700}, {-1, 1, 300}, {-2, 0, 1500}, {-9, 0, 7000},
	} {
		s := listScript{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), list: new(List), longest: c.longest}
		s.lim.ListSize, s.lim.ListCompressDepth = c.size, c.depth
		s.expect("OK", "FLUSHALL")
		s.expect("OK", "CONFIG", "SET", "list-max-listpack-size", c.size, "list-compress-depth", c.depth)
		for i := range 2000 {
			s.step(i%150 < 100)
		}
		for i, reply := range server.Pipeline(s.commands) {
			if got := reply.Text + strings.Join(reply.Strings(), " "); got != s.answers[i] {
				t.Fatalf("%+v, step %d: after %.12q Redis says %.80q, not %.80q", c, i, s.commands[max(i-4, 0):i+1], got, s.answers[i])
			}
		}
	}
}

func TestListAnswersDoNotDependOnEncoding(t *testing.T) {
	for _, size := range []int{0, 2, 5, -2, math.MaxInt, math.MinInt} {
		lim, l := &value.Limits{ListSize: size}, new(List)
		assert.Equal(t, 3, l.Push(lim, Left, "1", "b", "a"))
		assert.Equal(t, 6, l.Push(lim, Right, "b", "", "1"))
		assert.Equal(t, 7, l.Insert(lim, Right, "1", "01"))
		assert.Equal(t, -1, l.Insert(lim, Left, "z", "y"))
		assert.True(t, l.Set(lim, -2, "b"))
		assert.False(t, l.Set(lim, math.MinInt, "b"))
		all := []string{"a", "b", "1", "01", "b", "b", "1"}
		assert.Equal(t, all, l.Range(math.MinInt, math.MaxInt))
		assert.Empty(t, l.Range(0, -8))
		assert.Equal(t, []int{4, 1}, l.Positions("b", -2, 0, 0))
		assert.Empty(t, l.Positions("b", math.MinInt, 0, math.MaxInt))

		clone := l.Clone().(*List)
		assert.Equal(t, 2, l.Remove(lim, -2, "b"))
		assert.Equal(t, 2, l.Remove(lim, math.MinInt, "1"))
		assert.Equal(t, 1, l.Trim(lim, 1, math.MaxInt))
		assert.Equal(t, []string{"01", "b"}, l.PopN(lim, Right, math.MaxInt))
		_, ok := l.Move(lim, clone, Left, Left)
		assert.False(t, ok)
		assert.Equal(t, new(List).Encoding(), l.Encoding())
		assert.Equal(t, all, append([]string(nil), clone.Range(0, -1)...))
	}
}

func TestListSurvivesItsListpacks(t *testing.T) {
	lim := value.DefaultLimits()
	for encoding, values := range map[string][][]string{
		"listpack":  {{"a"}, slices.Repeat([]string{"0123456789"}, 600)},
		"quicklist": {{strings.Repeat("x", 9000)}, slices.Repeat([]string{"0123456789"}, 700)},
	} {
		for _, values := range values {
			l := New(&lim, values)
			loaded := versiontest.Reload(t, l).(*List)
			assert.Equal(t, l.Nodes(), loaded.Nodes())
			assert.Equal(t, values, loaded.Range(0, -1))
			assert.Equal(t, encoding, l.Encoding())
			assert.Equal(t, encoding, loaded.Encoding())
		}
	}
}

func TestListRangeSharesAllocations(t *testing.T) {
	lim := value.DefaultLimits()
	for _, n := range []int{100, 1000} {
		l := New(&lim, slices.Repeat([]string{"sixteen bytes..."}, n))
		assert.Equal(t, 2.0, testing.AllocsPerRun(10, func() { l.Range(0, 99) }))
		got := l.Range(0, 0)
		l.Set(&lim, 0, "SIXTEEN BYTES...")
		assert.Equal(t, []string{"sixteen bytes..."}, got)
	}
}
