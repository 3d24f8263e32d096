// Package ft serves the indexes of package search through package resp, as the
// commands FT.CREATE, FT.SEARCH, FT.INFO, FT.DROPINDEX and FT._LIST:
//
//	server, err := resp.NewServer(store, resp.Options{Search: ft.New()})
//
// It reads RediSearch's syntax for what those indexes can do, and refuses the rest
// by name. An index that a client makes is the program's too, and the other way round.
package ft

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/search"
)

// An Engine is what resp.Options.Search takes.
type Engine struct {
	creating sync.Mutex // so that of two clients who make the same index, one fails
}

// New returns an engine.
func New() *Engine { return new(Engine) }

// unserved are RediSearch's other commands.
const unserved = `aggregate aliasadd aliasdel aliasupdate alter config cursor dictadd dictdel dictdump explain explaincli
	hybrid profile spellcheck sugadd sugdel sugget suglen syndump synupdate tagvals`

// SearchCommands is how package resp serves the engine.
func (e *Engine) SearchCommands() command.Family {
	const (
		alone = command.Module | command.NoMulti | command.NoScript | command.Waits // a rollback could not undo it
		query = command.Module | command.ReadOnly | command.AllKeys | command.Waits
	)
	specs := []command.Spec{
		{Name: "ft.create", Arity: -5, Flags: alone | command.Write | command.DenyOOM, Run: inStore(e.create), Method: "search.Create", Cost: "O(1)"},
		{Name: "ft.dropindex", Arity: -2, Flags: alone | command.Write, Run: inStore(drop), Method: "search.Drop", Cost: "O(1)"},
		{Name: "ft.search", Arity: -3, Flags: query, Run: inStore(find), Method: "search.Index.Search", Cost: "O(matches)"},
		{Name: "ft.info", Arity: 2, Flags: query, Run: inStore(describe), Method: "search.Index.Info", Cost: "O(1)"},
		{Name: "ft._list", Arity: 1, Flags: command.Module | command.ReadOnly, Run: inStore(list), Method: "search.List", Cost: "O(indexes)"},
	}
	for name := range strings.FieldsSeq(unserved) {
		refuse := func(*command.Call) error { return unsupported("FT." + strings.ToUpper(name)) }
		specs = append(specs, command.Spec{Name: "ft." + name, Arity: -1, Flags: command.Module, Run: refuse})
	}
	return command.Family{Name: "search", Specs: specs}
}

func unsupported(what string) error { return command.Errorf("ERR %.100s is not supported", what) }

// inStore runs a handler on the selected database. Clients know these two errors by their texts.
func inStore(run func(*command.Call, *inred.Store) error) func(*command.Call) error {
	return func(c *command.Call) error {
		err := run(c, (*inred.Store)(c.Tx))
		switch {
		case errors.Is(err, search.ErrNoIndex):
			return command.Errorf("Unknown index name: no such index %.100s", c.Args[1])
		case errors.Is(err, inred.ErrExists):
			return command.Error("Index already exists")
		}
		return err
	}
}

func (e *Engine) create(c *command.Call, store *inred.Store) error {
	schema, err := parseSchema(c.Args[1], c.Args[2:])
	if err != nil {
		return err
	}
	e.creating.Lock()
	defer e.creating.Unlock()
	if slices.Contains(search.List(store), schema.Name) {
		return inred.ErrExists
	}
	_, err = search.Create(store, schema)
	c.OK()
	return err
}

func drop(c *command.Call, store *inred.Store) error {
	a := arguments{rest: c.Args[2:]}
	withHashes := a.word("dd")
	if err := a.end(); err != nil {
		return err
	}
	if withHashes {
		if err := deleteHashes(store, c.Args[1]); err != nil {
			return err
		}
	}
	c.OK()
	return search.Drop(store, c.Args[1])
}

func deleteHashes(store *inred.Store, name string) error {
	index, err := search.Open(store, name)
	if err != nil {
		return err
	}
	page, err := index.Search(search.All(), search.Options{})
	for i := 0; i < len(page.Hits) && err == nil; i++ {
		_, err = store.Del(page.Hits[i].Key)
	}
	return err
}

func list(c *command.Call, store *inred.Store) error {
	names := search.List(store)
	c.Set(len(names))
	for _, name := range names {
		c.Bulk(name)
	}
	return nil
}
