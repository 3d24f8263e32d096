package str
func (r *Raw) Modify(from, to int) {}
