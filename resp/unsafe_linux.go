//go:build (amd64 || arm64) && !race && !purego

package resp

import (
	"syscall"
	"unsafe"
)

// The sockets never block, so these calls skip the scheduler's preparations for
// one that does: under load it would hand the processor to another thread in
// the middle of most writes. They also skip the kernel's file layer. The buffer
// stays alive and in place because its pointer is converted within the call.

func readFD(fd uintptr, b []byte) (int, error) { return transfer(syscall.SYS_RECVFROM, fd, b, 0) }

func writeFD(fd uintptr, b []byte) (int, error) {
	return transfer(syscall.SYS_SENDTO, fd, b, syscall.MSG_NOSIGNAL)
}

func transfer(call, fd uintptr, b []byte, flags uintptr) (int, error) {
	n, _, errno := syscall.RawSyscall6(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
