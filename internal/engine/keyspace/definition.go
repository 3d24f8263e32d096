package keyspace

import (
	"maps"
	"strconv"
	"strings"
)

// The keyspace keeps the definition of each index, which it cannot read, so that
// snapshots and the log have them whether or not the program links package search.

// Defined returns the definitions by name. The map never changes.
func (ks *Keyspace) Defined() map[string]string {
	if defined := ks.definitions.Load(); defined != nil {
		return *defined
	}
	return nil
}

// Defined returns the definitions to save. They may be newer than the snapshot,
// since it does no harm to replay the change to one.
func (s *Snapshot) Defined() map[string]string { return s.ks.Defined() }

// definitionMark starts the argument of an ECHO that logs a definition. Redis
// could not load a log with a command that it lacks.
const definitionMark = "inred-index "

// Define sets a definition, or removes it if that is empty. A keyspace that follows
// has definitions of its own.
func (s *Scope) Define(name, definition string) error {
	mode := Write
	if s.ks.config.Load().following {
		mode = Inspect
	}
	op, err := s.lockWhole(allShards, mode, anyHold)
	if err != nil {
		return err
	}
	defined := map[string]string{}
	maps.Copy(defined, s.ks.Defined())
	delete(defined, name)
	if definition != "" {
		defined[strings.Clone(name)] = strings.Clone(definition)
	}
	s.ks.definitions.Store(&defined)
	op.LogBare("ECHO").Text(definitionMark + strconv.Quote(name) + definition)
	return op.end(nil)
}

// DefineNew is Define for a name that has no definition yet.
func (s *Scope) DefineNew(name, definition string) error {
	batch, err := s.BeginAll(Inspect)
	if err != nil {
		return err
	}
	if s.ks.Defined()[name] == "" {
		err = batch.Define(name, definition)
	}
	return batch.End(err)
}

// ParseDefinition reads the argument of an ECHO, and reports whether Define logged it.
func ParseDefinition(arg string) (name, definition string, ok bool) {
	rest, marked := strings.CutPrefix(arg, definitionMark)
	quoted, err := strconv.QuotedPrefix(rest)
	if !marked || err != nil {
		return "", "", false
	}
	name, err = strconv.Unquote(quoted)
	return name, rest[len(quoted):], err == nil
}

// Bare reports whether a batch of all keys has none for an index, not even a dead one.
func (s *Scope) Bare() bool { return s.ks.len() == 0 }

// Readable returns the error that a read of any key would get.
func (s *Scope) Readable() error { return s.ks.config.Load().refuses(Read) }

// Use counts a read of an entry that an index has kept.
func (s *Scope) Use(e *Entry) {
	if c := s.ks.config.Load(); s.ks.tracksHit(c, e) {
		s.ks.hit(c, e, Read)
	}
}
