package hash

import (
	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types"
)

// MaxFieldDeadline is the latest deadline that a field can have, in Unix
// milliseconds. Redis refuses later ones, and so must callers.
const MaxFieldDeadline = 1<<46 - 1

// MinFieldDeadline is the earliest. Only a clock set before 1970 needs any below 1.
const MinFieldDeadline = -1 << 47

// What the HEXPIRE family answers for one field.
const (
	FieldMissing    = -2
	FieldPersistent = -1 // it has no deadline
	FieldUnchanged  = 0  // the condition does not hold
	FieldChanged    = 1
	FieldDeleted    = 2 // the deadline has already passed
)

// FieldTTL says what GetEx and SetEx do to deadlines. The zero value keeps them.
type FieldTTL struct {
	change  bool
	persist bool
	at, now int64
}

// PersistFields removes deadlines.
func PersistFields() FieldTTL { return FieldTTL{change: true, persist: true} }

// ExpireFieldsAt sets deadlines, or deletes the fields unless at is after now.
func ExpireFieldsAt(at, now int64) FieldTTL { return FieldTTL{change: true, at: at, now: now} }

// NextDeadline returns the earliest deadline of any field, or 0, in O(1).
func (h *Hash) NextDeadline() int64 {
	if d := h.deadlines(); d != nil {
		return deadlineOf(d.order[0])
	}
	return 0
}

// Expire deletes up to limit fields whose deadline is before now, earliest
// first, and returns them. As in Redis, a field outlives its last millisecond.
func (h *Hash) Expire(now int64, limit int) (fields []string, command, event string) {
	for len(fields) < limit && h.deadlines() != nil && h.NextDeadline() < now {
		field := h.deadlines().order[0].Key()
		h.Delete(field)
		fields = append(fields, field)
	}
	return fields, "HDEL", "hexpired"
}

// Deadline returns a field's deadline, FieldPersistent or FieldMissing
// (HPEXPIRETIME).
func (h *Hash) Deadline(field string) int64 {
	if at := h.deadlines().get(field); at != 0 {
		return at
	}
	if h.Contains(field) {
		return FieldPersistent
	}
	return FieldMissing
}

// SetDeadline gives a field a deadline, or deletes it unless at is after now
// (HPEXPIREAT). It returns FieldMissing, FieldUnchanged, FieldChanged or
// FieldDeleted.
func (h *Hash) SetDeadline(field string, at, now int64, cond types.Condition) int {
	h.extend() // Redis reports listpackex from the first attempt on
	switch {
	case !h.Contains(field):
		return FieldMissing
	case cond != 0 && !cond.AllowsDeadline(h.deadlines().get(field), at):
		return FieldUnchanged
	case at <= now:
		h.Delete(field)
		return FieldDeleted
	}
	h.putDeadline(field, min(max(number.Deadline(at), MinFieldDeadline), MaxFieldDeadline))
	return FieldChanged
}

// Persist removes a field's deadline (HPERSIST). It returns FieldMissing,
// FieldPersistent or FieldChanged.
func (h *Hash) Persist(field string) int {
	if h.dropDeadline(field) {
		return FieldChanged
	}
	return int(h.Deadline(field))
}

// GetEx is GetMany that changes each field's deadline as it reads it (HGETEX).
func (h *Hash) GetEx(fields []string, ttl FieldTTL) (values []string, found []bool) {
	values, found = h.GetMany(fields)
	if ttl.change {
		h.extend()
		for i, field := range fields {
			if h.applyTTL(field, ttl) == FieldMissing {
				values[i], found[i] = "", false
			}
		}
	}
	return values, found
}

// SetEx sets fields and values in turn, and their deadlines, and reports whether
// the condition held (HSETEX). Redis's default is PersistFields, and KEEPTTL is
// the zero FieldTTL.
func (h *Hash) SetEx(pairs []string, cond types.Condition, ttl FieldTTL, lim *value.Limits) bool {
	for i := 0; cond != 0 && i+1 < len(pairs); i += 2 {
		if !cond.Allows(h.Contains(pairs[i]), 0) {
			return false
		}
	}
	h.prepare(pairs, lim)
	for i := 0; i+1 < len(pairs); i += 2 {
		h.put(pairs[i], pairs[i+1], lim)
		if ttl.change {
			h.applyTTL(pairs[i], ttl)
		}
	}
	return true
}

func (h *Hash) applyTTL(field string, ttl FieldTTL) int {
	if ttl.persist {
		return h.Persist(field)
	}
	return h.SetDeadline(field, ttl.at, ttl.now, 0)
}

func (h *Hash) deadlines() *deadlineIndex {
	if h.more == nil {
		return nil
	}
	return h.more.deadlines
}

// putDeadline gives a deadline to a field that exists.
func (h *Hash) putDeadline(field string, at int64) {
	h.more.table.Touch(field)
	if h.more.deadlines == nil {
		h.more.deadlines = newDeadlineIndex(0)
	}
	h.more.deadlines.set(field, at)
}

// dropDeadline removes a field's deadline, and reports whether it had one.
func (h *Hash) dropDeadline(field string) bool {
	d := h.deadlines()
	if d == nil {
		return false
	}
	h.more.table.Touch(field)
	if !d.remove(field) {
		return false
	}
	if len(d.order) == 0 {
		h.more.deadlines = nil
	}
	return true
}
