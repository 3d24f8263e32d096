// Package search compares package search with tidwall/buntdb, hashicorp/go-memdb
// and bleve.
package search
