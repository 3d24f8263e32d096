//go:build !unix

package aof

// mapFile maps nothing on this system, so each writer waits for a write.
func mapFile(string, int) ([]byte, error) { return nil, nil }

func unmap([]byte) error { return nil }
