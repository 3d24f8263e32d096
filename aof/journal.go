package aof

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
)

const (
	// maxBacklog is how far writers may run ahead of the file before they wait.
	maxBacklog = 16 << 20
	// gather is the rest between two writes that nobody waits for.
	gather = time.Millisecond
	// keptBuffer is the most memory that each of the two buffers holds at rest.
	keptBuffer = 2 << 20
)

// A journal gathers calls in memory, from where one goroutine writes them out.
// A ticket is the number of bytes appended up to the end of a call.
type journal struct {
	policy SyncPolicy
	wrote  func()      // runs after each write
	failed func(error) // runs at the first failure

	mu       sync.Mutex
	changed  sync.Cond // written, synced, next or failure has
	pending  []byte
	appended uint64
	next     *segment // takes over at pending[nextAt]
	nextAt   int
	replaced int64 // size, when the last segment took over

	written, synced atomic.Uint64
	size            atomic.Int64 // of the files of commands
	failure         atomic.Pointer[error]

	syncing sync.Mutex // keeps current open
	current *segment

	wake, stop chan struct{}
	running    sync.WaitGroup
}

func (j *journal) start(current *segment) {
	j.current, j.changed.L = current, &j.mu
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

// Append implements keyspace.Journal.
func (j *journal) Append(commands []byte) (ticket uint64) {
	j.mu.Lock()
	first := len(j.pending) == 0 && len(commands) > 0
	j.pending = append(j.pending, commands...)
	j.appended += uint64(len(commands))
	ticket = j.appended
	j.mu.Unlock()
	if first {
		poke(j.wake)
	}
	return ticket
}

// Await implements keyspace.Journal.
func (j *journal) Await(ticket uint64) error {
	switch {
	case j.policy == SyncAlways:
		return j.await(&j.synced, ticket)
	case j.Err() != nil:
		return j.await(&j.written, ticket)
	}
	return j.await(&j.written, max(ticket, maxBacklog)-maxBacklog)
}

func (j *journal) await(done *atomic.Uint64, ticket uint64) error {
	if done.Load() >= ticket {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for done.Load() < ticket {
		if err := j.Err(); err != nil {
			return err
		}
		j.changed.Wait()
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
	j.changed.Broadcast()
	j.mu.Unlock()
}

func (j *journal) writeInBackground() {
	var spare []byte
	for {
		select {
		case <-j.wake:
		case <-j.stop:
			j.flush(spare)
			return
		}
		if spare = j.flush(spare); j.policy == SyncAlways {
			j.sync()
		} else {
			time.Sleep(gather)
		}
	}
}

// flush writes what is pending, in exchange for an empty buffer.
func (j *journal) flush(empty []byte) []byte {
	j.mu.Lock()
	batch, ticket, next, at := j.pending, j.appended, j.next, j.nextAt
	j.pending = empty
	j.mu.Unlock()

	if next != nil {
		j.write(batch[:at:at], ticket-uint64(len(batch)-at))
		j.takeOver(next)
		j.write(batch[at:], ticket)
	} else {
		j.write(batch, ticket)
	}
	if j.wrote(); cap(batch) > keptBuffer {
		return nil
	}
	return batch[:0]
}

func (j *journal) write(commands []byte, ticket uint64) {
	if j.Err() != nil {
		return
	}
	n, err := j.current.append(commands)
	if j.size.Add(int64(n)); err == nil {
		j.written.Store(ticket)
	}
	if err != nil || j.policy != SyncAlways { // whose writers wait for the sync
		j.report(err)
	}
}

func (j *journal) takeOver(next *segment) {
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

// switchTo sends all later calls to another segment. One switch at a time may be under way.
func (j *journal) switchTo(next *segment) {
	j.mu.Lock()
	j.next, j.nextAt = next, len(j.pending)
	j.mu.Unlock()
	poke(j.wake)
}

// awaitSwitch returns the size of the segments before the switch, once they are closed.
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
	if ticket := j.Append(nil); j.policy == SyncAlways {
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
	j.syncing.Lock()
	defer j.syncing.Unlock()
	err, closed := j.Err(), inred.ErrClosed
	j.failure.CompareAndSwap(nil, &closed)
	return errors.Join(err, j.current.Close())
}
