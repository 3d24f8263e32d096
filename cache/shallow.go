package cache

import (
	"reflect"

	"github.com/inred-go/inred/internal/base/alloc"
)

// A shallowPlan measures the commonest values without a walk: those that lead only
// to strings and to slices without pointers, perhaps through one pointer.
type shallowPlan struct {
	target  int64 // the heap of what the value points to; zero if it is no pointer
	strings []uintptr
	slices  []field
}

// shallowPlanOf returns nil if a type needs a walk.
func shallowPlanOf(p *plan) *shallowPlan {
	s := new(shallowPlan)
	if p.kind == reflect.Pointer && p.elem.size != 0 {
		p, s.target = p.elem, p.elem.allocation(1)
	}
	if !s.add(p, 0) {
		return nil
	}
	return s
}

func (s *shallowPlan) add(p *plan, offset uintptr) bool {
	switch p.kind {
	case reflect.Invalid:
	case reflect.String:
		s.strings = append(s.strings, offset)
	case reflect.Slice:
		s.slices = append(s.slices, field{offset, p.elem})
		return p.elem.kind == reflect.Invalid
	case reflect.Struct:
		for _, f := range p.fields {
			if !s.add(f.plan, offset+f.offset) {
				return false
			}
		}
	default:
		return false
	}
	return true
}

// measure reports false if a value is large enough for its shared parts to matter.
// Unless it is deep, it follows no pointer.
func (s *shallowPlan) measure(value cell, deep bool) (bytes int64, ok bool) {
	if s.target != 0 {
		if value = value.target(); value == (cell{}) {
			return 0, true
		}
		if bytes = s.target; !deep {
			return bytes, true
		}
	}
	for _, offset := range s.strings {
		_, length := value.plus(offset).text()
		bytes += int64(alloc.Bytes(length))
	}
	for _, f := range s.slices {
		_, _, capacity := value.plus(f.offset).slice()
		bytes += f.plan.allocation(capacity)
	}
	return bytes, bytes < largePart
}
