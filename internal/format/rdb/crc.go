package rdb

import "hash/crc64"

// jones is the polynomial of Redis's CRC-64, with its bits reversed.
const jones = 0x95ac9329ac4bc9b5

// jonesTables[k][b] is the checksum of the byte b followed by k zeros. Package
// crc64 would build them anew for each long input, and not use them for a short one.
var jonesTables = func() (t [8]crc64.Table) {
	t[0] = *crc64.MakeTable(jones)
	for k := 1; k < len(t); k++ {
		for b, crc := range t[k-1] {
			t[k][b] = t[0][byte(crc)] ^ crc>>8
		}
	}
	return t
}()

func checksumPlain(crc uint64, p []byte) uint64 {
	t := &jonesTables
	for ; len(p) >= 8; p = p[8:] {
		crc ^= le.Uint64(p)
		crc = t[7][byte(crc)] ^ t[6][byte(crc>>8)] ^ t[5][byte(crc>>16)] ^ t[4][byte(crc>>24)] ^
			(t[3][byte(crc>>32)] ^ t[2][byte(crc>>40)] ^ t[1][byte(crc>>48)] ^ t[0][crc>>56])
	}
	for _, b := range p {
		crc = t[0][byte(crc)^b] ^ crc>>8
	}
	return crc
}
