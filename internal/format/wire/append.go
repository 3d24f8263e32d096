package wire

import "strconv"

// AppendHeader appends a line that is a type's letter and a number.
func AppendHeader(b []byte, kind byte, n int64) []byte {
	switch {
	case uint64(n) < 10:
		return append(b, kind, '0'+byte(n), '\r', '\n')
	case uint64(n) < 100:
		return append(b, kind, '0'+byte(n)/10, '0'+byte(n)%10, '\r', '\n')
	}
	return append(strconv.AppendInt(append(b, kind), n, 10), '\r', '\n')
}

// AppendBulk appends a string with its length.
func AppendBulk(b []byte, s string) []byte {
	return append(append(AppendHeader(b, '$', int64(len(s))), s...), '\r', '\n')
}

// AppendCommand appends a command as a client sends it.
func AppendCommand(b []byte, args ...string) []byte {
	b = AppendHeader(b, '*', int64(len(args)))
	for _, arg := range args {
		b = AppendBulk(b, arg)
	}
	return b
}
