package command

import "strconv"

var serverSpecs = []Spec{
	{"dbsize", 1, ReadOnly | Fast | AllKeys, noKeys, dbSize, "DBSize", "O(1), plus the keys that are due to expire"},
	{"flushall", -1, Write | AllKeys, noKeys, flush, "FlushAll", "O(1)"},
	{"flushdb", -1, Write | AllKeys, noKeys, flush, "FlushAll", "O(1)"},
	{"swapdb", 3, Write | Fast | AllKeys, noKeys, swapDB, "", "O(size of both databases)"},
	{"time", 1, anyTime | Fast, noKeys, serverTime, "", "O(1)"},
	{Name: "memory", Arity: -2},
	{"memory|usage", -3, ReadOnly, secondKey, memoryUsage, "MemoryUsage", "O(1)"},
	helpSpec("memory", "USAGE <key> [SAMPLES <count>]", "    Tell the bytes that a key and its value take. It needs no samples."),
}

var connectionSpecs = []Spec{
	{"ping", -1, Fast, noKeys, ping, "", "O(1)"},
	{"select", 2, anyTime | Fast | AllKeys, noKeys, selectDB, "", "O(1)"},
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

func dbSize(c *Call) error { return c.count(c.Tx.DBSize()) }

// serverTime tells the store's time, which decides what has expired.
func serverTime(c *Call) error {
	ms := c.scope().Now()
	return c.list([]string{strconv.FormatInt(ms/1000, 10), strconv.FormatInt(ms%1000*1000, 10)}, nil)
}

func memoryUsage(c *Call) error {
	p := c.from(3)
	for p.word("samples") {
		p.check(p.int64() >= 0, ErrSyntax)
	}
	if p.end() != nil {
		return p.err
	}
	return c.countIfFound(c.Tx.MemoryUsage(c.Args[2]))
}
