package ziplist

import (
	"errors"

	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/pack"
)

// MarshalJSON returns an array of strings, the integers too. One that is not
// UTF-8 is {"base64":"..."}.
func (s state) MarshalJSON() ([]byte, error) {
	l := List{state: s}
	texts := make([]string, 0, l.Len())
	for v := range l.All() {
		texts = append(texts, v.View())
	}
	return jsonform.Marshal(texts)
}

// UnmarshalJSON replaces the list with the one that MarshalJSON wrote. After
// [ErrCorrupt], the list is unchanged.
func (l *List) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, func(texts []string) error {
		values := make([]Value, len(texts))
		for i, text := range texts {
			values[i] = String(text)
		}
		if pack.FrameLen+encodedLen(values) > MaxBytes {
			return errors.New("too large for a list")
		}
		l.Clear()
		l.Append(values...)
		return nil
	})
}

// MarshalJSON returns v's text, as an element of a [List] has it.
func (v Value) MarshalJSON() ([]byte, error) { return jsonform.Marshal(v.View()) }

// UnmarshalJSON reads what MarshalJSON wrote. The error is [ErrCorrupt].
func (v *Value) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, func(text string) error {
		*v = String(text)
		return nil
	})
}
