package redistest

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Kind is the type of a reply.
type Kind byte

// The kinds of RESP2. Nil stands for both the null string and the null array.
const (
	Nil     Kind = '_'
	Status  Kind = '+'
	Error   Kind = '-'
	Integer Kind = ':'
	Bulk    Kind = '$'
	Array   Kind = '*'
)

// Reply is Redis's answer to one command.
type Reply struct {
	Kind  Kind
	Text  string  // of a status, error or bulk string, or an integer's digits
	Int   int64   // of an integer
	Items []Reply // of an array
}

// Strings returns the text of each item of an array.
func (r Reply) Strings() []string {
	texts := make([]string, len(r.Items))
	for i, item := range r.Items {
		texts[i] = item.Text
	}
	return texts
}

func appendCommand(dst []byte, args []string) []byte {
	dst = fmt.Appendf(dst, "*%d\r\n", len(args))
	for _, arg := range args {
		dst = fmt.Appendf(dst, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return dst
}

func readReplies(in *bufio.Reader, n int) ([]Reply, error) {
	var replies []Reply
	for range n {
		r, err := readReply(in)
		if err != nil {
			return nil, err
		}
		replies = append(replies, r)
	}
	return replies, nil
}

func readReply(in *bufio.Reader) (Reply, error) {
	line, err := in.ReadString('\n')
	if err != nil {
		return Reply{}, err
	}
	kind, text := Kind(line[0]), strings.TrimSuffix(line[1:], "\r\n")
	if kind == Status || kind == Error {
		return Reply{Kind: kind, Text: text}, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil || (kind != Integer && kind != Bulk && kind != Array):
		return Reply{}, fmt.Errorf("not RESP2: %q", line)
	case kind == Integer:
		return Reply{Kind: kind, Text: text, Int: n}, nil
	case n < 0:
		return Reply{Kind: Nil}, nil
	case kind == Array:
		items, err := readReplies(in, int(n))
		return Reply{Kind: kind, Items: items}, err
	}
	var body strings.Builder
	if _, err := io.CopyN(&body, in, n); err != nil {
		return Reply{}, err
	}
	_, err = in.Discard(len("\r\n"))
	return Reply{Kind: kind, Text: body.String()}, err
}
