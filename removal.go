package inred

import (
	"strings"

	"github.com/inred-go/inred/internal/engine/keyspace"
)

// Cause says why a value left the store.
type Cause uint8

// The causes of a Removal.
const (
	// Dropped is no removal. It reports that the listener fell about 65,000
	// removals behind, so that some were dropped.
	Dropped Cause = 0

	Deleted  = Cause(keyspace.Deleted)  // by a command, or by losing its last element
	Replaced = Cause(keyspace.Replaced) // by a command that stores a whole new value
	Expired  = Cause(keyspace.Expired)
	Evicted  = Cause(keyspace.Evicted)
	Renamed  = Cause(keyspace.Renamed) // the value lives on under another key
)

// String returns the cause in lower case, such as "evicted".
func (c Cause) String() string {
	if c > Renamed {
		return "unknown"
	}
	return [...]string{"dropped", "deleted", "replaced", "expired", "evicted", "renamed"}[c]
}

// A Removal tells Options.OnRemove that a value has left the store.
type Removal struct {
	Key   string
	Cause Cause
	Type  Type
	Value string // if it was a string
	Lost  int    // how many changes Dropped stands for
}

func removalListener(onRemove func(Removal)) *keyspace.Listener {
	return &keyspace.Listener{Interest: keyspace.Removals, Changed: func(c keyspace.Change) {
		r := Removal{Key: strings.Clone(c.Name), Cause: Cause(c.Cause), Lost: c.Lost}
		if e := c.Entry(); e != nil {
			r.Type = typeOf(e)
			r.Value, _ = e.Text()
		}
		onRemove(r)
	}}
}
