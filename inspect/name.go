package inspect

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/inred-go/inred/internal/observe"
)

// A Name is a key or a prefix as short, plain text. A backslash is doubled, and
// a byte that would not print is \xNN. A long name is cut, and ends like "… (3 MiB)".
type Name string

const (
	ellipsis   = '…' // is escaped where a name has it
	maxPattern = 1024
)

func nameOf(key string) Name { return nameOfShort(observe.Shorten(key)) }

func nameOfShort(key observe.ShortName) Name { return Name(printable(key.Head())) }

// excerpt returns at most so many bytes of a text, as in a Name.
func excerpt(text string, most int) string { return printable(text[:min(len(text), most)], len(text)) }

// printable escapes the head of a text that has some length in all.
func printable(head string, length int) string {
	var b strings.Builder
	for rest := head; rest != ""; {
		if len(head) < length && !utf8.FullRuneInString(rest) {
			break
		}
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '\\':
			b.WriteString(`\\`)
		case unicode.IsPrint(r) && r != utf8.RuneError && r != ellipsis:
			b.WriteRune(r)
		default:
			for i := range size {
				fmt.Fprintf(&b, `\x%02x`, rest[i])
			}
		}
		rest = rest[size:]
	}
	if len(head) < length {
		fmt.Fprintf(&b, "%c (%s)", ellipsis, byteSize(int64(length)))
	}
	return b.String()
}

var wildcards = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`)

// Pattern returns the pattern with which Find finds the key. For a name that was
// cut it also finds the others that begin alike.
func (n Name) Pattern() string {
	head, _, cut := strings.Cut(string(n), string(ellipsis))
	if cut {
		return wildcards.Replace(head) + "*"
	}
	return wildcards.Replace(head)
}

// A pattern is what Find was given, taken apart.
type pattern struct {
	text    string
	glob    string // as package glob takes it
	literal string // what every match starts with
	exact   bool   // only the literal matches
}

func parsePattern(text string) pattern {
	var glob, literal []byte
	exact := true
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			i++
			c, glob = text[i], append(glob, '\\')
			if c == 'x' && i+2 < len(text) {
				if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
					c, i = byte(n), i+2
				}
			}
		} else if c == '*' || c == '?' || c == '[' {
			exact = false
		}
		glob = append(glob, c)
		if exact {
			literal = append(literal, c)
		}
	}
	return pattern{text, string(glob), string(literal), exact}
}
