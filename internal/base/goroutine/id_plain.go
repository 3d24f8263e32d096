//go:build !(amd64 || arm64) || purego

package goroutine

import (
	"bytes"
	"runtime"
	"strconv"
)

// ID returns the number in the heading of the calling goroutine's stack trace.
func ID() uintptr {
	var buf [48]byte // "goroutine 18 [running]:"
	id, _ := strconv.ParseUint(string(bytes.Fields(buf[:runtime.Stack(buf[:], false)])[1]), 10, 64)
	return uintptr(id)
}
