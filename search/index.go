package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types/hash"
)

// ErrNoIndex means that a store has no index of that name, or that it has been dropped.
var ErrNoIndex = errors.New("search: no such index")

// An Index finds the hashes under some prefixes by their fields. It is safe for
// concurrent use, and lasts until it is dropped or its store is closed.
type Index struct {
	*shared
	scope keyspace.Scope // a batch of all keys, for the queries of MULTI or a script
}

// shared is the index itself, whatever the scope of its queries.
type shared struct {
	schema Schema
	names  []string // of the fields, in the hashes
	hook   keyspace.Index

	build      atomic.Pointer[build] // nil while the index has every key
	unreported atomic.Int64          // growth that the store has yet to hear of
	backlog    backlog

	mu       sync.RWMutex
	contents *contents // nil once dropped
	size     int
}

// Create returns the index with a schema, and makes it if the store has none of
// that name. If that has another schema, the error is inred.ErrExists.
//
// The hashes that exist are indexed in the background, beside writers. Queries
// wait for that; Wait and Info show how far it has come.
func Create(store *inred.Store, schema Schema) (*Index, error) {
	definition, err := schema.definition()
	if err != nil {
		return nil, err
	}
	return open(store, schema.Name, definition)
}

// Open returns an index that has been created, perhaps before the store was saved
// or logged. Files hold only its schema, so the first Open starts to build it.
func Open(store *inred.Store, name string) (*Index, error) {
	scope := bridge.Scope(store)
	opened, _ := scope.Keyspace().Search.Load(name)
	x, ok := opened.(*Index)
	var err error
	switch {
	case ok:
	case scope.Keyspace().Defined()[name] == "":
		err = noIndex(name)
	default:
		x, err = open(store, name, "")
	}
	if err == nil && scope.InBatch() {
		x = &Index{x.shared, *scope}
	}
	return x, err
}

func noIndex(name string) error { return fmt.Errorf("%w: %.100q", ErrNoIndex, name) }

// open defines an index, unless the definition is empty, and starts it. The
// store's locks put that in order with every other Create, Open and Drop.
func open(store *inred.Store, name, definition string) (*Index, error) {
	scope, name := bridge.Scope(store), strings.Clone(name)
	ks := scope.Keyspace()
	return scope.BatchAll(keyspace.Inspect, func(batch keyspace.Scope) (x *Index, err error) {
		switch stored := ks.Defined()[name]; {
		case stored == "" && definition == "":
			err = noIndex(name)
		case stored == "":
			err = batch.Define(name, definition)
		case definition != "" && definition != stored:
			err = fmt.Errorf("%w: index %.100q has another schema", inred.ErrExists, name)
		}
		if err != nil {
			return nil, err
		}
		if x, ok := ks.Search.Load(name); ok {
			return x.(*Index), nil
		}
		return start(&batch, name)
	})
}

func start(batch *keyspace.Scope, name string) (*Index, error) {
	ks := batch.Keyspace()
	schema, err := parseSchema(name, ks.Defined()[name])
	if err != nil {
		return nil, err
	}
	x := &Index{&shared{schema: schema}, ks.Scope()}
	for _, f := range schema.Fields {
		x.names = append(x.names, f.Name)
	}
	x.hook.Prefixes, x.hook.Kind, x.hook.Update, x.hook.Reset = schema.Prefixes, hash.Kind, x.update, x.reset
	if len(schema.Prefixes) == 0 {
		x.hook.Prefixes = []string{""}
	}
	if err := batch.AddIndex(&x.hook); err != nil {
		return nil, err
	}
	x.reset(batch.Bare())
	ks.Search.Store(name, x)
	return x, nil
}

// List returns the names of a store's indexes, in order.
func List(store *inred.Store) []string {
	return slices.Sorted(maps.Keys(bridge.Scope(store).Keyspace().Defined()))
}

// Drop removes an index, and leaves its hashes.
func Drop(store *inred.Store, name string) error {
	scope := bridge.Scope(store)
	ks := scope.Keyspace()
	_, err := scope.BatchAll(keyspace.Inspect, func(batch keyspace.Scope) (none struct{}, err error) {
		if ks.Defined()[name] == "" {
			return none, noIndex(name)
		}
		if err := batch.Define(name, ""); err != nil {
			return none, err
		}
		opened, ok := ks.Search.LoadAndDelete(name)
		if !ok {
			return none, nil
		}
		x := opened.(*Index)
		x.replace(nil, nil)
		return none, batch.RemoveIndex(&x.hook)
	})
	return err
}

// Schema returns the index's schema.
func (x *Index) Schema() Schema {
	return Schema{x.schema.Name, slices.Clone(x.schema.Prefixes), slices.Clone(x.schema.Fields)}
}

// Wait returns once the index has every hash of the store, or ctx ends.
func (x *Index) Wait(ctx context.Context) error { return x.feed(ctx, &x.scope) }

// Info describes an index.
type Info struct {
	// Hashes is the number that queries can find.
	Hashes int
	// Unparsed counts the hashes that are left out because a Number or a Place does
	// not parse. UnparsedKey is one of them, and UnparsedField its field at fault.
	Unparsed                   int
	UnparsedKey, UnparsedField string
	// Bytes is the memory that the index adds to the store's.
	Bytes int
	// Progress goes from 0 to 1 while the index is built.
	Progress float64
}

// Info returns the state of the index. It does not wait for a build.
func (x *Index) Info() (Info, error) {
	r := x.newRun()
	defer r.release()
	now, err := r.lock(false)
	if err != nil {
		return Info{}, err
	}
	defer r.end()
	info := Info{Bytes: x.size, Progress: 1}
	if r.build != nil {
		info.Progress = keyspace.FeedProgress(r.build.cursor)
	}
	r.findDead(now)
	r.asked = r.take(1)
	r.asked[0].become(r.live)
	info.Hashes = r.total()
	r.unparsed.each(func(id uint32) bool {
		if anyHas(r.dead, id) {
			return true
		}
		if info.Unparsed == 0 {
			info.UnparsedKey, info.UnparsedField = r.name(id), r.fault(id)
		}
		info.Unparsed++
		return true
	})
	return info, nil
}
