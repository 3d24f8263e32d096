package ziplist

import "github.com/inred-go/inred/internal/base/pack"

// Value is one element: a string, or the integer that a string spells. Values
// with the same text are equal under ==. The zero Value is the empty string.
//
// A Value read from a List is a view, valid until the list next changes.
type Value struct{ v pack.Value }

// String returns the Value with the text s. It does not copy s.
func String(s string) Value { return Value{pack.Parse(s)} }

// Int returns the Value that holds n.
func Int(n int64) Value { return Value{pack.Value{Int: n, IsInt: true}} }

// Int returns the integer that v holds, or false if v is any other string.
func (v Value) Int() (int64, bool) { return v.v.Int, v.v.IsInt }

// View returns v's text, valid for as long as v is. Only an integer allocates.
func (v Value) View() string { return v.v.View() }

// String returns a copy of v's text.
func (v Value) String() string { return v.v.String() }

// AppendTo appends v's text to dst.
func (v Value) AppendTo(dst []byte) []byte { return v.v.AppendTo(dst) }

// Len returns the length of v's text.
func (v Value) Len() int { return v.v.Len() }

// EncodedLen returns the bytes that v takes in a list.
func (v Value) EncodedLen() int { return v.v.Size() }
