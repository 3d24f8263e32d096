//go:build !amd64 || purego

package intset

func mark[T member](marks, a, b []T) { markPlain(marks, a, b) }
