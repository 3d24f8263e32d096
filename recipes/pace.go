package recipes

import (
	"cmp"
	"math/bits"
	"time"
)

// A pace is a rate of requests, with exact arithmetic on the time that they
// cost. At a high rate that is no whole number of nanoseconds.
type pace struct {
	rate uint64 // requests,
	per  uint64 // in so many nanoseconds
}

// A span is ns + part/rate nanoseconds, where 0 <= part < rate.
type span struct {
	ns   int64
	part uint64
}

func (s span) exceeds(t span) bool {
	return cmp.Or(cmp.Compare(s.ns, t.ns), cmp.Compare(s.part, t.part)) > 0
}

func (s span) roundedUp() time.Duration { return time.Duration(s.ns + int64(min(s.part, 1))) }

// cost returns the time that n requests take to earn, which must fit an int64.
func (p pace) cost(n int) span {
	hi, lo := bits.Mul64(uint64(n), p.per)
	ns, part := bits.Div64(hi, lo, p.rate)
	return span{int64(ns), part}
}

// earned returns how many whole requests a span pays for, which must fit an int.
func (p pace) earned(s span) int {
	hi, lo := bits.Mul64(uint64(s.ns), p.rate)
	lo, carry := bits.Add64(lo, s.part, 0)
	n, _ := bits.Div64(hi+carry, lo, p.per)
	return int(n)
}

func (p pace) sum(s, t span) span {
	if part := s.part + t.part; part < p.rate {
		return span{s.ns + t.ns, part}
	}
	return span{s.ns + t.ns + 1, s.part + t.part - p.rate}
}

func (p pace) difference(s, t span) span {
	if s.part >= t.part {
		return span{s.ns - t.ns, s.part - t.part}
	}
	return span{s.ns - t.ns - 1, s.part + p.rate - t.part}
}
