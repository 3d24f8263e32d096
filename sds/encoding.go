package sds

import (
	"errors"

	"github.com/inred-go/inred/internal/base/jsonform"
	"github.com/inred-go/inred/internal/base/view"
)

// ErrCorrupt reports JSON that is not a string.
var ErrCorrupt = errors.New("sds: corrupt data")

// AppendBinary appends the bytes, without the header, to dst.
func (s *String) AppendBinary(dst []byte) ([]byte, error) { return append(dst, s.body()...), nil }

// MarshalBinary returns a copy of the bytes.
func (s *String) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// UnmarshalBinary makes s a copy of data.
func (s *String) UnmarshalBinary(data []byte) error {
	var fresh String
	err := fresh.Append(view.String(data))
	if err == nil {
		s.state = fresh.state
	}
	return err
}

// MarshalJSON returns a JSON string, or {"base64":"..."} if the bytes are not UTF-8.
func (s state) MarshalJSON() ([]byte, error) {
	return jsonform.Marshal(view.String((&String{state: s}).body()))
}

// UnmarshalJSON makes s the string that MarshalJSON wrote. After [ErrCorrupt], s
// is unchanged.
func (s *String) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, func(text string) error { return s.UnmarshalBinary(view.Bytes(text)) })
}
