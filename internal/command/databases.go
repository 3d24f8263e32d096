package command

import (
	"math"

	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

const errNoDatabase Error = "ERR DB index is out of range"

// databases returns how many the caller has.
func (c *Call) databases() int64 {
	if c.Session == nil {
		return 1
	}
	return databases.Count
}

// database reads the number of a database.
func (c *Call) database(p *parser) int {
	n := p.int64()
	p.check(n == int64(int32(n)), "ERR value is out of range, value must between -2147483648 and 2147483647")
	p.check(n >= 0 && n < c.databases(), errNoDatabase)
	return int(n)
}

// Select makes the call's commands run in a database, as the session now stands.
func (c *Call) Select(db int) error {
	scope, err := c.Session.Scope(db)
	if err == nil {
		*c.scope(), c.DB = scope, db
	}
	return err
}

func selectDB(c *Call) error {
	p := c.from(1)
	db := c.database(&p)
	if p.err != nil || db == c.DB {
		return c.ok(p.err)
	}
	return c.ok(c.Select(db))
}

func move(c *Call) error {
	p := c.from(2)
	to := c.database(&p)
	p.check(to != c.DB, errSameKey)
	if p.err != nil {
		return p.err
	}
	return c.bit(c.Session.Move(c.DB, to, c.Args[1]))
}

func swapDB(c *Call) error {
	p := c.from(1)
	a := p.within(math.MinInt32, math.MaxInt32, "ERR invalid first DB index")
	b := p.within(math.MinInt32, math.MaxInt32, "ERR invalid second DB index")
	p.check(min(a, b) >= 0 && max(a, b) < c.databases(), errNoDatabase)
	if p.err != nil || a == b {
		return c.ok(p.err)
	}
	return c.ok(c.Session.Swap(int(a), int(b)))
}

func flush(c *Call) error {
	p := c.from(1)
	if p.more() {
		p.choice(ErrSyntax, "sync", "async")
	}
	switch {
	case p.end() != nil:
		return p.err
	case c.Session != nil && c.cmd.Name == "flushall":
		return c.ok(c.Session.FlushAll())
	}
	return c.ok(c.Tx.FlushAll())
}

// configure changes the settings that all the databases share.
func (c *Call) configure(change func(*keyspace.Settings) error) error {
	if c.Session == nil {
		return c.scope().Configure(change)
	}
	return c.Session.Configure(change)
}

func (c *Call) resetStats() (err error) {
	if c.Session == nil {
		_, err = c.scope().Stats(true)
	} else {
		_, _, err = c.Session.Stats(true)
	}
	return err
}
