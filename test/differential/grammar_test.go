package differential

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A grammar is testdata/grammar.txt, which explains its notation.
type grammar struct {
	values   map[string]term
	sections map[string]choice
	commands map[string]bool // the names of those that some rule writes
}

// A term appends arguments.
type term func(*expansion)

type expansion struct {
	*rand.Rand
	args  command
	count int // of the latest counted list
}

// A choice holds each alternative as many times as its weight.
type choice []term

func (c choice) expand(x *expansion) { c[x.IntN(len(c))](x) }

var (
	token  = regexp.MustCompile(`"(\\.|[^"\\])*"|[+#=]*\(|[)\[\]{}|~]|[^\s()\[\]{}|~]+`)
	weight = regexp.MustCompile(`^\d+:$`)
	span   = regexp.MustCompile(`^(-?\d+)\.\.(-?\d+)$`)
)

func parseGrammar(t testing.TB, text string) *grammar {
	g := &grammar{values: map[string]term{}, sections: map[string]choice{}, commands: map[string]bool{}}
	var section string
	for line := range strings.Lines(strings.ReplaceAll(text, "\n\t", " ")) {
		p := parser{t, g, token.FindAllString(line, -1)}
		switch {
		case strings.HasPrefix(line, "## "):
			section = p.tokens[1]
		case len(p.tokens) == 0 || line[0] == '#':
		case line[0] == '<':
			name := p.next()
			require.Equal(t, "=", p.next(), line)
			g.values[name] = p.choice("").expand
		default:
			for i, word := range p.tokens {
				if i == 0 || p.tokens[i-1] == ";" || (i == 1 && weight.MatchString(p.tokens[0])) {
					g.commands[strings.ToLower(word)], g.commands[command(p.tokens[i:]).name()] = true, true
				}
			}
			g.sections[section] = append(g.sections[section], p.choice("")...)
		}
	}
	return g
}

type parser struct {
	t       testing.TB
	grammar *grammar
	tokens  []string
}

func (p *parser) peek() string { return command(p.tokens).arg(0) }

func (p *parser) next() string {
	word := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return word
}

func (p *parser) choice(end string) (c choice) {
	for more := true; more; more = p.next() == "|" {
		n := 1
		if weight.MatchString(p.peek()) {
			n, _ = strconv.Atoi(strings.TrimSuffix(p.next(), ":"))
		}
		terms := p.terms(end)
		c = append(c, slices.Repeat(choice{func(x *expansion) {
			for _, t := range terms {
				t(x)
			}
		}}, n)...)
	}
	return c
}

func (p *parser) terms(end string) (terms []term) {
	for p.peek() != end && p.peek() != "|" {
		terms = append(terms, p.term())
	}
	return terms
}

func (p *parser) term() term {
	switch word := p.next(); word {
	case "(":
		return p.choice(")").expand
	case "[":
		return repeat(p.choice("]"), func(x *expansion) int { return x.IntN(5) / 3 })
	case "+(":
		return repeat(p.choice(")"), func(x *expansion) int { return 1 + x.IntN(4) })
	case "++(":
		return repeat(p.choice(")"), func(x *expansion) int { return 1 + x.IntN([]int{10, 10, 30, 30, 140, 600}[x.IntN(6)]) })
	case "=(":
		return repeat(p.choice(")"), func(x *expansion) int { return x.count })
	case "#(":
		return repeat(p.choice(")"), func(x *expansion) int {
			x.count = 1 + x.IntN(3)
			x.args = append(x.args, strconv.Itoa(x.count))
			return x.count
		})
	case "{":
		terms := p.terms("}")
		p.next()
		return func(x *expansion) {
			for _, i := range x.Perm(len(terms)) {
				terms[i](x)
			}
		}
	case "~":
		suffix := p.term()
		return func(x *expansion) {
			n := len(x.args)
			suffix(x)
			x.args = append(x.args[:n-1], strings.Join(x.args[n-1:], ""))
		}
	default:
		return p.word(word)
	}
}

func repeat(c choice, times func(*expansion) int) term {
	return func(x *expansion) {
		for range times(x) {
			c.expand(x)
		}
	}
}

func (p *parser) word(word string) term {
	require.NotEmpty(p.t, word, "a bracket is not closed")
	if bounds := span.FindStringSubmatch(word); bounds != nil {
		low, _ := strconv.Atoi(bounds[1])
		high, _ := strconv.Atoi(bounds[2])
		return func(x *expansion) { x.args = append(x.args, strconv.Itoa(low+x.IntN(high-low+1))) }
	}
	if word[0] == '<' {
		require.Contains(p.t, p.grammar.values, word)
		return p.grammar.values[word]
	}
	if length, ok := strings.CutPrefix(word, "x*"); ok {
		n, err := strconv.Atoi(length)
		require.NoError(p.t, err)
		word = strings.Repeat("x", n)
	}
	spellings := [2]string{word, strings.ToLower(word)}
	if word[0] == '"' {
		text, err := strconv.Unquote(word)
		require.NoError(p.t, err, word)
		spellings = [2]string{text, text}
	}
	return func(x *expansion) { x.args = append(x.args, spellings[x.IntN(8)/7]) }
}
