// Package types holds one package for each kind of value. Each decides which
// structure keeps the data and when to convert to another, and owns the value's
// bytes in a snapshot.
//
// No answer depends on the encoding. Values take no locks and read no clock.
// They copy the strings that they keep, and the strings that they return stay
// valid for good unless a method says that it yields views.
package types
