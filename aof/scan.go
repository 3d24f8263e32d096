package aof

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/format/wire"
)

const readBuffer = 64 << 10

// A source is a file whose commands start at some offset.
type source struct {
	io.ReaderAt
	path        string
	start, size int64
}

func (src *source) between(from, to int64) io.Reader { return io.NewSectionReader(src, from, to-from) }

func (src *source) damage(offset int64, err error) error { return &DamageError{src.path, offset, err} }

// walk visits each command or annotation that ends by limit, and returns where
// it stopped. An annotation is a line, which the parser splits into words.
func (src *source) walk(ctx context.Context, limit int64, visit func(args []string, start, end int64) error) (int64, error) {
	const checkEvery = 1 << 10
	p := wire.Parser{MaxBulk: math.MaxInt / 2, MaxRequest: math.MaxInt / 2} // a whole collection may be one argument
	in, start := src.between(src.start, limit), src.start
	for n := 0; ; n++ {
		if n%checkEvery == 0 && ctx.Err() != nil {
			return start, ctx.Err()
		}
		args, err := p.Read(in)
		if errors.Is(err, io.EOF) {
			return start, nil
		}
		end := src.start + p.Offset()
		if err == nil {
			err = visit(args, start, end)
		}
		if err != nil {
			return start, err
		}
		start = end
	}
}

// An extent is the part of a file that holds whole calls.
type extent struct {
	tip
	cut     bool   // more follows in the file
	torn    int64  // the bytes that follow, unless the ring had them
	rescued []byte // the end of the extent, which only the ring has
	db      int64  // the database that is selected at its end
}

// A scanner finds a file's extent without running anything, so that neither
// half a transaction nor a damaged command ever runs.
type scanner struct {
	*source
	extent
	behind   *bufio.Reader // follows the parser, for the sum
	summed   int64
	verified int64 // up to the last mark
	inMulti  bool
	selected int64
}

// scan goes on from an extent, whose sum covers the bytes up to its size.
func (src *source) scan(ctx context.Context, from extent) (extent, error) {
	s := scanner{source: src, extent: from, summed: from.size, verified: src.start}
	s.behind, s.extent.size = bufio.NewReaderSize(src.between(from.size, src.size), readBuffer), src.start
	s.selected = from.db
	stop, err := src.walk(ctx, src.size, s.visit)
	var malformed wire.Error
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, &malformed) {
		err = s.tornAt(stop, malformed)
	}
	if err == nil {
		s.torn, s.cut, err = src.size-s.extent.size, src.size > s.extent.size, s.sumTo(s.extent.size)
	}
	return s.extent, err
}

func (s *scanner) visit(args []string, start, end int64) (err error) {
	switch name := args[0]; {
	case strings.HasPrefix(name, markStart):
		err = s.checkMark(name, end)
	case strings.HasPrefix(name, "#"):
	case command.Is(name, "multi") && !s.inMulti:
		s.inMulti = true
	case command.Is(name, "exec") && s.inMulti:
		s.inMulti = false
	default:
		if _, err := resolve(args, &s.selected); err != nil {
			return s.damage(start, err)
		}
	}
	if !s.inMulti {
		s.extent.size, s.db = end, s.selected
	}
	return err
}

func (s *scanner) checkMark(mark string, end int64) error {
	if len(mark)+len("\r\n") != labelLen+sumLen || s.inMulti {
		return s.damage(s.verified, fmt.Errorf("the checksum that ends at offset %d is malformed or misplaced", end))
	}
	if err := s.sumTo(end - int64(sumLen)); err != nil {
		return err
	}
	if sum, err := strconv.ParseUint(mark[labelLen:], 16, 32); err != nil || uint32(sum) != s.sum {
		return s.damage(s.verified, fmt.Errorf("wrong checksum for the bytes up to offset %d", end))
	}
	if s.verified = end; s.label == "" {
		s.label = strings.Clone(mark[:labelLen])
	}
	return nil
}

func (s *scanner) sumTo(offset int64) error {
	for s.summed < offset {
		b, err := s.behind.Peek(int(min(offset-s.summed, readBuffer)))
		if err != nil {
			return err
		}
		s.cover(b)
		_, _ = s.behind.Discard(len(b)) // which are buffered
		s.summed += int64(len(b))
	}
	return nil
}

// tornAt returns nil if the command that cannot be parsed is the last thing in
// the file. One that merely ends too soon may hold any bytes, but not this
// file's own marks.
func (s *scanner) tornAt(offset int64, malformed wire.Error) error {
	sign, why := "\n*", error(malformed)
	if malformed == "" {
		sign, why = s.label, errors.New("a length runs past the end of the file")
	}
	more, err := s.holdsAfter(offset, sign)
	if err == nil && !more && malformed != "" {
		more, err = s.holdsAfter(offset, s.label)
	}
	if more {
		return s.damage(offset, why)
	}
	return err
}

func (src *source) holdsAfter(offset int64, text string) (bool, error) {
	buf := make([]byte, readBuffer)
	for offset++; text != "" && offset < src.size; offset += int64(len(buf) - len(text)) {
		n, err := src.ReadAt(buf, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if bytes.Contains(buf[:n], []byte(text)) {
			return true, nil
		}
	}
	return false, nil
}

// continuation reads bytes as if they stood at an offset in a file.
type continuation struct {
	bytes *bytes.Reader
	at    int64
}

func (c continuation) ReadAt(p []byte, offset int64) (int, error) {
	return c.bytes.ReadAt(p, offset-c.at)
}

// continuing returns a source of the bytes that are to follow a file's first size bytes.
func continuing(path string, size int64, rest []byte) *source {
	return &source{continuation{bytes.NewReader(rest), size}, path, size, size + int64(len(rest))}
}

// openSource opens a file that the caller must close.
func openSource(path string) (*source, io.Closer, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return &source{ReaderAt: f, path: path, size: info.Size()}, f, nil
}
