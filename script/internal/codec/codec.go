// Package codec is the libraries with which Redis's scripts pack and unpack
// data: cjson, cmsgpack, struct and bit.
//
// # Invariants
//
//  1. Nesting is bounded, in both directions.
//  2. No length in the input is believed beyond the bytes that follow it.
//  3. A setting lasts until the script ends.
package codec

import (
	"github.com/inred-go/inred/script/internal/lua"
	"github.com/inred-go/inred/script/internal/stdlib"
)

// Libraries returns the libraries by their global names.
func Libraries() map[string]stdlib.Library {
	return map[string]stdlib.Library{
		"bit":      {Funcs: bitFuncs},
		"struct":   {Funcs: structFuncs},
		"cmsgpack": msgpackLibrary(),
		"cjson":    jsonLibrary(lua.Local[jsonSettings]),
	}
}
