package search

import (
	"math"

	"github.com/inred-go/inred/geo"
)

// A Query is a condition on a hash. The zero value matches every hash. A query
// can be used many times, by many goroutines, and with any index that has its fields.
type Query struct {
	op          op
	field, text string
	low, high   float64 // for near, high is the radius
	centre      geo.Point
	parts       []Query
}

type op uint8

const (
	opAnd op = iota
	opOr
	opNot
	opIs
	opBetween
	opNear
	opWords
	opPrefix
)

// All matches every hash of the index.
func All() Query { return Query{} }

// And matches what all the queries match.
func And(queries ...Query) Query { return Query{op: opAnd, parts: queries} }

// Or matches what any of the queries matches.
func Or(queries ...Query) Query { return Query{op: opOr, parts: queries} }

// Not matches the rest of the index, also hashes that lack the query's fields.
func Not(q Query) Query { return Query{op: opNot, parts: []Query{q}} }

// Is matches a Tag field that has any of the tags.
func Is(field string, tags ...string) Query {
	if len(tags) == 1 {
		return Query{op: opIs, field: field, text: tags[0]}
	}
	parts := make([]Query, len(tags))
	for i, tag := range tags {
		parts[i] = Query{op: opIs, field: field, text: tag}
	}
	return Or(parts...)
}

// Between matches a Number field from low to high, both included. Either may be infinite.
func Between(field string, low, high float64) Query {
	return Query{op: opBetween, field: field, low: low, high: high}
}

// Above matches a Number field that is greater than low.
func Above(field string, low float64) Query {
	if math.IsInf(low, 1) {
		return Between(field, 1, 0)
	}
	return Between(field, math.Nextafter(low, math.Inf(1)), math.Inf(1))
}

// Below matches a Number field that is less than high.
func Below(field string, high float64) Query {
	if math.IsInf(high, -1) {
		return Between(field, 1, 0)
	}
	return Between(field, math.Inf(-1), math.Nextafter(high, math.Inf(-1)))
}

// Near matches a Place field within so many metres of a point.
func Near(field string, centre geo.Point, metres float64) Query {
	return Query{op: opNear, field: field, centre: centre, high: metres}
}

// Words matches a Text field that has all the words of a text, in any order. With
// no field, each word may be in any Text field. A text with no words matches nothing,
// and one of over 1,024 words or 64 KiB is inred.ErrInvalid.
func Words(field, text string) Query { return Query{op: opWords, field: field, text: text} }

// Prefix is Words for a text that is still being typed: its last word also
// matches the words that start with it.
func Prefix(field, text string) Query { return Query{op: opPrefix, field: field, text: text} }
