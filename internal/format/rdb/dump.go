package rdb

// Dump returns the payload that DUMP gives for what e holds. Redis refuses to
// restore that of an extension. It ends the use of e.
func (e *Encoder) Dump() []byte {
	payload := le.AppendUint16(e.buf, uint16(version(e.typ == TypeHashTTL)))
	return le.AppendUint64(payload, checksum(0, payload))
}

// NewEncoder returns an Encoder for one value of about size bytes, to be
// finished by [Encoder.Dump].
func NewEncoder(size int) *Encoder {
	const frame = 32
	return &Encoder{buf: make([]byte, 1, size+frame)}
}

// ParseDump reads a payload from DUMP, ours or that of Redis or Valkey. The
// value's Data may be a view of payload. A bad trailer is [ErrPayload]; any
// other error is what Redis calls a bad data format. As in Redis, a checksum
// of zero means that none was computed.
func ParseDump(payload []byte, decode DecodeFunc) (Value, error) {
	d, err := openPayload(payload)
	if err != nil {
		return Value{}, err
	}
	v := d.dumped(decode)
	if d.err != nil {
		return Value{}, d.err
	}
	return v, nil
}

func (d *Decoder) dumped(decode DecodeFunc) Value {
	var rec Record
	if d.AcceptAux(auxExtension) {
		body := new(Decoder)
		d.readExtension(&rec, body)
		rec.Object = d.extensionValue(body, decode)
	} else {
		switch t := Type(d.Byte()); t {
		case TypeString:
			return Value{Data: d.Text()}
		case opKeyMeta:
			d.skipKeyMeta()
		default:
			rec.Object = d.object(t, decode)
		}
	}
	if rec.Object == nil {
		d.Corrupt("an empty collection") // unless an error came first
	}
	return rec.Value
}

// openPayload checks a payload's trailer, and returns a decoder for the rest.
func openPayload(payload []byte) (Decoder, error) {
	const versionLen, sumLen = 2, 8
	end := len(payload) - versionLen - sumLen
	if end < 0 {
		return Decoder{}, ErrPayload
	}
	version, sum := le.Uint16(payload[end:]), le.Uint64(payload[end+versionLen:])
	if version > versionNewest && version != versionValkey ||
		sum != 0 && sum != checksum(0, payload[:end+versionLen]) {
		return Decoder{}, ErrPayload
	}
	return Decoder{buf: payload[:end], valkey: version == versionValkey}, nil
}

func appendLibraries(b []byte, codes []string) []byte {
	for _, code := range codes {
		b = appendString(append(b, opFunction), code)
	}
	return b
}

// DumpLibraries returns the payload that FUNCTION DUMP gives for these sources.
func DumpLibraries(codes []string) []byte {
	return (&Encoder{buf: appendLibraries(nil, codes)}).Dump()
}

// ParseLibraries reads a payload from FUNCTION DUMP. Its errors are those of [ParseDump].
func ParseLibraries(payload []byte) (codes []string, _ error) {
	d, err := openPayload(payload)
	for err == nil && d.Buffered() > 0 {
		if d.Byte() != opFunction {
			d.Corrupt("not a function library")
		}
		codes, err = append(codes, string(d.Blob())), d.err
	}
	return codes, err
}
