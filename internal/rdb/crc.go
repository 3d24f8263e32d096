package rdb

import "hash/crc64"

// jones is the polynomial of Redis's CRC-64, with its bits reversed.
const jones = 0x95ac9329ac4bc9b5

var jonesTable = crc64.MakeTable(jones)

// checksumPlain undoes the inversions of package crc64, which Redis does without.
func checksumPlain(crc uint64, p []byte) uint64 { return ^crc64.Update(^crc, jonesTable, p) }
