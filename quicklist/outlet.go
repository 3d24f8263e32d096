package quicklist

import (
	"github.com/inred-go/inred/internal/number"
	"github.com/inred-go/inred/internal/pack"
	"github.com/inred-go/inred/internal/view"
	"github.com/inred-go/inred/ziplist"
)

// outletBytes is all that keeping one short string can pin.
const outletBytes = 256

// An outlet lets short strings that leave a list in a row share an allocation.
// It is only ever appended to.
type outlet []byte

// text returns a copy of v's text.
func (o *outlet) text(v ziplist.Value) string {
	if _, ok := v.Int(); ok {
		var digits [number.MaxIntLen]byte
		return o.copy(v.AppendTo(digits[:0]))
	}
	if text := v.View(); len(text) <= pack.MaxShort {
		return o.copy(view.Bytes(text))
	}
	return v.String()
}

func (o *outlet) copy(text []byte) string {
	if len(text) > cap(*o)-len(*o) {
		*o = make([]byte, 0, outletBytes)
	}
	at := len(*o)
	*o = (*o)[:at+len(text)]
	out := (*o)[at:]
	copy(out, text)
	return view.String(out)
}
