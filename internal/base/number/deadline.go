package number

// Deadline returns the deadline of a key or a field that expires at a Unix
// millisecond. The numbers 0, -1 and -2 mean that there is no deadline or no
// field, so those three instants give the one before them.
func Deadline(ms int64) int64 {
	if ms <= 0 && ms >= -2 {
		return -3
	}
	return ms
}
