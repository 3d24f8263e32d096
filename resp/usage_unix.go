//go:build unix

package resp

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// processorTime returns what the process has used, if the system tells.
func processorTime() (system, user time.Duration, ok bool) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Stime.Nano()), time.Duration(usage.Utime.Nano()), err == nil
}

// residentBytes returns the process's resident memory, which only Linux tells cheaply.
func residentBytes() (n int64, ok bool) {
	text, _ := os.ReadFile("/proc/self/statm") // a failure shows in the scan
	var size int64
	_, err := fmt.Sscan(string(text), &size, &n)
	return n * int64(os.Getpagesize()), err == nil
}
