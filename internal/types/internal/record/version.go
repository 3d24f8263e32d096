package record

import (
	"slices"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/base/alloc"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// An Element is a record at one moment.
type Element struct {
	*Record
	// Attribute is what can change without a new record: a field's deadline, or
	// the bits of a member's score.
	Attribute int64
}

// An Owner is the collection that a table belongs to, as it was when a version began.
type Owner interface {
	// Attribute returns the present attribute of a record that is in the table.
	Attribute(r *Record) int64
	// Reattach makes the table the collection's contents again, in case another
	// encoding has taken its place.
	Reattach()
	// Put and Remove change an element by way of the table, so that other
	// versions see the change.
	Put(el Element)
	Remove(key string)
	// EncodeHeader sets the type, and writes what comes before n elements.
	EncodeHeader(e *rdb.Encoder, n int)
	EncodeElement(e *rdb.Encoder, el Element)
}

// A version is a table as it once was: the before-image of each key that has
// changed since, and the table itself for all other keys.
type version struct {
	table *Table
	older *version // the next that is live
	owner Owner
	len   int

	images     dict.Table[image] // ready once there is one
	imageBytes int

	cursor uint64 // of Encode; zero before the first step and after the last
}

// An image is the old state of one key. If the key did not exist, the record
// only names it.
type image struct {
	Element
	hash    uint64
	existed bool
}

// Version starts keeping the table's present state.
func (t *Table) Version(owner Owner) value.Version {
	t.versions = &version{table: t, older: t.versions, owner: owner, len: t.Len()}
	return t.versions
}

// HasVersions reports whether a version is live. Only writers may ask.
func (t *Table) HasVersions() bool { return t.versions != nil }

// Touch must come before a change to the attribute of a key, which may be absent.
func (t *Table) Touch(key string) {
	if t.versions != nil {
		t.touch(key)
	}
}

func (t *Table) touch(key string) {
	if r, hash := t.Find(key); r != nil {
		t.saveImages(hash, r, true)
	}
}

// preserve must come before r enters or leaves the table.
func (t *Table) preserve(hash uint64, r *Record, exists bool) {
	if t.versions != nil {
		t.saveImages(hash, r, exists)
	}
}

// saveImages gives a before-image to each version that has none for the key.
func (t *Table) saveImages(hash uint64, r *Record, exists bool) {
	for v := t.versions; v != nil; v = v.older {
		if v.images.Len() == 0 {
			v.images.Init(func(im *image) uint64 { return im.hash })
		} else if v.hasImage(hash, r) {
			continue
		}
		im := &image{Record: r, hash: hash, existed: exists}
		if exists {
			im.Attribute = v.owner.Attribute(r)
		}
		v.images.Insert(hash, im)
		v.imageBytes += alloc.Of[image]() + r.size()
	}
}

func (v *version) hasImage(hash uint64, r *Record) bool {
	return v.images.Find(hash, func(im *image) bool { return im.Key() == r.Key() }) != nil
}

// Size counts the record of every image, though the table may still have it too.
func (v *version) Size() int { return v.images.Size() + v.imageBytes }

func (v *version) Restore() {
	v.owner.Reattach()
	if v.images.Len() == 0 {
		return
	}
	// Each key here has its image already, so the loop adds none to v.
	for im := range v.images.Elements() {
		if im.existed {
			v.owner.Put(im.Element)
		} else {
			v.owner.Remove(im.Key())
		}
	}
	v.dropImages()
}

func (v *version) dropImages() { v.images, v.imageBytes = dict.Table[image]{}, 0 }

func (v *version) Release() {
	for link := &v.table.versions; *link != nil; link = &(*link).older {
		if *link == v {
			*link = v.older
			break
		}
	}
	v.dropImages()
}

// Encode scans the table and the images with one cursor. A key's place in a
// scan depends on its hash alone, so exactly one step passes it, and finds its
// old state in one table or the other.
func (v *version) Encode(e *rdb.Encoder) (more bool) {
	const stepBuckets, stepBytes = 256, 256 << 10
	if v.cursor == 0 {
		v.owner.EncodeHeader(e, v.len)
	}
	start := e.Len()
	for range stepBuckets {
		v.cursor = v.encodeBucket(e)
		if v.cursor == 0 || e.Len()-start >= stepBytes {
			break
		}
	}
	return v.cursor != 0
}

func (v *version) Rewind() { v.cursor = 0 }

// encodeBucket writes the elements from the cursor to the nearer end of its
// two buckets, and returns that end.
func (v *version) encodeBucket(e *rdb.Encoder) (next uint64) {
	const roomy = 16
	records, next := v.table.index.Scan(make([]*Record, 0, roomy), v.cursor)
	if v.images.Len() > 0 {
		images, end := v.images.Scan(make([]*image, 0, roomy), v.cursor)
		if next == 0 || end != 0 && dict.Passed(next, end) {
			next = end
		}
		covered := func(hash uint64) bool { return next == 0 || dict.Passed(next, hash) }
		for _, im := range images {
			if im.existed && covered(im.hash) {
				v.owner.EncodeElement(e, im.Element)
			}
		}
		records = slices.DeleteFunc(records, func(r *Record) bool {
			hash := hashRecord(r)
			return !covered(hash) || v.hasImage(hash, r)
		})
	}
	for _, r := range records {
		v.owner.EncodeElement(e, Element{r, v.owner.Attribute(r)})
	}
	return next
}
