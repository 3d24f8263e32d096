package aof

import (
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/base/publish"
	"github.com/inred-go/inred/internal/format/wire"
)

const (
	// gather is the rest between two writes that nobody waits for.
	gather = time.Millisecond
	// keptBuffer is the most memory that each of the two buffers holds at rest.
	keptBuffer = 2 << 20
)

// A journal gathers calls in memory and in a ring, and writes them out in batches.
// A ticket is the number of bytes appended, marks included, up to the end of a call.
type journal struct {
	policy   SyncPolicy
	wrote    func()      // runs after each write
	failed   func(error) // runs at the first failure
	ringLost func(error) // runs if the ring fails, on a goroutine of its own

	mu             sync.Mutex
	changed        sync.Cond // safe, written, synced, flushing, next or failure has
	pending, spare []byte
	appended       uint64
	tip            tip
	db             int   // that is selected at the tip
	unmarked       bool  // commands follow the last mark
	flushing       bool  // someone is writing a batch
	ring           *ring // nil if writers wait for the file
	next           file  // takes over at pending[nextAt]
	nextAt         int
	oldTip         *tip  // of the file that next replaces
	replaced       int64 // size, when the last file took over

	safe            atomic.Uint64 // in the ring or the file, where it outlives the process
	written, synced atomic.Uint64
	size            atomic.Int64 // of the files of commands
	failure         atomic.Pointer[error]

	syncing sync.Mutex // keeps current open
	current file

	wake, stop chan struct{}
	running    sync.WaitGroup
}

func (j *journal) start(last *segment, r *ring) {
	j.current, j.tip, j.ring, j.changed.L = last.file, last.tip, r, &j.mu
	j.wake, j.stop = make(chan struct{}, 1), make(chan struct{})
	j.running.Go(j.writeInBackground)
	if j.policy == SyncEverySecond {
		j.running.Go(j.syncInBackground)
	}
}

func poke(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// append is Append of keyspace.Journal for commands that start and end in a database.
func (j *journal) append(db int, commands []byte) (ticket uint64) {
	j.mu.Lock()
	first := false
	if len(commands) > 0 {
		first = len(j.pending) == 0
		if j.tip.label == "" {
			j.mark()
		}
		start := len(j.pending)
		if db != j.db {
			j.pending, j.db = wire.AppendCommand(j.pending, "SELECT", strconv.Itoa(db)), db
		}
		j.pending, j.unmarked = append(j.pending, commands...), true
		j.tip.cover(j.pending[start:])
		j.grew(len(j.pending) - start)
	}
	ticket = j.appended
	j.mu.Unlock()
	if first {
		poke(j.wake)
	}
	return ticket
}

// mark, grew and mirror need j.mu.
func (j *journal) mark() {
	j.pending, j.unmarked = j.tip.appendMark(j.pending), false
	j.grew(labelLen + sumLen)
}

func (j *journal) grew(n int) {
	j.appended += uint64(n)
	j.tip.size += int64(n)
	j.mirror()
}

// mirror copies to the ring what is not safe yet. It waits for a later call if
// that would overwrite unwritten bytes, or if some are in a batch being written.
func (j *journal) mirror() {
	safe := j.safe.Load()
	n := j.appended - safe
	if j.ring == nil || n == 0 || n > uint64(len(j.pending)) || j.appended-j.written.Load() > j.ring.capacity() {
		return
	}
	if err := j.ring.put(safe, j.pending[len(j.pending)-int(n):], j.oldTip, &j.tip); err != nil {
		// Nothing is lost: the bytes are in memory too, and from now on writers wait for the file.
		j.ring = nil
		go j.ringLost(err)
		return
	}
	publish.Uint64(&j.safe, j.appended)
}

// Await implements keyspace.Journal.
func (j *journal) Await(ticket uint64) error {
	switch {
	case j.policy == SyncAlways:
		return j.await(&j.synced, ticket)
	case j.Err() != nil:
		return j.await(&j.written, ticket)
	}
	return j.await(&j.safe, ticket)
}

func (j *journal) await(done *atomic.Uint64, ticket uint64) error {
	if done.Load() >= ticket {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for done.Load() < ticket {
		switch err := j.Err(); {
		case err != nil:
			return err
		case j.flushing || j.policy == SyncAlways:
			j.changed.Wait()
		default:
			j.flush() // sooner than the background would get a processor
		}
	}
	return nil
}

// Err implements keyspace.Journal.
func (j *journal) Err() error {
	if err := j.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// report wakes those who wait, after a step whose error is the journal's end.
func (j *journal) report(err error) {
	if err != nil && j.failure.CompareAndSwap(nil, &err) {
		defer j.failed(err)
	}
	j.mu.Lock()
	j.caughtUp()
	j.mu.Unlock()
}

// caughtUp needs j.mu. What has been written is safe, and makes room in the ring.
func (j *journal) caughtUp() {
	j.safe.Store(max(j.safe.Load(), j.written.Load()))
	j.mirror()
	j.changed.Broadcast()
}

func (j *journal) writeInBackground() {
	for {
		select {
		case <-j.wake:
		case <-j.stop:
			j.flushInTurn()
			return
		}
		j.flushInTurn()
		if j.policy == SyncAlways {
			j.sync()
		} else {
			time.Sleep(gather)
		}
	}
}

func (j *journal) flushInTurn() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.flushing {
		j.changed.Wait()
	}
	j.flush()
}

// flush writes what is pending. It needs j.mu, and lets go of it meanwhile.
func (j *journal) flush() {
	if j.unmarked {
		j.mark()
	}
	batch, ticket, next, at := j.pending, j.appended, j.next, j.nextAt
	j.pending, j.spare, j.flushing = j.spare, nil, true
	j.mu.Unlock()

	if next != nil {
		j.write(batch[:at], ticket-uint64(len(batch)-at))
		j.takeOver(next)
		j.write(batch[at:], ticket)
	} else {
		j.write(batch, ticket)
	}
	j.wrote()

	j.mu.Lock()
	if cap(batch) <= keptBuffer {
		j.spare = batch[:0]
	}
	j.flushing = false
	if j.policy != SyncAlways { // whose writers wait for the sync
		j.caughtUp()
	}
}

func (j *journal) write(b []byte, ticket uint64) {
	if j.Err() != nil || len(b) == 0 {
		return
	}
	n, err := j.current.Write(b)
	j.size.Add(int64(n))
	if err != nil {
		j.report(err)
		return
	}
	j.written.Store(ticket)
}

func (j *journal) takeOver(next file) {
	j.sync()
	j.syncing.Lock()
	err := j.current.Close()
	j.current = next
	j.syncing.Unlock()

	j.mu.Lock()
	j.next, j.replaced = nil, j.size.Load()
	j.mu.Unlock()
	j.report(err)
}

// switchTo sends all later calls to an empty file. One switch at a time may be under way.
func (j *journal) switchTo(next *segment) {
	j.mu.Lock()
	if j.unmarked {
		j.mark()
	}
	old := j.tip
	j.next, j.nextAt, j.oldTip = next.file, len(j.pending), &old
	j.tip, j.db = tip{seq: next.seq, prior: old.sum}, 0
	j.mu.Unlock()
	poke(j.wake)
}

// awaitSwitch returns the size of the files before the switch, once they are closed.
func (j *journal) awaitSwitch() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.next != nil {
		j.changed.Wait()
	}
	return j.replaced
}

func (j *journal) syncInBackground() {
	second := time.NewTicker(time.Second)
	defer second.Stop()
	for {
		select {
		case <-second.C:
			j.sync()
		case <-j.stop:
			return
		}
	}
}

// sync puts on the disk what has been written. It is never tried again after a
// failure, because the system may by then have dropped the data and the error.
func (j *journal) sync() {
	j.syncing.Lock()
	defer j.syncing.Unlock()
	ticket := j.written.Load()
	if j.Err() != nil || ticket == j.synced.Load() {
		return
	}
	err := j.current.Sync()
	if err == nil {
		j.synced.Store(ticket)
	}
	j.report(err)
}

// syncAll puts on the disk what has been appended.
func (j *journal) syncAll() error {
	if ticket := j.append(0, nil); j.policy == SyncAlways {
		_ = j.await(&j.synced, ticket) // fails only as the journal does
	} else if j.await(&j.written, ticket) == nil {
		j.sync()
	}
	return j.Err()
}

// close follows the last Append.
func (j *journal) close() error {
	close(j.stop)
	j.running.Wait()
	j.sync()
	j.mu.Lock()
	j.ring = nil // which the caller unmaps
	j.mu.Unlock()
	j.syncing.Lock()
	defer j.syncing.Unlock()
	err, closed := j.Err(), inred.ErrClosed
	j.failure.CompareAndSwap(nil, &closed)
	return errors.Join(err, j.current.Close())
}
