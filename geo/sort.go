package geo

// sortFirst puts the first keep hits in place by sign times their distance,
// keeping ties in order. The scratch space is as long as hits.
//
// It deals hits into buckets of equal width and sorts only those that start
// before keep. Unlike a comparison sort, it has few branches to mispredict.
func sortFirst[M any](hits, scratch []Hit[M], keep int, sign float64) {
	const few, maxBuckets = 12, 256
	if len(hits) <= few {
		insertionSort(hits, sign)
		return
	}
	low, high := sign*hits[0].Distance, sign*hits[0].Distance
	for i := range hits {
		if d := sign * hits[i].Distance; d < low {
			low = d
		} else if d > high {
			high = d
		}
	}
	if low == high {
		return
	}

	// The two extremes land in different buckets, so the recursion ends.
	buckets := min(len(hits), maxBuckets)
	scale := float64(buckets-1) / (high - low)
	bucket := func(distance float64) uint8 { return uint8((sign*distance - low) * scale) }
	var next [maxBuckets]int
	for i := range hits {
		next[bucket(hits[i].Distance)]++
	}
	sum := 0
	for b, n := range next[:buckets] {
		next[b], sum = sum, sum+n
	}
	for _, h := range scratch[:copy(scratch, hits)] {
		b := bucket(h.Distance)
		hits[next[b]] = h
		next[b]++
	}

	for b, from := 0, 0; from < min(keep, len(hits)); b, from = b+1, next[b] {
		if to := next[b]; to-from > few {
			sortFirst(hits[from:to], scratch, keep-from, sign)
		} else if to-from > 1 {
			insertionSort(hits[from:to], sign)
		}
	}
}

func insertionSort[M any](hits []Hit[M], sign float64) {
	for i := 1; i < len(hits); i++ {
		h, j := hits[i], i
		for ; j > 0 && sign*hits[j-1].Distance > sign*h.Distance; j-- {
			hits[j] = hits[j-1]
		}
		hits[j] = h
	}
}
