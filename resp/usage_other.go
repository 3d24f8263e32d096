//go:build !unix

package resp

import "time"

func processorTime() (system, user time.Duration, ok bool) { return 0, 0, false }

func residentBytes() (n int64, ok bool) { return 0, false }
