package rdb

import (
	"fmt"
	"slices"

	"github.com/inred-go/inred/internal/object"
)

// AppendDump appends the payload that DUMP gives for v. Redis refuses to
// restore that of an extension.
func AppendDump(dst []byte, v Value) []byte {
	start := len(dst)
	switch {
	case v.Extension != 0:
		dst = appendExtension(dst, &Record{Value: v})
	case v.Object == nil:
		dst = appendString(append(dst, typeString), v.Data)
	default:
		var kind byte
		dst = slices.Grow(dst, v.Object.Size()) // seldom less than the payload
		dst, kind = appendObject(append(dst, 0), v.Object)
		dst[start] = kind
	}
	dst = le.AppendUint16(dst, uint16(version(v.HasFieldTTLs())))
	return le.AppendUint64(dst, checksum(0, dst[start:]))
}

// ParseDump reads a payload from DUMP, ours or that of Redis or Valkey. The
// value's Data may be a view of payload. A bad trailer is [ErrPayload]; any
// other error is what Redis calls a bad data format. As in Redis, a checksum
// of zero means that none was computed.
func ParseDump(payload []byte, limits *object.Limits) (Value, error) {
	const versionLen, sumLen = 2, 8
	end := len(payload) - versionLen - sumLen
	if end < 0 {
		return Value{}, ErrPayload
	}
	version, sum := le.Uint16(payload[end:]), le.Uint64(payload[end+versionLen:])
	if version > versionNewest && version != versionValkey ||
		sum != 0 && sum != checksum(0, payload[:end+versionLen]) {
		return Value{}, ErrPayload
	}
	d := decoder{input: input{buf: payload[:end]}, limits: *limits, valkey: version == versionValkey}
	v := d.dumped()
	if d.err != nil {
		return Value{}, d.err
	}
	return v, nil
}

func (d *decoder) dumped() Value {
	var rec Record
	if d.accept(extensionPrefix) {
		if d.extension(&rec); !rec.Extension.known() {
			d.foreign(fmt.Sprint("extension ", rec.Extension))
		}
		return rec.Value
	}
	switch kind := d.byte(); kind {
	case typeString:
		rec.Data = d.text()
	case opKeyMeta:
		d.skipKeyMeta()
	default:
		if rec.Object = d.object(kind); d.err == nil && object.Vanishes(rec.Object) {
			d.corrupt("an empty collection")
		}
	}
	return rec.Value
}
