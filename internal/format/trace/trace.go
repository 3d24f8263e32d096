// Package trace reads recorded cache requests: one key a line, plain or
// gzipped.
package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// maxLine keeps a file that is not a trace from being read as one key.
const maxLine = 1 << 20

// Trace is a sequence of requests.
type Trace struct {
	Keys     []string // each distinct key once, in order of first request
	Requests []uint32 // indexes into Keys
}

// Open reads the trace in a file.
func Open(path string) (*Trace, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	t, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read reads a trace. Lines end in LF, CRLF or CR. Blank lines, space around a
// key and a UTF-8 byte order mark are dropped.
func Read(r io.Reader) (*Trace, error) {
	in := bufio.NewReader(r)
	// An error here comes back on the next read.
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		plain, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		r = plain
	} else {
		r = in
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	lines.Split(splitLines)
	t, ids := new(Trace), map[string]uint32{}
	for lines.Scan() {
		key := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if strings.ContainsRune(key, 0) {
			return nil, errors.New("NUL byte in a key: want UTF-8 text with one key a line")
		}
		if key == "" {
			continue
		}
		id, seen := ids[key]
		if !seen {
			id = uint32(len(t.Keys))
			ids[key], t.Keys = id, append(t.Keys, key)
		}
		t.Requests = append(t.Requests, id)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("after %d requests: %w", len(t.Requests), err)
	}
	if len(t.Requests) == 0 {
		return nil, errors.New("no keys: want one key a line")
	}
	return t, nil
}

// splitLines ends a line at every CR and LF, so CRLF yields a blank line too.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}
