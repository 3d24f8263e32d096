package recipes

import (
	"encoding/binary"
	"math"
	"strconv"
)

// A debt is the time that a Limiter's key owed when it was last written. The
// zero value is none.
type debt struct {
	whole int64 // when the whole nanoseconds of it are paid, in Unix time
	owed  span
}

// debtUntil returns a debt of which only the end is known.
func debtUntil(whole int64) debt { return debt{whole, span{ns: math.MaxInt64}} }

// paid returns the Unix nanosecond at which nothing is owed.
func (d debt) paid() int64 { return d.whole + int64(min(d.owed.part, 1)) }

// debtSize is longer than any decimal time, which tells the two forms apart.
const debtSize = 24

func (d debt) encode() (b [debtSize]byte) {
	binary.BigEndian.PutUint64(b[:], uint64(d.whole))
	binary.BigEndian.PutUint64(b[8:], uint64(d.owed.ns))
	binary.BigEndian.PutUint64(b[16:], d.owed.part)
	return b
}

func decodeDebt(field string) (debt, bool) {
	if len(field) != debtSize {
		return debt{}, false
	}
	word := func(at int) uint64 { return binary.BigEndian.Uint64([]byte(field[at : at+8])) }
	return debt{int64(word(0)), span{int64(word(8) & math.MaxInt64), word(16)}}, true
}

// parseDebt also reads the first version's field, which is a decimal time.
func parseDebt(field string) (debt, error) {
	if d, ok := decodeDebt(field); ok {
		return d, nil
	}
	whole, err := strconv.ParseInt(field, 10, 64)
	return debtUntil(whole), err
}
