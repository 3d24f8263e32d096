package evict

import (
	"math"
	"sync/atomic"
)

// A value that takes the room of many keys is rare among them, so a sample
// seldom finds it, and a window that counts keys holds too much of its kind.
// Such values also wait in a queue of their own, and their bytes count as time.

const (
	// largeFactor times the mean size is large.
	largeFactor = 8

	// However long the window, large entries wait no more epochs than this.
	maxLargeShelter = epochsPerTurn / 4
)

// A waiter is a large entry, and the epoch in which it joined the queue.
type waiter struct {
	hash  uint64
	since uint32
}

// largeQueue is a ring of waiters, the oldest first.
type largeQueue struct {
	cells      []waiter
	head, used int
	first      atomic.Uint32 // the oldest's epoch plus one, or 0; read with no lock
}

// push drops the oldest waiter if there are limit already.
func (q *largeQueue) push(w waiter, limit int) {
	if q.used >= limit {
		q.pop()
	}
	if q.used == len(q.cells) {
		q.resize(max(2*q.used, 4))
	}
	q.cells[(q.head+q.used)%len(q.cells)] = w
	q.used++
	q.first.Store(q.cells[q.head].since + 1)
}

func (q *largeQueue) pop() waiter {
	w := q.cells[q.head]
	q.head, q.used = (q.head+1)%len(q.cells), q.used-1
	if q.used == 0 {
		q.first.Store(0)
	} else {
		q.first.Store(q.cells[q.head].since + 1)
	}
	return w
}

// fit leaves at most limit waiters, in at most four times the cells.
func (q *largeQueue) fit(limit int) {
	for q.used > limit {
		q.pop()
	}
	if len(q.cells) > 4*q.used {
		q.resize(2 * q.used)
	}
}

func (q *largeQueue) resize(n int) {
	cells := make([]waiter, n)
	for i := range q.used {
		cells[i] = q.cells[(q.head+i)%len(q.cells)]
	}
	q.cells, q.head = cells, 0
}

// due reports whether the oldest waiter has waited for more than shelter epochs.
func (q *largeQueue) due(epoch uint32, shelter int) bool {
	first := q.first.Load()
	return first != 0 && age((first-1)<<8, epoch) > shelter
}

// Resize records that an entry went from one size to another, in bytes. A new
// entry comes from 0.
func (p *Policy) Resize(hash uint64, from, to int64) {
	if to > p.large.Load() {
		p.resize(hash, from, to)
	}
}

func (p *Policy) resize(hash uint64, from, to int64) {
	grown, joins := p.grown.Add(to-from), from <= p.large.Load()
	if !joins && grown < p.epochBytes.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if perEpoch := p.epochBytes.Load(); perEpoch > 0 && p.grown.Load() >= perEpoch {
		epochs := p.grown.Load() / perEpoch
		p.grown.Add(-epochs * perEpoch)
		for range min(epochs, epochsPerTurn) {
			p.tick()
		}
		p.fit(false)
	}
	if joins {
		p.enqueue(hash)
	}
}

// enqueue needs mu.
func (p *Policy) enqueue(hash uint64) {
	p.queue.push(waiter{hash, p.current.Load()}, maxWaiters(int(p.keys.Load()))+1)
	p.account()
}

// maxWaiters is as many as can be large.
func maxWaiters(keys int) int { return keys / largeFactor }

// largeVictim returns a large entry that has had its time in the queue and is
// not worth its room, or nil.
func (p *Policy) largeVictim(epoch uint32, shelter int, spare func(*Word) bool) (*Word, uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var rival *Word
	for n := 0; n < maxBuckets && p.queue.due(epoch, shelter); n++ {
		hash := p.queue.pop().hash
		w := p.space.Find(hash)
		if w == nil {
			continue
		}
		size := int64(p.space.Size(w))
		if size != 0 && size <= p.large.Load()/2 {
			continue
		}
		if size != 0 && (spare == nil || !spare(w)) {
			if credit(w.Load()) == 0 {
				return w, hash
			}
			if rival == nil {
				rival = p.lowest(samplesPerVictim, spare, func(w *Word) int64 { return int64(score(w.Load(), epoch)) })
			}
			if rival != nil && p.yields(w, rival, size, epoch) {
				return w, hash
			}
		}
		p.enqueue(hash)
	}
	return nil, 0
}

// yields reports whether a large entry is used too seldom to stay in place of
// rival. Dividing uses by size would win the most requests, and ignoring size
// the most bytes; the cube root gives up little of either.
func (p *Policy) yields(w, rival *Word, size int64, epoch uint32) bool {
	mean := float64(p.large.Load()) / largeFactor
	return rate(w.Load(), epoch) < rate(rival.Load(), epoch)*math.Cbrt(float64(size)/mean)
}

// rate estimates a key's hits in some fixed time. Age counts for less here than
// in a score, because a few large values can make much time pass.
func rate(word, epoch uint32) float64 {
	return math.Exp(float64(credit(word))/fade) / (fade + float64(age(word, epoch)))
}

// fitLarge derives what is large from the mean size. It needs mu.
func (p *Policy) fitLarge(keys int) {
	bytes := p.space.Bytes()
	if bytes == 0 || keys < minHistoryKeys {
		p.large.Store(math.MaxInt64)
		p.queue.fit(0)
		return
	}
	perEpoch := max(bytes/epochsPerTurn, 1)
	p.large.Store(bytes / int64(keys) * largeFactor)
	p.epochBytes.Store(perEpoch)
	p.grown.Store(max(p.grown.Load(), -perEpoch))
	p.queue.fit(maxWaiters(keys))
}
