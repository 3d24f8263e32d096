package ft

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/search"
)

// The limits of a query.
const (
	maxLength     = 64 << 10 // in bytes, with each parameter as often as it is used
	maxDepth      = 32
	maxConditions = 1024 // a list of tags is one
)

const (
	spaces = " \t\r\n"
	quotes = `"'`
	// marks have a meaning in a query, and so end a word.
	marks = `(){}[]|@"~%*$-=`
	// punctuation has none, and parts words as space does.
	punctuation = `,.;:!?#^&+/<>`
)

// A parser reads RediSearch's queries:
//
//	union     = terms {"|" terms}
//	terms     = term {term}
//	term      = "-" term | "(" union ")" | "*" | word ["*"] | "@" condition
//	condition = field {"|" field} ":" term | field ":{" tag {"|" tag} "}"
//	          | field ":[" bounds "]" | field operator number
//
// It keeps its first error, and then finds itself at the end of the text.
type parser struct {
	text    string
	at      int
	dialect int
	params  map[string]string

	depth, conditions, expanded int
	err                         error
}

func (p *parser) setParams(pairs []string) error {
	if len(pairs)%2 != 0 {
		return command.Error("ERR PARAMS takes pairs of a name and a value")
	}
	p.params = map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		p.params[pair[0]] = pair[1]
	}
	return nil
}

func (p *parser) fail(err error) { p.err, p.at = cmp.Or(p.err, err), len(p.text) }

func (p *parser) syntax(why string) {
	p.fail(command.Errorf("ERR Syntax error at offset %d near %.20q: %s", p.at, p.rest(), why))
}

func (p *parser) parse() search.Query {
	if p.dialect < 1 || p.dialect > 4 {
		p.fail(command.Error("ERR DIALECT is from 1 to 4"))
	}
	p.expand(len(p.text))
	q := p.union(nil)
	if p.rest() != "" {
		p.syntax("nothing is open here")
	}
	return q
}

func (p *parser) expand(bytes int) {
	p.expanded += bytes
	if p.expanded > maxLength {
		p.fail(command.Errorf("ERR a query has at most %d bytes", maxLength))
	}
}

// counted notes one more condition.
func (p *parser) counted(q search.Query) search.Query {
	p.conditions++
	if p.conditions > maxConditions {
		p.fail(command.Errorf("ERR a query has at most %d conditions", maxConditions))
	}
	return q
}

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) skip(set string) { p.at = len(p.text) - len(strings.TrimLeft(p.rest(), set)) }

// sees reports whether one of some bytes comes next.
func (p *parser) sees(set string) bool {
	return p.at < len(p.text) && strings.IndexByte(set, p.text[p.at]) >= 0
}

// accept takes a mark if it comes next, after any space.
func (p *parser) accept(mark string) bool {
	p.skip(spaces)
	found := strings.HasPrefix(p.rest(), mark)
	if found {
		p.at += len(mark)
	}
	return found
}

func (p *parser) expect(mark string) {
	if !p.accept(mark) {
		p.syntax("expected " + mark)
	}
}

// until reads up to one of some bytes. A backslash makes the next one ordinary.
func (p *parser) until(stops string) string {
	var text []byte
	for ; p.at < len(p.text) && !p.sees(stops); p.at++ {
		if p.text[p.at] == '\\' && p.at+1 < len(p.text) {
			p.at++
		}
		text = append(text, p.text[p.at])
	}
	return string(text)
}

func (p *parser) name() string {
	name := p.until(spaces + marks + punctuation + "'")
	if name == "" {
		p.syntax("expected a name")
	}
	return name
}

func (p *parser) param(name string) string {
	value, ok := p.params[name]
	if !ok {
		p.fail(command.Errorf("ERR No such parameter %.100q", name))
	}
	p.expand(len(value))
	return value
}

// union reads alternatives, whose words are sought in some fields, or in all for nil.
func (p *parser) union(fields []string) search.Query {
	var parts []search.Query
	for {
		start := p.at
		q, n := p.terms(fields)
		parts = append(parts, q)
		// Dialect 1 groups these in ways of its own, so ask rather than guess.
		if first := strings.TrimLeft(p.text[start:p.at], spaces); p.dialect == 1 && (p.sees("|") && reaches(first) || n > 1 && (p.sees("|") || len(parts) > 1)) {
			p.syntax("put parentheses around what | joins, or use DIALECT 2")
		}
		if !p.accept("|") {
			return search.Or(parts...)
		}
	}
}

// reaches reports whether a term starts with a sign that could apply to what follows it.
func reaches(term string) bool {
	term = strings.TrimRight(term, spaces)
	return strings.HasPrefix(term, "-") || strings.HasPrefix(term, "@") && !strings.ContainsAny(term[len(term)-1:], ")]}")
}

func (p *parser) terms(fields []string) (q search.Query, n int) {
	var parts []search.Query
	for {
		parts = append(parts, p.term(fields))
		p.skip(spaces + punctuation)
		if p.rest() == "" || p.sees("|)") {
			return search.And(parts...), len(parts)
		}
	}
}

// operand reads what a minus or a field applies to. In dialect 1 that is a whole run of words.
func (p *parser) operand(fields []string) search.Query {
	seesWord := func() bool {
		p.skip(spaces + punctuation)
		return p.rest() != "" && !p.sees(marks)
	}
	if p.dialect > 1 || !seesWord() {
		return p.term(fields)
	}
	var parts []search.Query
	for seesWord() {
		parts = append(parts, p.term(fields))
	}
	return search.And(parts...)
}

func (p *parser) term(fields []string) (q search.Query) {
	p.depth++
	defer func() { p.depth-- }()
	p.skip(spaces + punctuation)
	switch {
	case p.depth > maxDepth:
		p.fail(command.Errorf("ERR a query nests at most %d deep", maxDepth))
	case p.accept("-"):
		return search.Not(p.operand(fields))
	case p.accept("("):
		q = p.union(fields)
		p.expect(")")
	case p.accept("@"):
		return p.condition(fields)
	case p.accept("*"):
		if p.rest() != "" && !p.sees(spaces+marks) {
			p.fail(unsupported("matching a suffix or an infix (*word)"))
		}
		return p.counted(search.All())
	case p.sees("%"):
		p.fail(unsupported("fuzzy matching (%word%)"))
	case p.sees("~"):
		p.fail(unsupported("an optional term (~word)"))
	case p.accept("=>"):
		p.fail(unsupported("a vector query or an attribute (=>)"))
	case p.accept("w'"):
		p.fail(unsupported("a wildcard (w'pattern')"))
	case p.accept("ismissing("):
		p.fail(unsupported("ismissing"))
	default:
		return p.word(fields)
	}
	return q
}

func (p *parser) word(fields []string) search.Query {
	var word string
	switch {
	case p.accept("$"):
		word = p.param(p.name())
	case p.sees(quotes):
		word = p.quoted()
		if isPhrase(word) {
			p.fail(unsupported("an exact phrase"))
		}
	default:
		word = p.bareWord()
	}
	match := search.Words
	if p.sees("*") {
		p.at++
		match = search.Prefix
	}
	if fields == nil {
		return p.counted(match("", word))
	}
	var parts []search.Query
	for i := 0; i < len(fields) && p.err == nil; i++ {
		p.expand(len(word) * min(i, 1))
		parts = append(parts, p.counted(match(fields[i], word)))
	}
	return search.Or(parts...)
}

// bareWord reads a word, in which an apostrophe opens no quotation unless it follows punctuation.
func (p *parser) bareWord() string {
	var word strings.Builder
	for {
		word.WriteString(p.until(spaces + marks + "'"))
		if !p.sees("'") || strings.Contains(punctuation, p.text[p.at-1:p.at]) {
			break
		}
		word.WriteByte('\'')
		p.at++
	}
	if word.Len() == 0 {
		p.syntax("expected a word")
	}
	return word.String()
}

// quoted reads from the quotation mark that comes next to its like.
func (p *parser) quoted() string {
	quote := p.rest()[:1]
	p.at++
	text := p.until(quote)
	p.expect(quote)
	return text
}

// isPhrase reports whether package search would find several words in a text.
func isPhrase(text string) bool {
	count := 0
	for segments := words.FromString(text); segments.Next(); {
		if strings.ContainsFunc(segments.Value(), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
			count++
		}
	}
	return count > 1
}

func (p *parser) condition(outer []string) search.Query {
	fields := []string{p.name()}
	for p.sees("|") {
		p.at++
		fields = append(fields, p.name())
	}
	if outer != nil {
		p.syntax("a field within a field")
	}
	if len(fields) > 1 {
		p.expect(":")
		return p.operand(fields)
	}
	switch field := fields[0]; {
	case !p.accept(":"):
		return p.comparison(field)
	case p.accept("{"):
		return p.tags(field)
	case p.accept("["):
		inside := p.until("]")
		p.expect("]")
		return p.bounds(field, strings.FieldsFunc(inside, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }))
	}
	return p.operand(fields)
}

func (p *parser) tags(field string) search.Query {
	var tags []string
	for more := true; more; more = p.accept("|") {
		switch {
		case p.accept("$"):
			tags = append(tags, p.param(p.name()))
		case p.accept("w'"):
			p.fail(unsupported("a wildcard (w'pattern')"))
		case p.sees(quotes):
			tags = append(tags, p.quoted())
		case p.sees("|}"):
			p.syntax("expected a tag")
		default:
			tags = append(tags, strings.TrimRight(p.until("|}*"), spaces))
		}
		if p.sees("*") {
			p.fail(unsupported("matching part of a tag (*)"))
		}
	}
	p.expect("}")
	return p.counted(search.Is(field, tags...))
}

func (p *parser) comparison(field string) search.Query {
	for _, operator := range []string{"==", "!=", ">=", "<=", ">", "<"} {
		if !p.accept(operator) {
			continue
		}
		p.skip(spaces)
		n := p.until(spaces + "|)")
		bounds := map[string][]string{">=": {n, "inf"}, ">": {"(" + n, "inf"}, "<=": {"-inf", n}, "<": {"-inf", "(" + n}}[operator]
		if bounds == nil {
			bounds = []string{n}
		}
		if operator == "!=" {
			return search.Not(p.bounds(field, bounds))
		}
		return p.bounds(field, bounds)
	}
	p.syntax("expected a colon")
	return search.Query{}
}

var units = map[string]float64{"m": geo.Meter, "km": geo.Kilometer, "mi": geo.Mile, "ft": geo.Foot}

// bounds reads a number, a range, or a centre with a radius and its unit.
func (p *parser) bounds(field string, parts []string) (q search.Query) {
	switch len(parts) {
	case 1:
		n := p.number(parts[0])
		q = search.Between(field, n, n)
	case 2:
		low, high := p.bound(parts[0], 1), p.bound(parts[1], -1)
		if math.IsNaN(low) || math.IsNaN(high) {
			low, high = 1, 0
		}
		q = search.Between(field, low, high)
	case 4:
		unit, ok := units[strings.ToLower(p.value(parts[3]))]
		if !ok {
			p.syntax("the unit is m, km, mi or ft")
		}
		q = search.Near(field, geo.Point{Longitude: p.number(parts[0]), Latitude: p.number(parts[1])}, unit*p.number(parts[2]))
	default:
		p.syntax("expected [min max] or [longitude latitude radius unit]")
	}
	return p.counted(q)
}

// bound returns the last number that a bound takes in, or NaN if there is none.
// Inward is the sign of the way to the range's other end.
func (p *parser) bound(text string, inward int) float64 {
	text, excluded := strings.CutPrefix(p.value(text), "(")
	switch n := p.number(text); {
	case !excluded:
		return n
	case math.IsInf(n, inward):
		return math.NaN()
	default:
		return math.Nextafter(n, math.Inf(inward))
	}
}

func (p *parser) value(text string) string {
	if name, ok := strings.CutPrefix(text, "$"); ok {
		return p.param(name)
	}
	return text
}

func (p *parser) number(text string) float64 {
	n, ok := number.ParseFloat(p.value(text))
	if !ok {
		p.fail(command.Errorf("ERR Syntax error: %.100q is not a number", text))
	}
	return n
}
