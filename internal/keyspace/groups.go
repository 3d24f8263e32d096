package keyspace

import "github.com/inred-go/inred/internal/alloc"

// groupKeys is the least mean number of keys in a group, and a quarter of the most.
const groupKeys = 32

// groups stand in for an index of deadlines, at a fraction of a byte a key.
// Keys whose hashes end in the same bits form a group, and each group notes a
// time before which none of its keys is due.
type groups struct {
	soonest int64 // of all groups
	due     []int64
	only    [1]int64 // backs due while there is one group
}

func (g *groups) reset() {
	g.soonest, g.only[0] = never, never
	g.due = g.only[:]
}

func (g *groups) size() int {
	if len(g.due) == 1 {
		return 0
	}
	return alloc.Bytes(8 * len(g.due))
}

func (g *groups) of(hash uint64) *int64 { return &g.due[hash&uint64(len(g.due)-1)] }

// fit keeps the number of groups in step with the number of keys.
func (g *groups) fit(keys int) {
	if n := len(g.due); keys > 4*groupKeys*n {
		g.resize(2 * n)
	} else if n > 1 && keys < groupKeys*n {
		g.resize(n / 2)
	}
}

func (g *groups) resize(n int) {
	old := g.due
	if g.due = g.only[:]; n > 1 {
		g.due = make([]int64, n)
	}
	for i := range g.due {
		g.due[i] = min(old[i%len(old)], old[(i+n)%len(old)])
	}
}
