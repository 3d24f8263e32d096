// Package store holds only tests: those of a Store that cut across its kinds of
// value, its engine and its log. The flag -long gives them twenty times the work.
package store
