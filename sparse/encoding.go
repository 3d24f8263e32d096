package sparse

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/format/rdb"
)

// In a snapshot, a value is this byte and then its pages in order, each in
// Roaring's portable 64-bit format.
const formatVersion = 1

func (b *bitmap) Encode(e *rdb.Encoder) error {
	begin(e, len(b.pages), func(i int) *page { return b.pages[i] })
	for _, p := range b.pages {
		encodePage(e, p)
	}
	return nil
}

func begin(e *rdb.Encoder, pages int, page func(i int) *page) {
	size := 1
	for i := range pages {
		size += int(page(i).bits.GetPortableSerializedSizeInBytes())
	}
	e.BeginExtension(rdb.Sparse, size)
	e.Raw([]byte{formatVersion})
}

func encodePage(e *rdb.Encoder, p *page) {
	_, _ = p.bits.WritePortableTo(rawWriter{e}) // only the writer could fail
}

type rawWriter struct{ *rdb.Encoder }

func (w rawWriter) Write(b []byte) (int, error) {
	w.Raw(b)
	return len(b), nil
}

func decode(d *rdb.Decoder, _ rdb.Type, _ *value.Limits) value.Object {
	b, err := readPages(d.Rest())
	d.Check(err)
	return b
}

func readPages(data []byte) (*bitmap, error) {
	if len(data) == 0 || data[0] != formatVersion {
		return nil, errors.New("a sparse bitmap of an unknown version")
	}
	b := newBitmap()
	for r := bytes.NewReader(data[1:]); r.Len() > 0; {
		bits, err := readPortable(r)
		if err != nil {
			return nil, err
		}
		if b.count > 0 && !bits.IsEmpty() && bits.Minimum()&^containerMask <= b.pages[len(b.pages)-1].bits.Maximum() {
			return nil, errors.New("the pages of a sparse bitmap are out of order")
		}
		b.push(bits)
	}
	return b, nil
}

// readPortable checks what it reads, which the library leaves to its caller.
func readPortable(r *bytes.Reader) (*roaring64.Bitmap, error) {
	bits := roaring64.New()
	if _, err := bits.ReadPortableFrom(r); err != nil {
		return nil, err
	}
	return bits, bits.Validate()
}

// parse reads one portable bitmap that is all of data.
func parse(data []byte) (*bitmap, error) {
	r := bytes.NewReader(data)
	bits, err := readPortable(r)
	if err == nil && r.Len() > 0 {
		err = errors.New("bytes are left over")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: not a Roaring bitmap in the portable format for 64 bits (that for 32 differs): %w", inred.ErrCorrupt, err)
	}
	b := newBitmap()
	b.push(bits)
	return b, nil
}
