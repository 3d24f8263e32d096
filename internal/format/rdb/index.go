package rdb

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// auxIndex names the auxiliary field that holds an index: its definition, a zero
// byte, and its name.
const auxIndex = "inred-index"

// An Index is the definition of an index, which is text that package search reads.
type Index struct {
	DB               int
	Name, Definition string
}

// Indexes writes the definitions of the selected database's indexes, given by name.
func (w *Writer) Indexes(defined map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		w.out.Aux(auxIndex, []byte(defined[name]+"\x00"+name))
	}
}

func (r *Reader) index() {
	definition, name, ok := strings.Cut(string(r.in.Blob()), "\x00")
	switch {
	case r.in.err != nil, r.options.Index == nil:
	case !ok:
		r.in.Corrupt("malformed %s field", auxIndex)
	case !r.reads():
		r.in.Foreign(fmt.Sprint("an index of database ", r.db))
	default:
		r.options.Index(Index{r.DB(), name, definition})
	}
}
