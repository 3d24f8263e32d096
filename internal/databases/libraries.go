package databases

import (
	"maps"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Libraries are the sources of the server's functions, by the library's name. A
// set keeps them in its log and its snapshots, whether or not anything can run them.
type Libraries map[string]string

// Sources returns the sources in order of name.
func (l Libraries) Sources() (codes []string) {
	for _, name := range slices.Sorted(maps.Keys(l)) {
		codes = append(codes, l[name])
	}
	return codes
}

// Add stores a source under the name in its first line, such as "#!lua name=jobs",
// and reports whether there is one.
func (l Libraries) Add(code string) bool {
	line, _, _ := strings.Cut(code, "\n")
	for word := range strings.FieldsSeq(line) {
		if key, name, _ := strings.Cut(word, "="); strings.EqualFold(key, "name") {
			l[strings.Clone(name)] = strings.Clone(code)
			return true
		}
	}
	return false
}

// Libraries returns the set's. They are replaced, never changed, so the pointer
// tells whether they are the same as before.
func (s *Set) Libraries() *Libraries { return s.libraries.Load() }

// ChangeLibraries has change edit a copy of the libraries, which then takes their
// place, unless there is an error.
func (s *Session) ChangeLibraries(change func(Libraries) error) error {
	return s.Together(keyspace.Write, func() error {
		// This batch is what checks the log, and waits for it.
		batch, err := s.Scope(0)
		if err == nil {
			_, err = batch.BatchAll(keyspace.Write, func(keyspace.Scope) (bool, error) { return true, nil })
		}
		if err != nil {
			return err
		}
		old := *s.Set.Libraries()
		next := maps.Clone(old)
		if err := change(next); err != nil {
			return err
		}
		// All the old ones go first, because a function may pass to another library.
		for name, code := range old {
			if next[name] != code {
				s.record(0, "FUNCTION", "DELETE", name)
			}
		}
		for name, code := range next {
			if old[name] != code {
				s.record(0, "FUNCTION", "LOAD", "REPLACE", code)
			}
		}
		s.Set.libraries.Store(&next)
		return nil
	})
}
