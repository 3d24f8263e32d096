package command

var hyperLogLogSpecs = []Spec{
	{"pfadd", -2, Write | DenyOOM | Fast, oneKey, pfAdd, "PFAdd", "O(k)"},
	{"pfcount", -2, ReadOnly | MayReplicate, onlyKeys, pfCount, "PFCount", "O(k)"},
	{"pfmerge", -2, Write | DenyOOM, onlyKeys, pfMerge, "PFMerge", "O(k)"},
}

func pfAdd(c *Call) error   { return c.bit(c.Tx.PFAdd(c.Args[1], c.Args[2:]...)) }
func pfMerge(c *Call) error { return c.ok(c.Tx.PFMerge(c.Args[1], c.Args[2:]...)) }

func pfCount(c *Call) error {
	n, err := c.Tx.PFCount(c.Args[1:]...)
	return c.integer(int64(n), err)
}
