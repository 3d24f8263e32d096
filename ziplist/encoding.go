package ziplist

import (
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/base/pack"
)

// ErrCorrupt means that bytes or JSON are not a list in the expected layout.
var ErrCorrupt = errors.New("ziplist: corrupt data")

var errNotShortest = errors.New("invariant 4: an entry has a shorter form")

// AppendBinary appends the listpack to dst. The error is always nil.
func (l *List) AppendBinary(dst []byte) ([]byte, error) { return append(dst, l.Bytes()...), nil }

// MarshalBinary returns a copy of the listpack. The error is always nil.
func (l *List) MarshalBinary() ([]byte, error) { return l.AppendBinary(nil) }

// UnmarshalBinary replaces the list with a copy of the listpack in data, in
// which it gives each entry its shortest form. If the error is [ErrCorrupt],
// the list is unchanged.
func (l *List) UnmarshalBinary(data []byte) error {
	count, err := checkBytes(data)
	switch {
	case err == nil:
		l.buf = withCap(data, len(data))
		l.seal(count)
	case errors.Is(err, errNotShortest):
		var fresh List
		fresh.Grow(len(data) - pack.FrameLen)
		for rest := data[pack.HeaderLen : len(data)-1]; len(rest) > 0; {
			v, size := pack.ReadChecked(rest)
			fresh.Append(Value{v})
			rest = rest[size:]
		}
		l.state = fresh.state
	default:
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return nil
}

// check returns the first broken invariant, or nil.
func (l *List) check() error {
	count, err := checkBytes(l.Bytes())
	if err == nil && l.headerCount() != min(count, pack.ManyEntries) {
		return fmt.Errorf("invariant 3: the header leaves %d entries uncounted", count)
	}
	return err
}

// checkBytes counts the entries of a listpack. It lets the header leave them
// uncounted, as Redis does in a list that was once long.
func checkBytes(b []byte) (int, error) {
	if len(b) < pack.FrameLen || len(b) > MaxBytes || le.Uint32(b) != uint32(len(b)) || b[len(b)-1] != pack.EndByte {
		return 0, fmt.Errorf("invariant 1: header or end byte do not fit %d bytes", len(b))
	}
	count, shortest, err := pack.Check(b[pack.HeaderLen : len(b)-1])
	if err != nil {
		return 0, fmt.Errorf("invariant 2: %w", err)
	}
	if n := int(le.Uint16(b[4:])); n != count && n != pack.ManyEntries {
		return 0, fmt.Errorf("invariant 3: %d entries, but the header says %d", count, n)
	}
	if !shortest {
		return 0, errNotShortest
	}
	return count, nil
}
