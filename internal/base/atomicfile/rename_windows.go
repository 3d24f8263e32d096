package atomicfile

import (
	"cmp"
	"os"
	"syscall"
	"unsafe"
)

var moveFileEx = syscall.NewLazyDLL("kernel32.dll").NewProc("MoveFileExW")

// rename is os.Rename that returns once the new name is on the disk, because
// Windows cannot sync a directory.
func rename(from, to string) error {
	const replaceExisting, writeThrough = 0x1, 0x8
	source, sourceErr := syscall.UTF16PtrFromString(from)
	target, targetErr := syscall.UTF16PtrFromString(to)
	err := cmp.Or(sourceErr, targetErr)
	if err == nil {
		// Call keeps alive the pointers that are converted in its arguments.
		var moved uintptr
		moved, _, err = moveFileEx.Call(uintptr(unsafe.Pointer(source)), uintptr(unsafe.Pointer(target)), replaceExisting|writeThrough)
		if moved != 0 {
			return nil
		}
	}
	return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
}
