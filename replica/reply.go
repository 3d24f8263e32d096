package replica

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/view"
)

// A reply is a value of RESP2.
type reply struct {
	text    string // of a status, an integer or a string
	items   []reply
	null    bool
	refusal error // if it is an error, or holds one
}

// item returns an element of an array, or an empty reply if there is none.
func (r reply) item(i int) reply {
	if i < len(r.items) {
		return r.items[i]
	}
	return reply{}
}

func (r reply) int() int64 {
	n, _ := number.ParseInt(r.text)
	return n
}

// readLine returns the next line that is not empty. A server that is preparing a
// snapshot sends empty ones, to show that it is alive.
func readLine(in *bufio.Reader) (string, error) {
	for {
		line, err := in.ReadSlice('\n')
		if err != nil {
			return "", err
		}
		if line = bytes.TrimRight(line, "\r\n"); len(line) > 0 {
			return string(line), nil
		}
	}
}

func unexpected(line string) error {
	return fmt.Errorf("replica: the server's answer makes no sense: %.80q", line)
}

// readReply reads a reply that lies within so many arrays.
func readReply(in *bufio.Reader, depth int) (reply, error) {
	const deepest = 32
	line, err := readLine(in)
	if err != nil {
		return reply{}, err
	}
	kind, text := line[0], line[1:]
	n, isNumber := number.ParseInt(text)
	switch {
	case kind == '+', kind == ':' && isNumber:
		return reply{text: text}, nil
	case kind == '-':
		return reply{refusal: refusal(text)}, nil
	case kind != '$' && kind != '*', !isNumber, depth > deepest:
		return reply{}, unexpected(line)
	case n < 0:
		return reply{null: true}, nil
	case kind == '*':
		return readArray(in, n, depth+1)
	}
	var body bytes.Buffer // grows with what arrives, whatever the length claims
	if _, err := io.CopyN(&body, in, n); err != nil {
		return reply{}, err
	}
	_, err = in.Discard(len("\r\n"))
	return reply{text: view.String(body.Bytes())}, err
}

func readArray(in *bufio.Reader, n int64, depth int) (r reply, _ error) {
	for range n {
		item, err := readReply(in, depth)
		if err != nil {
			return reply{}, err
		}
		r.items, r.refusal = append(r.items, item), cmp.Or(r.refusal, item.refusal)
	}
	return r, nil
}

// info is the answer to INFO.
type info string

func (i info) get(name string) string {
	_, rest, _ := strings.Cut(string(i), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func (i info) isPrimary() bool      { return i.get("role") == "master" }
func (i info) isShuttingDown() bool { return i.get("shutdown_in_milliseconds") != "" }

// offset returns how far the server has come, if that is in the history with this ID.
func (i info) offset(id string) (int64, error) {
	offset, ok := number.ParseInt(i.get("master_repl_offset"))
	if !ok || i.get("master_replid") != id {
		return 0, errMoved
	}
	return offset, nil
}
