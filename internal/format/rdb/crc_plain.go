//go:build !amd64 || purego

package rdb

func checksum(crc uint64, p []byte) uint64 { return checksumPlain(crc, p) }
