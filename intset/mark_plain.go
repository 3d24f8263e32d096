//go:build !amd64 || purego

package intset

func mark[T member](marks, a, b []T) []T { return markPlain(marks, a, b) }
