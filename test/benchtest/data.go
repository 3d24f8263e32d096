package benchtest

import (
	"fmt"
	"strconv"
	"strings"
)

// Pick returns a number below n that looks random but depends on i alone, so
// that both sides of a row get the same.
func Pick(i, n int) int {
	x := uint64(i+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return int(x >> 32 * uint64(n) >> 32)
}

// Texts returns n different strings in no order. Those of shape "short" have 5
// to 30 bytes, "long" ones share a prefix of 100, and "integer" ones spell
// numbers. Each call makes new copies.
func Texts(shape string, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		serial := int64(uint32(i) * 2654435761)
		switch shape {
		case "short":
			texts[i] = "job:" + strconv.FormatInt(serial, 36) + strings.Repeat("x", Pick(i, 20))
		case "long":
			texts[i] = fmt.Sprintf("%s%x", strings.Repeat("/archive/2", 10), serial)
		case "integer":
			texts[i] = strconv.FormatInt(serial, 10)
		default:
			panic("benchtest: unknown shape " + shape)
		}
	}
	return texts
}
