package command

var setSpecs = []Spec{
	{"sadd", -3, Write | DenyOOM | Fast, oneKey, sAdd, "SAdd", "O(k)"},
	{"srem", -3, Write | Fast, oneKey, sRem, "SRem", "O(k)"},
	{"scard", 2, ReadOnly | Fast, oneKey, sCard, "SCard", "O(1)"},
	{"sismember", 3, ReadOnly | Fast, oneKey, sIsMember, "SIsMember", "O(1)"},
	{"smismember", -3, ReadOnly | Fast, oneKey, sMIsMember, "SMIsMember", "O(k)"},
	{"smembers", 2, ReadOnly, oneKey, sMembers, "SMembers", "O(n)"},
	{"smove", 4, Write | Fast, twoKeys, sMove, "SMove", "O(1)"},
	{"spop", -2, Write | Fast, oneKey, sPop, "SPop, SPopN", "O(m)"},
	{"srandmember", -2, ReadOnly, oneKey, sRandMember, "SRandMember, SRandMemberN", "O(m)"},
	{"sscan", -3, ReadOnly, oneKey, sScan, "SScan, SScanAll", "O(count) a step"},
	{"sinter", -2, ReadOnly, onlyKeys, sInter, "SInter", "O(k × smallest set)"},
	{"sintercard", -3, ReadOnly, countedKeys, sInterCard, "SInterCard", "O(k × smallest set)"},
	{"sinterstore", -3, Write | DenyOOM, onlyKeys, sInterStore, "SInterStore", "O(k × smallest set)"},
	{"sunion", -2, ReadOnly, onlyKeys, sUnion, "SUnion", "O(n)"},
	{"sunionstore", -3, Write | DenyOOM, onlyKeys, sUnionStore, "SUnionStore", "O(n)"},
	{"sdiff", -2, ReadOnly, onlyKeys, sDiff, "SDiff", "O(n)"},
	{"sdiffstore", -3, Write | DenyOOM, onlyKeys, sDiffStore, "SDiffStore", "O(n)"},
}

func sAdd(c *Call) error        { return c.count(c.Tx.SAdd(c.Args[1], c.Args[2:]...)) }
func sRem(c *Call) error        { return c.count(c.Tx.SRem(c.Args[1], c.Args[2:]...)) }
func sCard(c *Call) error       { return c.count(c.Tx.SCard(c.Args[1])) }
func sIsMember(c *Call) error   { return c.bit(c.Tx.SIsMember(c.Args[1], c.Args[2])) }
func sMembers(c *Call) error    { return c.members(c.Tx.SMembers(c.Args[1])) }
func sMove(c *Call) error       { return c.bit(c.Tx.SMove(c.Args[1], c.Args[2], c.Args[3])) }
func sInter(c *Call) error      { return c.members(c.Tx.SInter(c.Args[1:]...)) }
func sUnion(c *Call) error      { return c.members(c.Tx.SUnion(c.Args[1:]...)) }
func sDiff(c *Call) error       { return c.members(c.Tx.SDiff(c.Args[1:]...)) }
func sInterStore(c *Call) error { return c.count(c.Tx.SInterStore(c.Args[1], c.Args[2:]...)) }
func sUnionStore(c *Call) error { return c.count(c.Tx.SUnionStore(c.Args[1], c.Args[2:]...)) }
func sDiffStore(c *Call) error  { return c.count(c.Tx.SDiffStore(c.Args[1], c.Args[2:]...)) }

func (c *Call) members(members []string, err error) error {
	c.Set(len(members))
	c.bulks(members)
	return err
}

func sMIsMember(c *Call) error {
	found, err := c.Tx.SMIsMember(c.Args[1], c.Args[2:]...)
	each(c, found, func(b bool) { c.Int(int64(oneIf(b))) })
	return err
}

// popCount reads the count of SPOP, ZPOPMIN or ZPOPMAX.
func (c *Call) popCount() (int, error) {
	p := c.from(2)
	p.check(len(p.rest) == 1, ErrSyntax)
	count := p.atLeast(0, errNegative)
	return count, p.err
}

func sPop(c *Call) error {
	if len(c.Args) == 2 {
		return c.removed(c.Tx.SPop(c.Args[1]))
	}
	count, err := c.popCount()
	if err != nil {
		return err
	}
	c.unbounded = true
	return c.members(c.Tx.SPopN(c.Args[1], count))
}

func sRandMember(c *Call) error {
	if len(c.Args) == 2 {
		return c.text(c.Tx.SRandMember(c.Args[1]))
	}
	p := c.from(2)
	p.check(len(p.rest) == 1, ErrSyntax)
	count := narrow(p.negatable())
	if p.err != nil {
		return p.err
	}
	return c.picks(c.Tx.SRandMemberN(c.Args[1], count))
}

// cardLimit reads the options of SINTERCARD and ZINTERCARD.
func (p *parser) cardLimit() (limit int) {
	for p.word("limit") {
		limit = p.atLeast(0, "ERR LIMIT can't be negative")
	}
	return limit
}

func sInterCard(c *Call) error {
	p := c.from(1)
	n := p.atLeast(1, "ERR numkeys should be greater than 0")
	p.check(n <= len(p.rest), "ERR Number of keys can't be greater than number of args")
	keys, limit := p.take(n), p.cardLimit()
	if p.end() != nil {
		return p.err
	}
	return c.count(c.Tx.SInterCard(limit, keys...))
}
