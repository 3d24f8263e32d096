package zset

import (
	"fmt"
	"strings"

	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// GeoDist returns the metres between two members.
func GeoDist(s *keyspace.Scope, key, member1, member2 string) (float64, error) {
	return Reader.Read(s, key, keyspace.ErrNotFound, func(z SortedSet) (float64, error) {
		a, okA := z.Score(member1)
		b, okB := z.Score(member2)
		if !okA || !okB {
			return 0, keyspace.ErrNotFound
		}
		return geo.Distance(geo.FromScore(a), geo.FromScore(b)), nil
	})
}

// A GeoQuery describes a search. The facade documents it.
type GeoQuery struct {
	From                  geo.Point
	FromMember            *string
	Radius, Width, Height float64
	Box, Circle           bool
	Order                 geo.Order
	Count                 int
	Any                   bool
}

// GeoSearch returns the places in an area.
func GeoSearch(s *keyspace.Scope, key string, q GeoQuery) ([]geo.Hit[string], error) {
	isBox := q.Box || q.Width != 0 || q.Height != 0
	isCircle := q.Circle || q.Radius != 0
	if isCircle && isBox {
		return nil, types.Invalid("a GeoQuery takes a radius or a box, not both")
	}
	return Reader.Read(s, key, nil, func(z SortedSet) ([]geo.Hit[string], error) {
		if q.FromMember != nil {
			score, ok := z.Score(*q.FromMember)
			if !ok {
				return nil, keyspace.ErrNotFound
			}
			q.From = geo.FromScore(score)
		}
		query := geo.Query{Order: q.Order, Count: q.Count, Any: q.Any, WithDistance: true}
		switch {
		case isBox:
			query.Area = geo.Box(q.From, q.Width, q.Height)
		case isCircle || q.Count == 0:
			query.Area = geo.Circle(q.From, q.Radius)
		default:
			query.Area = geo.Around(q.From)
		}
		hits, err := geo.Search(nil, func(low, high float64, yield func(string, float64) bool) { z.Between(low, high)(yield) }, query)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", types.ErrInvalid, err)
		}
		for i := 0; z.Packed() != nil && i < len(hits); i++ {
			hits[i].Member = strings.Clone(hits[i].Member)
		}
		return hits, nil
	})
}

// GeoSearchStore stores what GeoSearch finds: by position, or by distance in a unit that is not zero.
func GeoSearchStore(s *keyspace.Scope, dst, src string, q GeoQuery, unit float64) (int, error) {
	return Store(s, dst, []string{src}, "geosearchstore", func(batch keyspace.Scope) ([]Scored, error) {
		hits, err := GeoSearch(&batch, src, q)
		elements := make([]Scored, len(hits))
		for i, hit := range hits {
			elements[i] = Scored{hit.Member, hit.Score}
			if unit != 0 {
				elements[i].Score = hit.Distance / unit
			}
		}
		return elements, err
	})
}
