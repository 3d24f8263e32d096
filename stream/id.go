package stream

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
)

// ID names an entry: a time in Unix milliseconds, and a sequence number that
// orders the entries of one millisecond. No entry has the zero ID.
type ID struct {
	Ms, Seq uint64
}

// MaxID returns the greatest ID, which Redis spells "+".
func MaxID() ID { return ID{math.MaxUint64, math.MaxUint64} }

// IsZero reports whether id is 0-0.
func (id ID) IsZero() bool { return id == ID{} }

// Compare returns -1, 0 or 1 as id sorts before, with or after other.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Ms, other.Ms), cmp.Compare(id.Seq, other.Seq))
}

func (id ID) less(other ID) bool {
	return id.Ms < other.Ms || id.Ms == other.Ms && id.Seq < other.Seq
}

// Next returns the least ID after id, or false if there is none.
func (id ID) Next() (ID, bool) {
	if id.Seq++; id.Seq == 0 {
		id.Ms++
	}
	return id, !id.IsZero()
}

// Prev returns the greatest ID before id, or false if there is none.
func (id ID) Prev() (ID, bool) {
	if id.Seq--; id.Seq == math.MaxUint64 {
		id.Ms--
	}
	return id, id != MaxID()
}

// String spells id as Redis does: "1700000000000-0".
func (id ID) String() string {
	var buf [41]byte
	text, _ := id.AppendText(buf[:0])
	return string(text)
}

// AppendText appends what String returns. It never fails.
func (id ID) AppendText(dst []byte) ([]byte, error) {
	dst = append(strconv.AppendUint(dst, id.Ms, 10), '-')
	return strconv.AppendUint(dst, id.Seq, 10), nil
}

// MarshalText returns what String returns. It never fails.
func (id ID) MarshalText() ([]byte, error) { return id.AppendText(nil) }

// UnmarshalText reads what [ParseID] reads.
func (id *ID) UnmarshalText(text []byte) error {
	parsed, err := ParseID(string(text))
	if err == nil {
		*id = parsed
	}
	return err
}

// ParseID reads "5-1", or "5" for 5-0.
func ParseID(s string) (ID, error) { return parseID(s, 0) }

// ParseStart reads the lower bound of a range: an ID, "-" or "+" for the least
// or greatest, or "(" and an ID to leave that ID out.
func ParseStart(s string) (ID, error) { return parseBound(s, 0, ID.Next, ErrRangeStart) }

// ParseEnd reads the upper bound of a range. It differs from [ParseStart] in
// that "5" takes in all of millisecond 5.
func ParseEnd(s string) (ID, error) { return parseBound(s, math.MaxUint64, ID.Prev, ErrRangeEnd) }

// ParseAddID reads XADD's ID argument: "*", "5-*" or an ID other than 0-0.
func ParseAddID(s string) (AddOptions, error) {
	if s == "*" {
		return AddOptions{}, nil
	}
	if ms, ok := strings.CutSuffix(s, "-*"); ok {
		id, err := ParseID(ms + "-0")
		return AddOptions{ID: id, AutoSeq: true}, err
	}
	id, err := ParseID(s)
	if err == nil && id.IsZero() {
		err = ErrZeroID
	}
	return AddOptions{ID: id}, err
}

func parseBound(s string, seq uint64, inward func(ID) (ID, bool), none error) (ID, error) {
	switch {
	case s == "-":
		return ID{}, nil
	case s == "+":
		return MaxID(), nil
	case !strings.HasPrefix(s, "("):
		return parseID(s, seq)
	}
	id, err := parseID(s[1:], seq)
	if err != nil {
		return ID{}, err
	}
	if id, ok := inward(id); ok {
		return id, nil
	}
	return ID{}, none
}

// parseID uses seq if s names only a millisecond.
func parseID(s string, seq uint64) (ID, error) {
	const longest = 127 // Redis's limit, reachable with leading zeros
	msText, seqText, hasSeq := strings.Cut(s, "-")
	ms, ok := number.ParseLooseUint(msText)
	if ok && hasSeq {
		seq, ok = number.ParseLooseUint(seqText)
	}
	if !ok || len(s) > longest {
		return ID{}, ErrInvalidID
	}
	return ID{ms, seq}, nil
}
