// Package persist times saving, loading and the log beside the redis-server on
// PATH, which reads and writes the same temporary directory.
//
// Keys have 16 bytes and values 32, except that a hash has eight such fields.
// Redis's compression is off, which makes it faster. -keys sets the size.
package persist
