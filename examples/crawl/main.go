// Command crawl walks a made-up site, and fetches no page twice. A Bloom filter
// remembers the URLs in a few bytes each; its price is that it takes a few new
// ones for old.
package main

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bloom"
	"github.com/inred-go/inred/examples/internal/demo"
)

const (
	seen, frontier = "seen", "frontier"
	missRate       = 0.001
)

func main() { demo.Main(run) }

// crawl calls fetch once for each page that it can reach from start.
func crawl(s *inred.Store, start string, fetch func(url string) (links []string)) error {
	// The filter grows past its first capacity, and keeps its rate as it does.
	if err := s.BFReserve(seen, bloom.Options{Capacity: 10_000, Rate: missRate}); err != nil {
		return err
	}
	for links := []string{start}; ; {
		if err := enqueue(s, links); err != nil {
			return err
		}
		url, err := s.LPop(frontier)
		if errors.Is(err, inred.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		links = fetch(url)
	}
}

func enqueue(s *inred.Store, links []string) error {
	for _, link := range links {
		isNew, err := s.BFAdd(seen, link)
		if isNew {
			_, err = s.RPush(frontier, link)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A site is a number of pages, each of which links to ten of them.
type site uint32

func (pages site) links(url string) (links []string) {
	for i := range 10 {
		target := crc32.ChecksumIEEE(fmt.Append(nil, url, i)) % uint32(pages)
		links = append(links, fmt.Sprint("https://example.com/", target))
	}
	return links
}

func run(s *inred.Store) error {
	fetched := 0
	err := crawl(s, "https://example.com/0", func(url string) []string {
		fetched++
		return site(25_000).links(url)
	})
	if err != nil {
		return err
	}
	filter, err := s.BFInfo(seen)
	fmt.Printf("followed %d links to %d pages, remembered in %d KiB\n", 10*fetched, fetched, filter.Bytes>>10)
	return err
}
