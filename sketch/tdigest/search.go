package tdigest

// search sets counts[i] to the number of borders in the tree that are below
// values[i]. It takes four values at a time, with no branch, so that their steps overlap.
func search(counts []uint32, values, tree []float64) {
	size := uint(len(tree))
	for len(values) >= 4 && len(counts) >= 4 {
		a, b, c, d := uint(1), uint(1), uint(1), uint(1)
		va, vb, vc, vd := values[0], values[1], values[2], values[3]
		for a < size {
			a, b, c, d = child(a, va > tree[a]), child(b, vb > tree[b]), child(c, vc > tree[c]), child(d, vd > tree[d])
		}
		counts[0], counts[1], counts[2], counts[3] = uint32(a-size), uint32(b-size), uint32(c-size), uint32(d-size)
		counts, values = counts[4:], values[4:]
	}
	for i, v := range values {
		node := uint(1)
		for node < size {
			node = child(node, v > tree[node])
		}
		counts[i] = uint32(node - size)
	}
}

func child(node uint, right bool) uint { return 2*node + oneIf(right) }

func oneIf(b bool) uint {
	if b {
		return 1
	}
	return 0
}
