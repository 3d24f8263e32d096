package command

var connectionSpecs = []Spec{
	{"ping", -1, Fast, noKeys, ping, "", "O(1)"},
	{"echo", 2, Loading | Stale | Fast, noKeys, echo, "", "O(1)"},
}

func ping(c *Call) error {
	switch len(c.Args) {
	case 1:
		c.Status("PONG")
		return nil
	case 2:
		return echo(c)
	}
	return c.wrongArity()
}

func echo(c *Call) error {
	c.Bulk(c.Args[1])
	return nil
}
