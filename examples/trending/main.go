// Command trending follows the requests of a made-up game shop. For each minute
// it tells which items are in demand, how they did the minute before, and the
// p99 of the latency. Its memory does not grow with the number of items or
// requests, and old minutes expire.
package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
)

func main() { demo.Main(run) }

// A minute names the three sketches of one minute.
type minute struct{ top, counts, latency string }

// begin creates the sketches of the n-th minute, and keeps them for an hour.
func begin(s *inred.Store, n int) (minute, error) {
	m := minute{fmt.Sprint("top:", n), fmt.Sprint("counts:", n), fmt.Sprint("latency:", n)}
	keys := []string{m.top, m.counts, m.latency}
	return m, s.Atomic(keys, func(tx *inred.Tx) error {
		err := errors.Join(tx.TopKReserve(m.top, 20), tx.CMSInitByProb(m.counts, 0.001, 0.01), tx.TDigestCreate(m.latency))
		for _, key := range keys {
			_, failed := tx.Expire(key, time.Hour)
			err = errors.Join(err, failed)
		}
		return err
	})
}

func (m minute) record(s *inred.Store, item string, took time.Duration) error {
	_, err1 := s.TopKAdd(m.top, item)
	_, err2 := s.CMSIncrBy(m.counts, inred.Increment{Item: item, By: 1})
	return errors.Join(err1, err2, s.TDigestAdd(m.latency, took.Seconds()))
}

type trend struct {
	item        string
	now, before int64
}

// trending returns the first n items. The top-k sketch knows which they are, and
// the count-min sketch can tell of an item that was not in the top before.
func (m minute) trending(s *inred.Store, previous minute, n int) (trends []trend, err error) {
	top, err := s.TopKListWithCount(m.top)
	if err != nil {
		return nil, err
	}
	for _, item := range top[:min(n, len(top))] {
		before, err := s.CMSQuery(previous.counts, item.Name)
		if err != nil {
			return nil, err
		}
		trends = append(trends, trend{item.Name, int64(item.Count), before[0]})
	}
	return trends, nil
}

func (m minute) p99(s *inred.Store) (time.Duration, error) {
	seconds, err := s.TDigestQuantile(m.latency, 0.99)
	if err != nil {
		return 0, err
	}
	return time.Duration(seconds[0] * float64(time.Second)), nil
}

// traffic makes the requests of the n-th minute. From the second on, one item is
// the craze, and the shop is slower.
func traffic(n int, request func(item string, took time.Duration) error) error {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	popularity := rand.NewZipf(r, 1.1, 4, 1_000_000)
	for range 20_000 {
		item := fmt.Sprint("item-", popularity.Uint64())
		if n > 0 && r.IntN(10) == 0 {
			item = "dragon egg"
		}
		if err := request(item, time.Duration(r.ExpFloat64()*float64(1+n)*float64(5*time.Millisecond))); err != nil {
			return err
		}
	}
	return nil
}

func play(s *inred.Store, n int) (minute, error) {
	m, err := begin(s, n)
	if err != nil {
		return m, err
	}
	return m, traffic(n, func(item string, took time.Duration) error { return m.record(s, item, took) })
}

func run(s *inred.Store) error {
	first, err1 := play(s, 0)
	second, err2 := play(s, 1)
	trends, err3 := second.trending(s, first, 3)
	before, err4 := first.p99(s)
	now, err5 := second.p99(s)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	for _, t := range trends {
		fmt.Printf("%-10s %5d requests, and at most %d the minute before\n", t.item, t.now, t.before)
	}
	fmt.Printf("p99 %v, and %v the minute before; all in %d KiB\n", now.Round(time.Millisecond), before.Round(time.Millisecond), s.Stats().Bytes>>10)
	return nil
}
