package syntax

import (
	"fmt"
	"strings"

	"github.com/inred-go/inred/script/internal/cmath"
)

// The kinds of token that are not their own text, as keywords and symbols are.
const (
	nameToken   = "<name>"
	numberToken = "<number>"
	stringToken = "<string>"
	endToken    = "<eof>"
)

var keywords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq("and break do else elseif end false for function if in local nil not or repeat return then true until while") {
		set[word] = true
	}
	return set
}()

type token struct {
	kind   string
	text   string // for messages; a string has its delimiters
	value  string // of a string
	number float64
}

// A scanner cuts source into tokens. A copy of it can look ahead.
type scanner struct {
	token
	rest     string
	line     int // on which the token ends
	lastLine int // on which the one before it ends
}

// An Error says why source is not a program.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Reason) }

func (s *scanner) failNear(reason, text string) {
	const longest = 1 << 10
	if text, _, _ = strings.Cut(text[:min(len(text), longest)], "\x00"); text != "" {
		reason += " near '" + text + "'"
	}
	panic(&Error{s.line, reason})
}

func (s *scanner) fail(reason string) { s.failNear(reason, s.text) }

func isDigit(c byte) bool     { return c-'0' < 10 }
func isWordByte(c byte) bool  { return c|0x20-'a' < 26 || c == '_' || isDigit(c) }
func isLineBreak(c byte) bool { return c == '\n' || c == '\r' }

// at returns a byte of the unread source, or zero past its end.
func (s *scanner) at(i int) byte {
	if i < len(s.rest) {
		return s.rest[i]
	}
	return 0
}

// span returns the offset of the first byte from i on that is not of a class.
func (s *scanner) span(i int, class func(byte) bool) int {
	for i < len(s.rest) && class(s.rest[i]) {
		i++
	}
	return i
}

func (s *scanner) take(n int) (text string) {
	text, s.rest = s.rest[:n], s.rest[n:]
	return text
}

// lineBreak passes over LF, CR, or one of each, and reports whether there was any.
func (s *scanner) lineBreak() bool {
	if !isLineBreak(s.at(0)) {
		return false
	}
	if first := s.take(1)[0]; isLineBreak(s.at(0)) && s.at(0) != first {
		s.take(1)
	}
	s.line++
	return true
}

func (s *scanner) skipBlanks() {
	for {
		switch c := s.at(0); {
		case s.lineBreak():
		case c == ' ' || c-'\t' < 5:
			s.take(1)
		case c == '-' && s.at(1) == '-':
			s.take(2)
			if n := s.bracketLength(); s.at(0) == '[' && s.at(n-1) == '[' {
				s.longText(n, "comment")
			} else {
				s.take(s.span(0, func(c byte) bool { return !isLineBreak(c) }))
			}
		default:
			return
		}
	}
}

func (s *scanner) next() {
	s.lastLine = s.line
	s.skipBlanks()
	switch c := s.at(0); {
	case s.rest == "":
		s.token = token{kind: endToken, text: endToken}
	case isDigit(c) || (c == '.' && isDigit(s.at(1))):
		s.numeral()
	case isWordByte(c):
		s.text = s.take(s.span(0, isWordByte))
		if s.kind = nameToken; keywords[s.text] {
			s.kind = s.text
		}
	case c == '"' || c == '\'':
		s.quoted()
	case c == '[' && (s.at(1) == '[' || s.at(1) == '='):
		n := s.bracketLength()
		if s.at(n-1) != '[' {
			s.failNear("invalid long string delimiter", s.rest[:n-1])
		}
		opening := s.rest[:n]
		value := s.longText(n, "string")
		s.token = token{kind: stringToken, text: opening + value + strings.ReplaceAll(opening, "[", "]"), value: value}
	default:
		s.symbol(c)
	}
}

func (s *scanner) symbol(c byte) {
	n := 1
	switch {
	case c == '.':
		for n < 3 && s.at(n) == '.' {
			n++
		}
	case s.at(1) == '=' && strings.IndexByte("=~<>", c) >= 0:
		n = 2
	}
	s.kind = s.take(n)
	if s.text = s.kind; c != 0 && (c < ' ' || c == 0x7f) {
		s.text = fmt.Sprintf("char(%d)", c)
	}
}

// numeral takes every letter that follows the digits, so that "3x" is an error.
func (s *scanner) numeral() {
	n := s.span(0, func(c byte) bool { return isDigit(c) || c == '.' })
	if s.at(n)|0x20 == 'e' && (s.at(n+1) == '+' || s.at(n+1) == '-') {
		n += 2
	}
	s.kind, s.text = numberToken, s.take(s.span(n, isWordByte))
	var ok bool
	if s.number, ok = cmath.Parse(s.text); !ok {
		s.fail("malformed number")
	}
}

// bracketLength returns the length of a long bracket such as [==[, if one is next.
func (s *scanner) bracketLength() int {
	return s.span(1, func(c byte) bool { return c == '=' }) + 1
}

// longText reads from an opening bracket of n bytes to its closing one.
func (s *scanner) longText(n int, what string) string {
	s.take(n)
	s.lineBreak()
	var text []byte
	for s.at(0) != ']' || s.bracketLength() != n || s.at(n-1) != ']' {
		switch {
		case s.rest == "":
			s.failNear("unfinished long "+what, endToken)
		case s.lineBreak():
			text = append(text, '\n')
		default:
			text = append(text, s.take(1)...)
		}
	}
	s.take(n)
	return string(text)
}

func (s *scanner) quoted() {
	text := []byte(s.take(1))
	for s.at(0) != text[0] {
		switch {
		case s.rest == "" || s.rest == `\`:
			s.failNear("unfinished string", endToken)
		case isLineBreak(s.at(0)):
			s.failNear("unfinished string", string(text))
		case s.at(0) == '\\':
			s.take(1)
			code := s.escape()
			if code > 255 {
				s.failNear("escape sequence too large", string(text))
			}
			text = append(text, byte(code))
		default:
			text = append(text, s.take(1)...)
		}
	}
	s.kind, s.text = stringToken, string(text)+s.take(1)
	s.value = s.text[1:len(text)]
}

// escape returns the code of what follows a backslash.
func (s *scanner) escape() (code int) {
	if s.lineBreak() {
		return '\n'
	}
	if isDigit(s.at(0)) {
		for i := 0; i < 3 && isDigit(s.at(0)); i++ {
			code = code*10 + int(s.take(1)[0]-'0')
		}
		return code
	}
	c := s.take(1)[0]
	if i := strings.IndexByte("abfnrtv", c); i >= 0 {
		c = "\a\b\f\n\r\t\v"[i]
	}
	return int(c)
}
