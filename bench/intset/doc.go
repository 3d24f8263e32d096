// Package intset times intset.Set beside sorted slices.
package intset
