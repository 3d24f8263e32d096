package geo

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/inred-go/inred/internal/base/jsonform"
)

// ErrCorrupt reports bytes or JSON that are not an Index.
var ErrCorrupt = errors.New("geo: corrupt data")

// AppendBinary appends x's byte form to b: that of a [skiplist.SortedSet] of the
// members and their scores. The error is always nil.
func (x *Index) AppendBinary(b []byte) ([]byte, error) { return x.read().AppendBinary(b) }

// MarshalBinary returns x's byte form.
func (x *Index) MarshalBinary() ([]byte, error) { return x.AppendBinary(nil) }

// UnmarshalBinary replaces x's members with those in data. After [ErrCorrupt], x
// is unchanged.
func (x *Index) UnmarshalBinary(data []byte) error {
	var fresh Index
	err := fresh.write().UnmarshalBinary(data)
	if err == nil {
		err = fresh.check()
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	x.replace(fresh.set)
	return nil
}

// The pointers tell a missing coordinate from zero.
type place struct {
	Member    string   `json:"member"`
	Longitude *float64 `json:"longitude"`
	Latitude  *float64 `json:"latitude"`
}

// MarshalJSON returns an array of {"member":...,"longitude":...,"latitude":...}, with
// the positions that [Index.Point] gives. A member that is not UTF-8 is {"base64":"..."}.
func (s state) MarshalJSON() ([]byte, error) {
	places := make([]place, 0, s.read().Len())
	for member, p := range (&Index{state: s}).All() {
		places = append(places, place{member, &p.Longitude, &p.Latitude})
	}
	return jsonform.Marshal(places)
}

// UnmarshalJSON replaces x's members with those that MarshalJSON wrote. After
// [ErrCorrupt], x is unchanged.
func (x *Index) UnmarshalJSON(data []byte) error {
	return jsonform.Decode(data, ErrCorrupt, func(places []place) error {
		var fresh Index
		for _, p := range places {
			if p.Longitude == nil || p.Latitude == nil {
				return fmt.Errorf("%q lacks a coordinate", p.Member)
			}
			added, err := fresh.Add(p.Member, Point{*p.Longitude, *p.Latitude})
			if !added {
				return fmt.Errorf("%q: %w", p.Member, cmp.Or(err, errors.New("occurs twice")))
			}
		}
		x.replace(fresh.set)
		return nil
	})
}
