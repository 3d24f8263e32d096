package main

import (
	"context"
	"errors"
	"sync"
	"time"
)

type product struct {
	Name  string `json:"name"`
	Cents int    `json:"cents"`
}

var errNoRows = errors.New("no rows")

// A database is a map that answers slowly.
type database struct {
	delay time.Duration

	mu   sync.Mutex
	rows map[string]product
}

func newDatabase(delay time.Duration) *database {
	return &database{delay: delay, rows: map[string]product{"1": {"Kettle", 2499}, "2": {"Teapot", 1850}}}
}

// query runs a statement, whose answer then takes a while to come back.
func (db *database) query(ctx context.Context, statement func()) error {
	db.mu.Lock()
	statement()
	db.mu.Unlock()
	select {
	case <-time.After(db.delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (db *database) find(ctx context.Context, id string) (p product, err error) {
	var found bool
	if err = db.query(ctx, func() { p, found = db.rows[id] }); err == nil && !found {
		err = errNoRows
	}
	return p, err
}

func (db *database) save(ctx context.Context, id string, p product) error {
	return db.query(ctx, func() { db.rows[id] = p })
}

func (db *database) remove(ctx context.Context, id string) error {
	return db.query(ctx, func() { delete(db.rows, id) })
}
