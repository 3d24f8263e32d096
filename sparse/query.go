package sparse

func (d *directory) contains(id uint64) bool { return d.pages[d.find(id)].bits.Contains(id) }

// rank returns how many members are at most id.
func (d *directory) rank(id uint64) uint64 {
	i := d.find(id)
	n := d.pages[i].bits.Rank(id)
	for _, p := range d.pages[:i] {
		n += p.count
	}
	return n
}

// below returns how many members are less than id.
func (d *directory) below(id uint64) uint64 {
	if id == 0 {
		return 0
	}
	return d.rank(id - 1)
}

// at returns the member that has so many below it.
func (d *directory) at(index uint64) (id uint64, ok bool) {
	for _, p := range d.pages {
		if index < p.count {
			id, err := p.bits.Select(index)
			return id, err == nil
		}
		index -= p.count
	}
	return 0, false
}

// appendRange appends the least members from first to last, up to limit of them.
func (d *directory) appendRange(ids []uint64, first, last uint64, limit int) []uint64 {
	for _, p := range d.pages[d.find(first):] {
		members := p.bits.Iterator()
		for members.AdvanceIfNeeded(first); members.HasNext(); limit-- {
			id := members.Next()
			if id > last || limit == 0 {
				return ids
			}
			ids = append(ids, id)
		}
	}
	return ids
}
