package redistest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Contents describes each key of the selected database that starts with one of
// the prefixes, or every key. Equal data gives equal text, in any encoding.
func (s *Server) Contents(prefixes ...string) map[string]string {
	s.t.Helper()
	contents := map[string]string{}
	for _, key := range s.Do("KEYS", "*").Strings() {
		if len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(key, p) }) {
			about := s.Pipeline([][]string{{"TYPE", key}, {"PEXPIRETIME", key}})
			contents[key] = fmt.Sprintf("%s until %d: %q", about[0].Text, about[1].Int, s.elements(key, about[0].Text))
		}
	}
	return contents
}

func (s *Server) elements(key, kind string) (texts []string) {
	switch kind {
	case "string":
		return []string{s.Do("GET", key).Text}
	case "list":
		return s.Do("LRANGE", key, "0", "-1").Strings()
	case "set":
		return slices.Sorted(slices.Values(s.Do("SMEMBERS", key).Strings()))
	case "zset":
		for pair := range slices.Chunk(s.Do("ZRANGE", key, "0", "-1", "WITHSCORES").Strings(), 2) {
			score, _ := strconv.ParseFloat(pair[1], 64)
			texts = append(texts, fmt.Sprint(pair[0], "=", score+0)) // adding zero takes the sign off -0
		}
	case "hash":
		var fields []string
		for pair := range slices.Chunk(s.Do("HGETALL", key).Strings(), 2) {
			fields, texts = append(fields, pair[0]), append(texts, pair[0]+"="+pair[1])
		}
		for i, deadline := range s.Do(append([]string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(fields))}, fields...)...).Items {
			texts[i] += " until " + deadline.Text
		}
		slices.Sort(texts)
	case "stream":
		texts = append(s.Do("XRANGE", key, "-", "+").leaves(), s.Do("XINFO", "STREAM", key).fields("last-generated-id", "entries-added")...)
		for _, group := range s.Do("XINFO", "GROUPS", key).Items {
			about := group.fields("name", "last-delivered-id")
			texts = append(texts, about...)
			for _, pending := range s.Do("XPENDING", key, about[0], "-", "+", "1000000").Items {
				texts = append(texts, slices.Delete(pending.Strings(), 2, 3)...) // without its idle time
			}
		}
	}
	return texts
}

func (r Reply) leaves() (texts []string) {
	if r.Kind != Array {
		return []string{r.Text}
	}
	for _, item := range r.Items {
		texts = append(texts, item.leaves()...)
	}
	return texts
}

// fields returns some values of a list of names and values.
func (r Reply) fields(names ...string) (values []string) {
	for pair := range slices.Chunk(r.Strings(), 2) {
		if slices.Contains(names, pair[0]) {
			values = append(values, pair[1])
		}
	}
	return values
}
