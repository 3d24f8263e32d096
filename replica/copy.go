package replica

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/snapshot"
)

// copy loads the snapshot that the server is about to send, beside the old keys,
// and then puts it in their place.
func (f *follower) copy(l *link, offset int64) error {
	r := f.replica
	r.update(func(s *Status) { s.State, s.Copy = Copying, inred.Progress{} })
	file, size, err := openSnapshot(l.conn.in)
	if err != nil {
		return err
	}
	at, skipped := position{offset: offset}, map[string]error{}
	opts := snapshot.CopyOptions{
		DB: r.opts.DB, Size: size,
		Lacks: func(key string, why error) { skipped[strings.Clone(key)] = why },
		Aux: func(name, value string) {
			if name == "repl-stream-db" { // a server that is itself a replica sends no SELECT first
				db, _ := number.ParseInt(value)
				at.db = int(db)
			}
		},
		Progress: func(p snapshot.Progress) {
			p.Skipped = int64(len(skipped))
			r.update(func(s *Status) { s.Copy = inred.Progress(p) })
			if r.opts.Progress != nil {
				r.opts.Progress(inred.Progress(p))
			}
		},
	}
	if len(r.opts.Prefixes) > 0 {
		opts.Keep = r.opts.keeps
	}
	stage, err := snapshot.Copy(l.ctx, r.ks, file, opts)
	if err == nil {
		_, err = io.Copy(io.Discard, file) // the end mark
	}
	if err == nil {
		err = r.ks.Replace(l.ctx, stage)
	}
	if err != nil {
		return fmt.Errorf("taking a full copy: %w", err)
	}
	f.id, f.applied, f.unknown, f.warnings = l.id, at, nil, 0
	r.mu.Lock()
	r.skipped = skipped
	r.status.Copies++
	r.mu.Unlock()
	for key, why := range skipped {
		f.warnOfSkip(key, why)
	}
	return nil
}

// markLen is the length of the random text that ends a snapshot of unknown size.
const markLen = 40

// openSnapshot returns a reader that ends where the snapshot does, and its size if that is known.
func openSnapshot(in *bufio.Reader) (io.Reader, int64, error) {
	line, err := readLine(in)
	if err != nil {
		return nil, 0, err
	}
	if mark, ok := strings.CutPrefix(line, "$EOF:"); ok && len(mark) == markLen {
		return &markedReader{in: in, mark: []byte(mark)}, 0, nil
	}
	switch size, ok := number.ParseInt(line[1:]); {
	case line[0] == '$' && ok && size >= 0:
		return io.LimitReader(in, size), size, nil
	case line[0] == '-':
		return nil, 0, refusal(line[1:])
	}
	return nil, 0, unexpected(line)
}

// A markedReader reads up to a mark, and consumes that too.
type markedReader struct {
	in    *bufio.Reader
	mark  []byte
	ended bool
}

func (m *markedReader) Read(p []byte) (int, error) {
	if m.ended {
		return 0, io.EOF
	}
	if _, err := m.in.Peek(markLen); err == io.EOF {
		return 0, io.ErrUnexpectedEOF
	} else if err != nil {
		return 0, err
	}
	window, _ := m.in.Peek(min(m.in.Buffered(), len(p)+markLen-1))
	n := bytes.Index(window, m.mark)
	switch {
	case n == 0:
		m.ended = true
		_, _ = m.in.Discard(markLen) // it is buffered
		return 0, io.EOF
	case n < 0:
		n = len(window) - markLen + 1 // the rest may be the start of the mark
	}
	return m.in.Read(p[:n])
}
