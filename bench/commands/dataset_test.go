package commands

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/internal/base/view"
	"github.com/inred-go/inred/stream"
)

// A dataset has n string keys of each kind, and collections of n elements.
type dataset struct {
	shape string // "short", "integer", or "long": shared prefixes, tied scores and large values
	n     int
	dump  string
}

var (
	longPrefix = strings.Repeat("tenant/region/", 6)
	longValue  = strings.Repeat("some text 0123456789", 60)
)

func (d *dataset) name(kind string, i int) string {
	if d.shape == "long" {
		kind = longPrefix + kind
	}
	return fmt.Sprintf("%s:%07d", kind, i)
}

func (d *dataset) member(i int) string {
	if d.shape == "integer" {
		return strconv.Itoa(1_000_000 + i)
	}
	return d.name("m", i)
}

// word returns what a word in braces stands for, for element i.
func (d *dataset) word(word string, i int) string {
	side := math.Sqrt(float64(d.n)) / 40 // degrees, for about ten places within 5 km
	switch word {
	case "key", "timed", "counter", "temp":
		return d.name(word, i)
	case "key2":
		return d.name("key", (i*7+3)%d.n)
	case "member":
		return d.member(i)
	case "member2":
		return d.member((i*7 + 3) % d.n)
	case "shifted":
		return d.member(i + d.n/2)
	case "new":
		return d.member(2*d.n + i)
	case "value":
		return map[string]string{"short": "value:" + d.member(i), "integer": d.member(i), "long": longValue}[d.shape]
	case "score":
		if d.shape == "long" {
			i /= 100
		}
		return strconv.Itoa(i)
	case "index":
		return strconv.Itoa(i)
	case "index9":
		return strconv.Itoa(i + 9)
	case "bit":
		return strconv.Itoa(i * 61)
	case "id":
		return strconv.Itoa(1_700_000_000_000+i) + "-0"
	case "lon":
		return fmt.Sprintf("%.6f", 8+side*math.Mod(float64(i)*0.7548776662, 1))
	case "lat":
		return fmt.Sprintf("%.6f", 40+side*math.Mod(float64(i)*0.5698402910, 1))
	case "dump":
		return d.dump
	}
	panic("no such word: " + word)
}

// An element holds the same words as Go values.
type element struct {
	key, key2, timed, counter, temp string
	member, member2, fresh, value   string
	index                           int
	score                           float64
	bit                             int64
	field                           bitmap.Field
	id                              stream.ID
	point                           geo.Point
	dump                            []byte
}

func (d *dataset) element(i int) *element {
	w := d.expand("{key} {key2} {timed} {counter} {temp} {member} {member2} {new} {value}", i)
	number := func(word string) float64 {
		f, _ := strconv.ParseFloat(d.word(word, i), 64)
		return f
	}
	e := &element{
		key: w[0], key2: w[1], timed: w[2], counter: w[3], temp: w[4], member: w[5], member2: w[6], fresh: w[7], value: w[8],
		index: i, score: number("score"), bit: int64(number("bit")), dump: view.Bytes(d.dump),
		point: geo.Point{Longitude: number("lon"), Latitude: number("lat")},
	}
	e.field, _ = bitmap.Unsigned(12, e.bit)
	e.id, _ = stream.ParseID(d.word("id", i))
	return e
}

func (d *dataset) expand(template string, i int) []string {
	args := strings.Fields(template)
	for j, arg := range args {
		if before, rest, ok := strings.Cut(arg, "{"); ok {
			word, after, _ := strings.Cut(rest, "}")
			args[j] = before + d.word(word, i) + after
		}
	}
	return args
}

// fill gives do the commands that build the dataset.
func (d *dataset) fill(do func([][]string)) {
	text := min(d.n, 500)
	do([][]string{
		{"FLUSHALL"}, {"SET", "text1", strings.Repeat("abcab", text)[:text]}, {"SET", "text2", strings.Repeat("bcbaa", text)[:text]},
		{"SETBIT", "zeros", strconv.Itoa(d.n * 64), "1"}, {"XGROUP", "CREATE", "log", "readers", "$", "MKSTREAM"},
	})
	var batch [][]string
	for i := range d.n {
		for _, template := range []string{
			"SET {key} {value}", "SET {timed} {value} EX 9999", "INCR {counter}", "HSET hash {member} {value}", "HSET counts {member} 1",
			"HSETEX fields EX 9999 FIELDS 1 {member} 1", "RPUSH list {member}", "SADD set {member}", "SADD set2 {shifted}",
			"ZADD zset {score} {member}", "ZADD zset2 {score} {shifted}", "ZADD lex 0 {member}", "SETBIT bits {bit} 1",
			"PFADD hll {member}", "PFADD hll2 {shifted}", "GEOADD places {lon} {lat} {member}", "XADD stream {id} name {member} other 1",
		} {
			batch = append(batch, d.expand(template, i))
		}
		if len(batch) > 2000 {
			do(batch)
			batch = nil
		}
	}
	batch = append(batch, strings.Fields("XGROUP CREATE stream idle 0")) // so that XACKDEL ACKED leaves the entries
	do(append(batch, strings.Fields("XGROUP CREATE stream held 0"), strings.Fields("XREADGROUP GROUP held one STREAMS stream >")))
}
