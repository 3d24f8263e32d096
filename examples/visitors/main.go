// Command visitors counts the unique visitors of each page, and of the whole
// site, in 12 KiB a page however many they are.
package main

import (
	"fmt"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/examples/internal/demo"
)

func main() { demo.Main(run) }

// A page is seen by the visitors numbered from first up to end.
type page struct {
	path       string
	first, end int
}

// visit records two views by each of a page's visitors.
func visit(s *inred.Store, p page) error {
	for range 2 {
		for id := p.first; id < p.end; id++ {
			if _, err := s.PFAdd(p.path, fmt.Sprint("visitor", id)); err != nil {
				return err
			}
		}
	}
	return nil
}

// report counts a visitor once, however many of the pages they saw.
func report(s *inred.Store, title string, truth int, paths ...string) error {
	estimate, err := s.PFCount(paths...)
	if err == nil {
		fmt.Printf("%-9s about %6d visitors, truly %6d\n", title, estimate, truth)
	}
	return err
}

func run(s *inred.Store) error {
	var site []string
	for _, p := range []page{{"/", 0, 80_000}, {"/docs", 60_000, 100_000}, {"/pricing", 500, 800}} {
		if err := visit(s, p); err != nil {
			return err
		}
		if err := report(s, p.path, p.end-p.first, p.path); err != nil {
			return err
		}
		site = append(site, p.path)
	}
	return report(s, "the site", 100_000, site...)
}
