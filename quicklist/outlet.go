package quicklist

import (
	"strconv"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/base/pack"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/ziplist"
)

// outletBytes is all that keeping one short string can pin.
const outletBytes = 256

// An outlet lets short strings that leave a list in a row share an allocation.
// It is only ever appended to.
type outlet []byte

// text returns a copy of v's text.
func (o *outlet) text(v ziplist.Value) string {
	if n, ok := v.Int(); ok {
		at := o.reserve(number.MaxIntLen)
		*o = strconv.AppendInt(*o, n, 10)
		return view.String((*o)[at:])
	}
	if text := v.View(); len(text) <= pack.MaxShort {
		return o.copy(view.Bytes(text))
	}
	return v.String()
}

func (o *outlet) copy(text []byte) string {
	at := o.reserve(len(text))
	*o = (*o)[:at+len(text)]
	out := (*o)[at:]
	copy(out, text)
	return view.String(out)
}

// reserve makes room for n bytes, and returns where they will start.
func (o *outlet) reserve(n int) int {
	if n > cap(*o)-len(*o) {
		*o = make([]byte, 0, outletBytes)
	}
	return len(*o)
}
