package differential

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inred-go/inred/geo"
)

// A place is one element of a search's answer.
type place struct {
	score   float64 // stands for the member, so that members that tie are equal
	details string
}

func (p place) offMap() bool { return p.score < 0 || p.score >= 1<<52 }

func (p place) atEdge() bool {
	at := geo.FromScore(p.score)
	return p.offMap() || math.Abs(at.Longitude) > 179 || math.Abs(at.Latitude) > 85
}

var (
	answerToken = regexp.MustCompile(`"(\\.|[^"\\])*"|\*\[|\]|[^\s\]]+`)
	placeCount  = regexp.MustCompile(`^[:?](\d+)`)
)

// placesIn parses a list of places. It reports false if one is no member, or comes twice.
func placesIn(answer string, scores map[string]float64, stored bool) (found []place, ok bool) {
	scores = maps.Clone(scores)
	var entries [][]string
	depth := 0
	for _, word := range answerToken.FindAllString(answer, -1) {
		if word == "]" {
			depth--
			continue
		}
		if depth == 1 {
			entries = append(entries, nil)
		}
		if word == "*[" {
			depth++
		} else if depth > 0 {
			entries[len(entries)-1] = append(entries[len(entries)-1], word)
		}
	}
	if stored { // members and scores, flat or in pairs
		entries = slices.Collect(slices.Chunk(slices.Concat(entries...), 2))
	}
	for _, entry := range entries {
		member, _ := strconv.Unquote(command(entry).arg(0))
		score, ok := scores[member]
		if !ok {
			return nil, false
		}
		delete(scores, member)
		found = append(found, place{score, strings.Join(entry[1:], " ")})
	}
	return found, strings.HasPrefix(answer, "*[")
}

// split returns the places of a list that another has too, and the rest.
func split(list, other []place) (common, rest []place) {
	other = slices.Clone(other)
	for _, p := range list {
		if i := slices.Index(other, p); i >= 0 {
			common, other = append(common, p), slices.Delete(other, i, i+1)
		} else {
			rest = append(rest, p)
		}
	}
	return common, rest
}

// geography excuses members at one point that change places, and members that
// Redis misses because they or the centre lie at the edge of the map.
func geography(m *mismatch) verdict {
	search, at := m.cmd, m.answer
	if m.cmd.name() == "zrange" && m.answer > 0 { // perhaps of a result just stored
		search, at = m.got.asked[m.answer-1], m.answer-1
	}
	switch {
	case m.inEvents || !m.bothWorked() || !isSearch(search) || (at != m.answer && !stores(search)):
		return faulty
	case search.has("storedist") && at != m.answer && nearlyEqual(m.want, m.has):
		return harmless // escort deletes them
	}
	excused, key := harmless, search[1]
	if stores(search) {
		excused = parted
	}
	if search.name() == "geosearchstore" {
		key = search[2]
	}
	before := m.storeBefore(at)
	defer before.close()
	scores, edges := map[string]float64{}, 0
	for entry := range slices.Chunk(before.ask("ZRANGE", key, "0", "-1", "WITHSCORES").leaves(), 2) {
		score, _ := strconv.ParseFloat(entry[len(entry)-1], 64)
		scores[entry[0]] = score
		if (place{score: score}).atEdge() {
			edges++
		}
	}
	centreAtEdge := search.has("180", "-180", "85.05112878", "-85.05112878")
	for i, arg := range search {
		isCentre := strings.EqualFold(search.arg(max(i-1, 0)), "frommember") || (i == 2 && strings.Contains(search.name(), "bymember"))
		if score, ok := scores[arg]; ok && isCentre && (place{score: score}).atEdge() {
			centreAtEdge = true
		}
	}
	if want, has := placeCount.FindStringSubmatch(m.want), placeCount.FindStringSubmatch(m.has); want != nil && has != nil {
		few, _ := strconv.Atoi(want[1])
		many, _ := strconv.Atoi(has[1])
		return excused.when(few < many && many <= len(scores) && (centreAtEdge || many-few <= edges))
	}
	want, wantOK := placesIn(m.want, scores, stores(search))
	has, hasOK := placesIn(m.has, scores, stores(search))
	if !wantOK || !hasOK {
		return faulty
	}
	if search.has("storedist") {
		for _, list := range [][]place{want, has} {
			for i := range list {
				distance, _ := strconv.ParseFloat(strings.Trim(list[i].details, `",`), 64)
				list[i].details = strconv.FormatFloat(distance, 'g', 7, 64)
			}
		}
	}
	theirs, missing := split(want, has)
	ours, extra := split(has, want)
	inland := slices.ContainsFunc(extra, func(p place) bool { return !p.atEdge() })
	displaced := len(missing) == 0 || (search.has("count") && len(missing) <= len(extra))
	return excused.when(slices.Equal(theirs, ours) && displaced && (centreAtEdge || !inland))
}
