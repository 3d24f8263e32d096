package keyspace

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

// size returns the heap that due takes. Powers of two are size classes.
func (g *groups) size() int { return 8 * (len(g.due) &^ 1) }

func (g *groups) of(hash uint64) *int64 { return &g.due[hash&uint64(len(g.due)-1)] }

// suit reports whether there are about as many groups as these keys call for.
func (g *groups) suit(keys int) bool {
	n := len(g.due)
	return keys <= 4*groupKeys*n && (n == 1 || keys >= groupKeys*n)
}

// fit doubles or halves a number of groups that does not suit the keys.
func (g *groups) fit(keys int) {
	old, n := g.due, len(g.due)/2
	if keys > groupKeys*len(old) {
		n = 2 * len(old)
	}
	g.due = g.only[:]
	if n > 1 {
		g.due = make([]int64, n)
	}
	for i := range g.due {
		g.due[i] = min(old[i%len(old)], old[(i+n)%len(old)])
	}
}
