package wire

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func encode(args ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "*%d\r\n", len(args))
	for _, arg := range args {
		fmt.Fprintf(&b, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return b.String()
}

func readAll(p *Parser, src io.Reader) (requests [][]string, err error) {
	for {
		args, err := p.Read(src)
		if err != nil {
			return requests, err
		}
		var kept []string
		for _, arg := range args {
			kept = append(kept, strings.Clone(arg))
		}
		requests = append(requests, kept)
	}
}

func TestInline(t *testing.T) {
	for input, want := range map[string][]string{
		"PING\r\n":                          {"PING"},
		"\r\n*0\r\n*-5\r\n \t a  b\n":       {"a", "b"},
		`set "a b" 'c\'d\n' ""` + "\n":      {"set", "a b", `c'd\n`, ""},
		`x"\x41\xZZ\n\"\\" y` + "\r\n":      {"xAxZZ\n\"\\", "y"},
		strings.Repeat("a", maxLine) + "\n": {strings.Repeat("a", maxLine)},
	} {
		got, err := readAll(new(Parser), strings.NewReader(input))
		require.Equal(t, io.EOF, err)
		require.Equal(t, [][]string{want}, got)
	}
}

func TestDamage(t *testing.T) {
	long := strings.Repeat("1", maxLine+1)
	for _, c := range []struct {
		parser Parser
		input  string
		want   Error
	}{
		{Parser{}, "*x\r\n", "invalid multibulk length"},
		{Parser{}, "*01\r\n", "invalid multibulk length"},
		{Parser{}, "*3000000000\r\n", "invalid multibulk length"},
		{Parser{}, "*1\r\nfoo\r\n", "expected '$', got 'f'"},
		{Parser{}, "*1\r\n$-1\r\n", "invalid bulk length"},
		{Parser{}, "*1\r\n$536870913\r\n", "invalid bulk length"},
		{Parser{}, "*1\r\n$1\r\nab\r\n", "invalid CRLF in request"},
		{Parser{}, "*" + long, "too big mbulk count string"},
		{Parser{}, "*1\r\n$" + long, "too big bulk count string"},
		{Parser{}, long, "too big inline request"},
		{Parser{}, "a \"b\n", errUnbalanced},
		{Parser{}, "'a'b\n", errUnbalanced},
		{Parser{MaxBulk: 2}, encode("abc"), "invalid bulk length"},
		{Parser{MaxRequest: 40}, encode("", "", ""), "too big request"},
		{Parser{Untrusted: true}, "*11\r\n", "unauthenticated multibulk length"},
		{Parser{Untrusted: true}, "*1\r\n$16385\r\n", "unauthenticated bulk length"},
		{Parser{Strict: true}, "PING", "expected '*', got 'P'"},
		{Parser{Strict: true}, "*0\r\n", "invalid multibulk length"},
		{Parser{Strict: true}, "*2x", "invalid multibulk length"},
	} {
		_, err := c.parser.Read(strings.NewReader(c.input))
		require.Equal(t, c.want, err)
		require.Zero(t, c.parser.Offset())
	}
}

func TestEveryCutIsTornNotDamaged(t *testing.T) {
	first := encode("SET", "k", strings.Repeat("v", 120))
	log := first + encode("DEL", "", "0123456789")
	for cut := range len(log) {
		p := Parser{Strict: true}
		got, err := readAll(&p, strings.NewReader(log[:cut]))
		require.Len(t, got, cut/len(first))
		require.EqualValues(t, len(got)*len(first), p.Offset())
		if cut%len(first) == 0 {
			require.Equal(t, io.EOF, err)
		} else {
			require.Equal(t, io.ErrUnexpectedEOF, err, cut)
		}
	}
}

type choppy struct {
	io.Reader
	rng *rand.Rand
}

func (c choppy) Read(b []byte) (int, error) {
	return c.Reader.Read(b[:min(len(b), 1+c.rng.IntN(1<<c.rng.IntN(19)))])
}

func TestRequestsOfAllSizes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var want [][]string
	var input strings.Builder
	for range 400 {
		var args []string
		scale := rng.IntN(19)
		for range 1 + rng.IntN(1<<rng.IntN(min(19-scale, 13))) {
			args = append(args, strings.Repeat(string('a'+rng.Int32N(26)), rng.IntN(1<<scale)))
		}
		want = append(want, args)
		input.WriteString(encode(args...))
	}
	var p Parser
	got, err := readAll(&p, choppy{strings.NewReader(input.String()), rng})
	require.Equal(t, io.EOF, err)
	require.Equal(t, want, got)
	require.EqualValues(t, input.Len(), p.Offset())
	require.LessOrEqual(t, cap(p.buf), steadyBuffer)
}

func TestLengthsAreNotTrusted(t *testing.T) {
	var p Parser
	_, err := p.Read(strings.NewReader("*2000000000\r\n$500000000\r\n" + strings.Repeat("x", 1<<17)))
	require.Equal(t, io.ErrUnexpectedEOF, err)
	require.LessOrEqual(t, cap(p.buf), 1<<19)
	require.Zero(t, cap(p.args))
}

func FuzzParser(f *testing.F) {
	f.Add(encode("SET", "k", "0123456789")+"*0\r\nGET \"\\x6b\" 'a'\n*1\r\n$5", false)
	f.Add(encode("a", "")+"*1\r\n$1\r\nabc", true)
	f.Fuzz(func(t *testing.T, input string, strict bool) {
		whole, bytewise := Parser{Strict: strict}, Parser{Strict: strict}
		want, wantErr := readAll(&whole, strings.NewReader(input))
		got, err := readAll(&bytewise, iotest.OneByteReader(strings.NewReader(input)))
		require.Equal(t, want, got)
		require.Equal(t, wantErr, err)
		require.Equal(t, whole.Offset(), bytewise.Offset())
		if strict {
			var again strings.Builder
			for _, args := range got {
				again.WriteString(encode(args...))
			}
			require.Equal(t, input[:whole.Offset()], again.String())
		}
	})
}

func BenchmarkParser(b *testing.B) {
	input := strings.Repeat(encode("SET", "key:000000001234", "a value of 32 bytes, more or less"), 1000)
	var p Parser
	var src strings.Reader
	for b.Loop() {
		if _, err := p.Read(&src); err != nil {
			src.Reset(input)
		}
	}
}
