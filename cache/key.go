package cache

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"strconv"
	"strings"

	"github.com/inred-go/inred/internal/base/view"
)

// A keyForm is how a type of key is spelled.
type keyForm uint8

const (
	textKey     keyForm = iota // as it is
	bytesKey                   // the same, for an array of bytes
	signedKey                  // in decimal
	unsignedKey                // the same
	compoundKey                // part by part
)

// A spelling turns keys of one type into the store's names, and back.
type spelling struct {
	form   keyForm
	prefix string
	words  []uint64 // of the prefix, the last with zeros to spare
	parts  []keyPart
	texts  []uintptr // offsets of the parts that are strings
	room   int       // that a name needs, apart from the bytes of those
}

// A keyPart is a boolean, an integer, a string or an array of bytes within a key.
type keyPart struct {
	kind   reflect.Kind
	offset uintptr
	size   int // in memory
	width  int // in a name, where an int has 8 bytes on any machine
}

// A nameBuffer keeps most names off the heap.
type nameBuffer [96]byte

func spellingOf(t reflect.Type, prefix string) (spelling, error) {
	const digits, spare = 20, 16 // appendWord writes two whole words
	s := spelling{form: compoundKey, prefix: prefix, room: len(prefix) + spare}
	for padded := prefix + strings.Repeat("\x00", 8); len(padded) >= 8; padded = padded[8:] {
		s.words = append(s.words, binary.LittleEndian.Uint64(view.Bytes(padded)))
	}
	if err := s.add(t, 0, t.String()); err != nil {
		return s, err
	}
	switch kind := t.Kind(); {
	case kind == reflect.String:
		s.form = textKey
	case isBytes(t):
		s.form = bytesKey
	case isSigned(kind):
		s.form, s.room = signedKey, s.room+digits
	case isUnsigned(kind):
		s.form, s.room = unsignedKey, s.room+digits
	}
	return s, nil
}

func isSigned(k reflect.Kind) bool   { return k >= reflect.Int && k <= reflect.Int64 }
func isUnsigned(k reflect.Kind) bool { return k >= reflect.Uint && k <= reflect.Uintptr }
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8
}

// add lists the parts of the field at a path.
func (s *spelling) add(t reflect.Type, offset uintptr, path string) error {
	part := keyPart{t.Kind(), offset, int(t.Size()), int(t.Size())}
	switch kind := t.Kind(); {
	case kind == reflect.Int || kind == reflect.Uint || kind == reflect.Uintptr:
		part.width = 8
	case kind == reflect.String:
		part.width, s.texts = binary.MaxVarintLen64, append(s.texts, offset)
	case kind == reflect.Bool || isSigned(kind) || isUnsigned(kind) || isBytes(t):
	case kind == reflect.Array:
		for i := range t.Len() {
			if err := s.add(t.Elem(), offset+uintptr(i)*t.Elem().Size(), path+"["+strconv.Itoa(i)+"]"); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Name == "_" { // == ignores it too
				continue
			}
			if err := s.add(f.Type, offset+f.Offset, path+"."+f.Name); err != nil {
				return err
			}
		}
		return nil
	default:
		return invalid(fmt.Sprintf("the key %s is of type %v; a key may hold only integers, strings and booleans", path, t))
	}
	s.parts, s.room = append(s.parts, part), s.room+part.width
	return nil
}

// verbatim returns the text of a key that is spelled as it is.
func (s *spelling) verbatim(key cell) string {
	if s.form == textKey {
		return key.string()
	}
	return view.String(key.bytes(s.parts[0].size))
}

// name returns a key's name, which is in buf if it fits.
func (s *spelling) name(buf *nameBuffer, key cell) string {
	if s.form <= bytesKey {
		return view.String(append(append(buf[:0], s.prefix...), s.verbatim(key)...))
	}
	return view.String(s.spell(buf, key))
}

// spell is name for a key that is not verbatim. It stores only whole, aligned
// words, so that the processor can hand them straight to the lookup.
func (s *spelling) spell(buf *nameBuffer, key cell) []byte {
	name, room := buf[:], s.room
	for _, offset := range s.texts {
		room += len(key.plus(offset).string())
	}
	if room > len(name) {
		name = make([]byte, room)
	}
	for i, w := range s.words {
		binary.LittleEndian.PutUint64(name[8*i:], w)
	}
	name = name[:len(s.prefix)]
	if s.form != compoundKey {
		n := key.integer(s.parts[0].size, s.form == signedKey)
		if s.form == signedKey && int64(n) < 0 {
			name, n = appendWord(name, '-', 1), -n
		}
		return appendDecimal(name, n)
	}
	for i := range s.parts {
		p := &s.parts[i]
		switch at := key.plus(p.offset); p.kind {
		case reflect.String:
			text := at.string()
			if i < len(s.parts)-1 {
				name = appendLength(name, len(text))
			}
			name = appendText(name, text)
		case reflect.Array:
			name = appendText(name, view.String(at.bytes(p.size)))
		default:
			name = appendWord(name, at.integer(p.size, p.kind == reflect.Int), p.width)
		}
	}
	return name
}

// appendWord appends the low n bytes of w, whose others must be zero. The word in
// which name ends must be zero past that end.
func appendWord(name []byte, w uint64, n int) []byte {
	le, shift := binary.LittleEndian, uint(len(name)%8*8)&63
	tail := (*[16]byte)(name[len(name)&^7 : cap(name)])
	le.PutUint64(tail[:], le.Uint64(tail[:])|w<<shift)
	le.PutUint64(tail[8:], w>>1>>(63-shift))
	return name[:len(name)+n]
}

func appendText(name []byte, text string) []byte {
	for ; len(text) > 8; text = text[8:] {
		name = appendWord(name, binary.LittleEndian.Uint64(view.Bytes(text)), 8)
	}
	return appendWord(name, view.FirstWord(text), len(text))
}

// appendLength is binary.AppendUvarint.
func appendLength(name []byte, n int) []byte {
	for ; n >= 0x80; n >>= 7 {
		name = appendWord(name, uint64(n&0x7f|0x80), 1)
	}
	return appendWord(name, uint64(n), 1)
}

// appendDecimal is strconv.AppendUint, eight digits at a time.
func appendDecimal(name []byte, n uint64) []byte {
	const zeros = 0x3030303030303030
	if n >= 1e8 {
		return appendWord(appendDecimal(name, n/1e8), eightDigits(uint32(n%1e8))|zeros, 8)
	}
	w := eightDigits(uint32(n))
	leading := uint(bits.TrailingZeros64(w|1<<56)) & 56
	return appendWord(name, (w|zeros)>>leading, int(8-leading/8))
}

// eightDigits returns a digit in each byte, the highest first. It halves the
// number three times, dividing all the lanes of a word with one multiplication.
func eightDigits(n uint32) uint64 {
	w := uint64(n/1e4) | uint64(n%1e4)<<32
	high := w * 10486 >> 20 & 0x0000007f0000007f
	w = high | (w-100*high)<<16
	high = w * 103 >> 10 & 0x000f000f000f000f
	return high | (w-10*high)<<8
}

// parse undoes name, into a zero key that shares no memory with it. A name that no
// key has gives some other key.
func (s *spelling) parse(key cell, name string) {
	switch text := name[len(s.prefix):]; s.form {
	case textKey:
		key.setString(strings.Clone(text))
	case signedKey, unsignedKey:
		digits, negative := strings.CutPrefix(text, "-")
		var n uint64
		for i := range len(digits) {
			n = 10*n + uint64(digits[i]-'0')
		}
		if negative {
			n = -n
		}
		key.setInteger(s.parts[0].size, n)
	default:
		s.parseParts(key, text)
	}
}

func (s *spelling) parseParts(key cell, text string) {
	for i, p := range s.parts {
		width := uint64(p.width)
		if p.kind == reflect.String && i == len(s.parts)-1 {
			width = uint64(len(text))
		} else if p.kind == reflect.String {
			length, n := binary.Uvarint(view.Bytes(text))
			width, text = length, text[max(n, 0):]
		}
		if width > uint64(len(text)) {
			return
		}
		switch at, part := key.plus(p.offset), text[:width]; p.kind {
		case reflect.String:
			at.setString(strings.Clone(part))
		case reflect.Array:
			copy(at.bytes(p.size), part)
		case reflect.Bool:
			at.setInteger(1, uint64(part[0]&1))
		default:
			at.setInteger(p.size, view.FirstWord(part))
		}
		text = text[width:]
	}
}
