package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/search"
	"github.com/inred-go/inred/stream"
)

const (
	writers = 4
	pinned  = "pin:"
	balance = 1000
)

var accounts = func() (keys []string) {
	for i := range 16 {
		keys = append(keys, pinned+"account:"+strconv.Itoa(i))
	}
	return keys
}()

// A writer owns every key whose number leaves its own as the remainder.
type writer struct {
	*soak
	*rand.Rand
	number    int
	published int
}

func (w *writer) step(ctx context.Context) error {
	switch n := w.IntN(100); {
	case n < 45:
		return w.write()
	case n < 50:
		return w.undoWrite()
	case n < 75:
		return w.read()
	case n < 85:
		return w.readThrough(ctx)
	case n < 90:
		return w.transfer()
	case n < 93:
		return checkAccounts(w.store)
	case n < 97:
		return w.enqueue()
	}
	w.published++
	w.sent.Add(1)
	return errorOf(w.store.Publish("news:"+strconv.Itoa(w.number), strconv.Itoa(w.published)))
}

// anyNumber is about Zipf's law: each doubling of the range is as likely.
func (w *writer) anyNumber() int { return int(math.Pow(float64(w.keys), w.Float64())) - 1 }

func (w *writer) ownNumber() int { return w.anyNumber()/writers*writers + w.number }

func (w *writer) write() error {
	f, i := w.IntN(len(families)), w.ownNumber()
	s, key, version := w.store, families[f].name+":"+strconv.Itoa(i), &w.versions[f][i]
	err := families[f].write(s, w.Rand, key, int(version.Load())+1)
	v := int(version.Add(1))
	if err == nil && families[f].name == indexed {
		err = w.checkIndex(key, v)
	}
	// The hottest keys are left to grow.
	switch n := w.IntN(16); {
	case err != nil || (i < writers && w.IntN(4*window) != 0):
	case n < 2:
		err = errorOf(s.Expire(key, someTTL(w.Rand)))
	case n == 2:
		err = errorOf(s.Del(key))
	case n == 3:
		err = s.Atomic([]string{key, "aside:" + key}, func(tx *inred.Tx) error {
			if copied, err := tx.Copy(key, "aside:"+key, false); !copied {
				return unlessMissing(err)
			}
			return tx.Rename("aside:"+key, key)
		})
	}
	return about(key, err)
}

var errUndo = errors.New("undo")

// undoWrite fails a transaction that has written versions which no read may see.
func (w *writer) undoWrite() error {
	f, i := w.IntN(len(families)), w.ownNumber()
	key, v := families[f].name+":"+strconv.Itoa(i), int(w.versions[f][i].Load())
	err := w.store.Atomic([]string{key, "note:" + key}, func(tx *inred.Tx) (err error) {
		for ahead := 1; ahead <= 3 && err == nil; ahead++ {
			err = families[f].write((*inred.Store)(tx), w.Rand, key, v+ahead)
		}
		if err == nil && w.IntN(4) == 0 {
			_, err = tx.Del(key)
		}
		return cmp.Or(err, errUndo)
	})
	if !errors.Is(err, errUndo) {
		return about(key, err)
	}
	if families[f].name == indexed {
		return about(key, w.checkIndex(key, v))
	}
	return nil
}

// indexed is the family that has an index, on its newest stamp.
const indexed = "hash"

// checkIndex is for a key's owner, so the key can only vanish meanwhile.
func (k *soak) checkIndex(key string, v int) error {
	for _, asked := range []int{v - 1, v, v + 3} {
		page, err := k.index.Search(search.Is("newest", stamp(key, asked)), search.Options{Limit: 2})
		if err != nil {
			return err
		}
		found := len(page.Hits) > 0
		if found && (asked != v || len(page.Hits) > 1 || page.Hits[0].Key != key) || !found && asked == v && must(k.store.Exists(key)) > 0 {
			return fmt.Errorf("at version %d, the index has %d hits for %d", v, len(page.Hits), asked)
		}
	}
	return nil
}

func (w *writer) read() error {
	f, i := w.IntN(len(families)), w.anyNumber()
	key := families[f].name + ":" + strconv.Itoa(i)
	return about(key, w.fresh(&w.versions[f][i], func() (int, error) { return families[f].read(w.store, key) }))
}

// fresh holds a read to invariant 1. One write of the key may be under way.
func (k *soak) fresh(version *atomic.Int32, read func() (int, error)) error {
	oldest := int(version.Load())
	v, err := read()
	if err != nil {
		return unlessMissing(err)
	}
	k.hits.Add(1)
	if newest := int(version.Load()) + 1; v < oldest || v > newest {
		return fmt.Errorf("read version %d, not one of %d to %d", v, oldest, newest)
	}
	return nil
}

func about(key string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// A row is what the cache's source holds. Its source changes first, and it is
// settled once the cache has been told.
type row struct{ source, settled atomic.Int32 }

func (k *soak) load(_ context.Context, key string) (string, time.Duration, error) {
	i := must(strconv.Atoi(key))
	r := rand.New(rand.NewPCG(*seed, uint64(i)))
	return padded(r, key, int(k.rows[i].source.Load()), 500), someTTL(r), nil
}

func (w *writer) readThrough(ctx context.Context) error {
	if w.IntN(4) == 0 {
		i := w.ownNumber()
		w.rows[i].source.Add(1)
		defer w.rows[i].settled.Add(1)
		return w.cache.Delete(strconv.Itoa(i))
	}
	i := w.anyNumber()
	key := strconv.Itoa(i)
	return about(w.cache.Key(key), w.fresh(&w.rows[i].settled, func() (int, error) {
		value, err := w.cache.Get(context.WithoutCancel(ctx), key)
		if err != nil {
			return 0, err
		}
		return versionOf(key, value)
	}))
}

func (w *writer) transfer() error {
	from, to, amount := accounts[w.IntN(len(accounts))], accounts[w.IntN(len(accounts))], w.Int64N(100)
	if w.IntN(2) == 0 {
		return w.store.Atomic([]string{from, to}, func(tx *inred.Tx) error {
			return errors.Join(errorOf(tx.DecrBy(from, amount)), errorOf(tx.IncrBy(to, amount)))
		})
	}
	watch := must(w.store.Watch(from))
	had := must(strconv.ParseInt(must(w.store.Get(from)), 10, 64))
	err := watch.Atomic([]string{to}, func(tx *inred.Tx) error {
		return errors.Join(tx.Set(from, strconv.FormatInt(had-amount, 10)), errorOf(tx.IncrBy(to, amount)))
	})
	if errors.Is(err, inred.ErrChanged) {
		return nil
	}
	return err
}

func checkAccounts(s *inred.Store) error {
	sum := 0
	for _, value := range must(s.MGet(accounts...)) {
		sum += must(strconv.Atoi(value.Value))
	}
	if sum != balance*len(accounts) {
		return fmt.Errorf("the accounts hold %d in all", sum)
	}
	return nil
}

// A queue carries jobs, which are random numbers, to readers that block.
type queue struct {
	put  func(s *inred.Store, job string) error
	take func(ctx context.Context, s *inred.Store) (string, error)
}

const jobStream = pinned + "stream"

var queues = []queue{{
	func(s *inred.Store, job string) error { return errorOf(s.RPush(pinned+"list", job)) },
	func(ctx context.Context, s *inred.Store) (string, error) {
		_, job, err := s.BLPop(ctx, pinned+"idle", pinned+"list")
		return job, err
	},
}, {
	func(s *inred.Store, job string) error { return errorOf(s.ZAdd(pinned+"zset", inred.Z{Member: job})) },
	func(ctx context.Context, s *inred.Store) (string, error) {
		_, job, err := s.BZPopMin(ctx, pinned+"zset")
		return job.Member, err
	},
}, {
	func(s *inred.Store, job string) error { return errorOf(s.XAdd(jobStream, "job", job)) },
	func(ctx context.Context, s *inred.Store) (string, error) {
		read, err := s.XReadGroupBlock(ctx, inred.XReadGroupArgs{Group: "group", Consumer: "reader", Keys: []string{jobStream}, Count: 1})
		if err != nil {
			return "", err
		}
		e := read[0].Entries[0]
		return e.Fields[1], errors.Join(errorOf(s.XAck(jobStream, "group", e.ID)), errorOf(s.XDel(jobStream, e.ID)))
	},
}}

func (k *soak) addPinnedKeys() error {
	for _, key := range accounts {
		if err := k.store.Set(key, strconv.Itoa(balance)); err != nil {
			return err
		}
	}
	return k.store.XGroupCreateMkStream(jobStream, "group", stream.Position{})
}

func (w *writer) enqueue() error {
	job := w.Int64()
	w.owed.Add(job)
	return queues[w.IntN(len(queues))].put(w.store, strconv.FormatInt(job, 10))
}

// serve takes one job, unless it gives up first, as a job may be arriving.
func (k *soak) serve(ctx context.Context, q queue) error {
	ctx, cancel := context.WithTimeout(ctx, rand.N(20*time.Millisecond))
	defer cancel()
	job, err := q.take(ctx, k.store)
	if err != nil && errors.Is(err, ctx.Err()) {
		return nil
	} else if err != nil {
		return err
	}
	k.owed.Add(-must(strconv.ParseInt(job, 10, 64)))
	k.served.Add(1)
	return nil
}

// hear checks that each writer's messages come in order, with no gap.
func (k *soak) hear(news *inred.PubSub) error {
	last := map[string]int{}
	for m := range news.C() {
		if last[m.Channel]++; m.Payload != strconv.Itoa(last[m.Channel]) {
			return fmt.Errorf("message %d of %s is %s", last[m.Channel], m.Channel, m.Payload)
		}
		k.heard.Add(1)
	}
	return unlessClosed(news.Err())
}

func (k *soak) countEvents(events *inred.Subscription[inred.Event]) error {
	for range events.C() {
		k.events.Add(1)
	}
	return unlessClosed(events.Err())
}

func unlessClosed(err error) error {
	if errors.Is(err, inred.ErrClosed) {
		return nil
	}
	return err
}

func (k *soak) onRemove(r inred.Removal) {
	if r.Cause == inred.Expired || r.Cause == inred.Evicted {
		k.removals.Add(1)
	}
	switch name, _, _ := strings.Cut(r.Key, ":"); {
	case r.Cause == inred.Evicted && name+":" == pinned:
		k.report(fmt.Errorf("removal %+v", r))
	case name == "short", name == "long":
		k.report(about(r.Key, errorOf(versionOf(r.Key, r.Value))))
	}
}
