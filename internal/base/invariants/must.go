package invariants

// Must panics if a check found a broken invariant.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}
