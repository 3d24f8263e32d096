package search

import "strings"

// tags index a Tag field. In a field such as an email address nearly every tag is
// in one hash, so a tag that is the whole value of just one hash has no term.
type tags struct {
	*field
	terms
	unique idTable
}

func (ts *tags) size() int { return ts.terms.size() + ts.unique.size }

// normal returns a tag as it is indexed.
func (f *Field) normal(tag string) string {
	if f.Separator != "" {
		tag = strings.TrimSpace(tag)
	}
	if f.FoldCase {
		tag = fold(tag)
	}
	return tag
}

// eachTag visits the tags of a value, which may repeat.
func (f *Field) eachTag(v value, visit func(tag string, whole bool)) {
	if !v.Found {
		return
	}
	text := v.View()
	if f.Separator == "" {
		visit(f.normal(text), true)
		return
	}
	for part := range strings.SplitSeq(text, f.Separator) {
		if tag := f.normal(part); tag != "" {
			visit(tag, len(part) == len(text))
		}
	}
}

// uniqueTag returns the tag of an id that is in the table of unique ones.
func (ts *tags) uniqueTag(id uint32) string { return ts.normal(ts.valueOf(id).View()) }

// lookUp returns a tag's term, or else the one hash that has the tag, if any.
func (ts *tags) lookUp(code uint64, tag string) (t *term, id uint32, found bool) {
	if t = ts.find(code, tag); t != nil {
		return t, 0, true
	}
	id, found = ts.unique.find(code, func(id uint32) bool { return ts.uniqueTag(id) == tag })
	return nil, id, found
}

func (ts *tags) change(id uint32, old, v value) {
	ts.eachTag(old, func(tag string, whole bool) {
		if code := seed.String(tag); !whole || !ts.unique.remove(code, id) {
			ts.remove(code, tag, id)
		}
	})
	ts.eachTag(v, func(tag string, whole bool) {
		code := seed.String(tag)
		t, other, found := ts.lookUp(code, tag)
		if !found && whole {
			ts.unique.add(code, id)
			return
		}
		if t == nil {
			t = ts.create(code, tag)
			if found {
				ts.unique.remove(code, other)
				ts.add(t, other, false)
			}
		}
		ts.add(t, id, false)
	})
}

// countByHash counts the tags of a few hashes by reading each.
func (ts *tags) countByHash(ids *set) (counts []TagCount) {
	type place struct {
		at   int    // in counts
		last uint32 // the id that was counted last, since a hash may repeat a tag
	}
	places := map[string]place{}
	ids.each(func(id uint32) bool {
		ts.eachTag(ts.valueOf(id), func(tag string, _ bool) {
			p, seen := places[tag]
			if !seen {
				p.at, counts = len(counts), append(counts, TagCount{Tag: tag})
			}
			if !seen || p.last != id {
				counts[p.at].Count++
				places[tag] = place{p.at, id}
			}
		})
		return true
	})
	return counts
}

// countByTag counts the tags of many hashes by meeting them with each tag's set.
func (ts *tags) countByTag(ids *set) (counts []TagCount) {
	for t := range ts.table.All() {
		if n := t.ids.common(ids); n > 0 {
			counts = append(counts, TagCount{t.text, n})
		}
	}
	ts.unique.each(func(id uint32) {
		if ids.has(id) {
			counts = append(counts, TagCount{ts.uniqueTag(id), 1})
		}
	})
	return counts
}
