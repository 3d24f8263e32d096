package observe

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// headLen is how much of a name is kept.
const headLen = 200

// A ShortName stands for a key in little memory, however long that is: a short
// name whole, and of a long one its head, its length and its hash.
type ShortName string

// Shorten returns a ShortName that shares no memory with the name.
func Shorten(name string) ShortName {
	if len(name) <= headLen {
		return ShortName(strings.Clone(name))
	}
	b := append(make([]byte, 0, headLen+16), name[:headLen]...)
	b = binary.LittleEndian.AppendUint64(b, uint64(len(name)))
	return ShortName(binary.LittleEndian.AppendUint64(b, xxhash.Sum64String(name)))
}

// Head returns what was kept of the name, and the length of all of it.
func (n ShortName) Head() (head string, length int) {
	if len(n) <= headLen {
		return string(n), len(n)
	}
	return string(n[:headLen]), int(binary.LittleEndian.Uint64([]byte(n[headLen:])))
}
