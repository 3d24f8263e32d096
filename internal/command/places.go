package command

import (
	"cmp"
	"math"
	"strconv"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/base/view"
)

const searchCost = "O(log n + places near the area)"

var geoSpecs = []Spec{
	{"geoadd", -5, Write | DenyOOM, oneKey, geoAdd, "GeoAdd, GeoAddIf", "O(k log n)"},
	{"geopos", -2, ReadOnly, oneKey, geoPos, "GeoPos", "O(k)"},
	{"geohash", -2, ReadOnly, oneKey, geoHash, "GeoHash", "O(k)"},
	{"geodist", -4, ReadOnly, oneKey, geoDist, "GeoDist", "O(1)"},
	{"geosearch", -7, ReadOnly, oneKey, geoSearch, "GeoSearch", searchCost},
	{"geosearchstore", -8, Write | DenyOOM, twoKeys, geoSearch, "GeoSearchStore", searchCost},
	{"georadius", -6, Write | DenyOOM, KeySpec{1, 1, 1, radiusDestination}, geoRadius, "GeoSearch, GeoSearchStore", searchCost},
	{"georadius_ro", -6, ReadOnly, oneKey, geoRadius, "GeoSearch", searchCost},
	{"georadiusbymember", -5, Write | DenyOOM, KeySpec{1, 1, 1, radiusDestination}, geoRadiusByMember, "GeoSearch, GeoSearchStore", searchCost},
	{"georadiusbymember_ro", -5, ReadOnly, oneKey, geoRadiusByMember, "GeoSearch", searchCost},
}

func (p *parser) point() geo.Point {
	at := geo.Point{Longitude: p.float(), Latitude: p.float()}
	if math.Abs(at.Longitude) > geo.MaxLongitude || math.Abs(at.Latitude) > geo.MaxLatitude {
		p.fail(Error("ERR invalid longitude,latitude pair " + degrees(at.Longitude) + "," + degrees(at.Latitude)))
	}
	return at
}

func degrees(f float64) string {
	switch {
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	}
	return strconv.FormatFloat(f, 'f', 6, 64)
}

func (p *parser) lengthUnit() float64 {
	units := [...]float64{geo.Meter, geo.Kilometer, geo.Foot, geo.Mile}
	return units[p.choice("ERR unsupported unit provided. please use M, KM, FT, MI", "m", "km", "ft", "mi")]
}

func (c *Call) point(at geo.Point) {
	c.Array(2)
	c.Double(at.Longitude)
	c.Double(at.Latitude)
}

func (c *Call) distance(d float64) {
	var digits [32]byte
	c.Bulk(view.String(strconv.AppendFloat(digits[:0], d, 'f', 4, 64)))
}

func geoAdd(c *Call) error {
	var all inred.Condition
	changed := false
	p := c.from(2)
	for options := true; options; {
		switch {
		case p.word("nx"):
			all |= inred.NX
		case p.word("xx"):
			all |= inred.XX
		case p.word("ch"):
			changed = true
		default:
			options = false
		}
	}
	p.check(len(p.rest) > 0 && len(p.rest)%3 == 0 && all != inred.NX|inred.XX, ErrSyntax)
	places := make([]inred.Place, 0, 4)
	for p.more() {
		places = append(places, inred.Place{Point: p.point(), Member: p.next()})
	}
	if p.err != nil {
		return p.err
	}
	added, moved, err := c.Tx.GeoAddIf(c.Args[1], all, places...)
	return c.count(added+moved*oneIf(changed), err)
}

func geoPos(c *Call) error {
	points, err := c.Tx.GeoPos(c.Args[1], c.Args[2:]...)
	each(c, points, func(at inred.Maybe[geo.Point]) {
		if at.Found {
			c.point(at.Value)
		} else {
			c.NullArray()
		}
	})
	return err
}

func geoHash(c *Call) error { return c.maybeTexts(c.Tx.GeoHash(c.Args[1], c.Args[2:]...)) }

func geoDist(c *Call) error {
	unit := geo.Meter
	p := c.from(4)
	if len(p.rest) == 1 {
		unit = p.lengthUnit()
	}
	if p.end() != nil {
		return p.err
	}
	metres, err := c.Tx.GeoDist(c.Args[1], c.Args[2], c.Args[3])
	if err != nil {
		return c.nullIfMissing(err)
	}
	c.distance(metres / unit)
	return nil
}

func radiusDestination(args []string) (dst []string) {
	for i := 5; i+1 < len(args); i++ {
		if Is(args[i], "store") || Is(args[i], "storedist") {
			i++
			dst = args[i : i+1]
		}
	}
	return dst
}

// A search holds the arguments of GEOSEARCH and its kin.
type search struct {
	parser
	query                         inred.GeoQuery
	src                           string
	dst                           *string
	unit                          float64
	withDist, withHash, withCoord bool
	storeDist                     bool
}

func (s *search) radius() {
	radius := s.floatOr("ERR need numeric radius")
	s.check(radius >= 0, "ERR radius cannot be negative")
	s.unit = s.lengthUnit()
	s.query.Circle, s.query.Radius = true, radius*s.unit
}

func (s *search) box() {
	width, height := s.floatOr("ERR need numeric width"), s.floatOr("ERR need numeric height")
	s.check(width >= 0 && height >= 0, "ERR height or width cannot be negative")
	s.unit = s.lengthUnit()
	s.query.Box, s.query.Width, s.query.Height = true, width*s.unit, height*s.unit
}

// sharedOption takes one of the options that all searches have, or fails.
func (s *search) sharedOption() {
	switch {
	case s.word("withdist"):
		s.withDist = true
	case s.word("withhash"):
		s.withHash = true
	case s.word("withcoord"):
		s.withCoord = true
	case s.word("any"):
		s.query.Any = true
	case s.word("asc"):
		s.query.Order = geo.NearestFirst
	case s.word("desc"):
		s.query.Order = geo.FarthestFirst
	case s.word("count"):
		s.query.Count = s.int()
		s.check(s.query.Count > 0, "ERR COUNT must be > 0")
	default:
		s.fail(ErrSyntax)
	}
}

func (s *search) extras() int { return oneIf(s.withDist) + oneIf(s.withHash) + oneIf(s.withCoord) }

const withConflict = " is not compatible with WITHDIST, WITHHASH and WITHCOORD options"

func geoRadius(c *Call) error {
	s := search{parser: c.from(2), src: c.Args[1]}
	s.query.From = s.point()
	s.radius()
	return s.runRadius(c)
}

func geoRadiusByMember(c *Call) error {
	s := search{parser: c.from(3), src: c.Args[1], query: inred.GeoQuery{FromMember: &c.Args[2]}}
	if s.radius(); s.err != nil && missing(c.keyErrorOr(inred.TypeSortedSet, nil)) {
		s.err, s.query.Radius = nil, 0 // without the key, Redis skips the radius
	}
	return s.runRadius(c)
}

func (s *search) runRadius(c *Call) error {
	mayStore := c.cmd.Flags&Write != 0
	for s.more() {
		switch {
		case mayStore && s.option("store", 1):
			s.dst, s.storeDist = &s.take(1)[0], false
		case mayStore && s.option("storedist", 1):
			s.dst, s.storeDist = &s.take(1)[0], true
		default:
			s.sharedOption()
		}
	}
	s.check(s.dst == nil || s.extras() == 0, "ERR STORE option in GEORADIUS"+withConflict)
	return s.run(c)
}

func geoSearch(c *Call) error {
	s := search{parser: c.from(1)}
	if c.cmd.Flags&Write != 0 {
		s.dst = &s.take(1)[0]
	}
	s.src = s.next()
	var fromPoint bool
	for s.more() {
		switch {
		case s.dst != nil && s.word("storedist"):
			s.storeDist = true
		case !fromPoint && s.option("frommember", 1):
			s.query.FromMember = &s.take(1)[0]
		case s.query.FromMember == nil && s.option("fromlonlat", 2):
			s.query.From, fromPoint = s.point(), true
		case !s.query.Box && s.option("byradius", 2):
			s.radius()
		case !s.query.Circle && s.option("bybox", 3):
			s.box()
		default:
			s.sharedOption()
		}
	}
	s.check(s.dst == nil || s.extras() == 0, "ERR GEOSEARCHSTORE"+withConflict)
	if !fromPoint && s.query.FromMember == nil {
		s.fail(Error("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for " + c.Args[0]))
	} else if !s.query.Circle && !s.query.Box {
		s.fail(Error("ERR exactly one of BYRADIUS and BYBOX can be specified for " + c.Args[0]))
	}
	return s.run(c)
}

func (s *search) run(c *Call) (err error) {
	s.check(!s.query.Any || s.query.Count > 0, "ERR the ANY argument requires COUNT argument")
	switch {
	case s.err != nil:
		var exists bool
		if exists, err = c.holds(s.src, inred.TypeSortedSet); exists && err == nil && s.query.FromMember != nil {
			_, err = c.Tx.ZScore(s.src, *s.query.FromMember)
		}
		err = cmp.Or(err, s.err)
	case s.dst != nil:
		err = c.count(c.Tx.GeoSearchStore(*s.dst, s.src, s.query, s.unit*float64(oneIf(s.storeDist))))
	default:
		var hits []geo.Hit[string]
		hits, err = c.Tx.GeoSearch(s.src, s.query)
		each(c, hits, func(hit geo.Hit[string]) { s.reply(c, hit) })
	}
	return reword(err, inred.ErrNotFound, "ERR could not decode requested zset member")
}

func (s *search) reply(c *Call, hit geo.Hit[string]) {
	if n := s.extras(); n > 0 {
		c.Array(1 + n)
	}
	c.Bulk(hit.Member)
	if s.withDist {
		c.distance(hit.Distance / s.unit)
	}
	if s.withHash {
		c.Int(int64(hit.Score))
	}
	if s.withCoord {
		c.point(hit.Point())
	}
}
