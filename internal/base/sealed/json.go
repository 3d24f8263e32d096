package sealed

import (
	"encoding"
	"encoding/json"
	"fmt"
)

// MarshalJSON returns v's byte form as a JSON string, in base64.
func MarshalJSON(v encoding.BinaryMarshaler) ([]byte, error) {
	data, err := v.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

// UnmarshalJSON undoes [MarshalJSON]. As is the custom, null leaves v alone.
func UnmarshalJSON(text []byte, v encoding.BinaryUnmarshaler, corrupt error) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return fmt.Errorf("%w: %w", corrupt, err)
	}
	if data == nil {
		return nil
	}
	return v.UnmarshalBinary(data)
}
