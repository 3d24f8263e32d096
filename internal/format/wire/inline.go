package wire

import (
	"bytes"
	"encoding/hex"
	"strings"

	"github.com/inred-go/inred/internal/base/view"
)

const (
	spaces        = " \t\r\n\v\f"
	errUnbalanced = Error("unbalanced quotes in request")
)

// inline parses a line of words, if it has ended.
func (p *Parser) inline() (whole bool, err error) {
	b := p.buf[p.pos:]
	line, _, whole := bytes.Cut(b[:min(len(b), maxLine+1)], []byte{'\n'})
	if !whole {
		if len(b) > maxLine {
			err = Error("too big inline request")
		}
		return false, err
	}
	width := len(line) + 1
	for {
		if line = bytes.TrimLeft(line, spaces); len(line) == 0 {
			p.pos += width
			return true, nil
		}
		var word []byte
		if word, line, err = cutWord(line); err != nil {
			return false, err
		}
		p.args = append(p.args, view.String(word))
	}
}

// cutWord splits off the first word, whose end may be in quotes.
func cutWord(line []byte) (word, rest []byte, err error) {
	i := bytes.IndexAny(line, " \t\r\"'")
	if i < 0 {
		return line, nil, nil
	}
	word, rest = line[:i:i], line[i:]
	quote := rest[0]
	if quote != '"' && quote != '\'' {
		return word, rest, nil
	}
	for rest = rest[1:]; len(rest) > 0 && rest[0] != quote; {
		b, width := unescape(rest, quote)
		word, rest = append(word, b), rest[width:]
	}
	if len(rest) == 0 || (len(rest) > 1 && strings.IndexByte(spaces, rest[1]) < 0) {
		return nil, nil, errUnbalanced
	}
	return word, rest[1:], nil
}

// unescape returns the byte that quoted text begins with.
func unescape(text []byte, quote byte) (b byte, width int) {
	if text[0] != '\\' || len(text) < 2 || (quote == '\'' && text[1] != quote) {
		return text[0], 1
	}
	if len(text) >= 4 && text[1] == 'x' {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], text[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", text[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return text[1], 2
}
