package rdb

import "fmt"

func unsupported(what string) error { return fmt.Errorf("%w: %s", ErrUnsupported, what) }

// skipValue reads past a value of a type that has no place here, if its layout
// allows that.
func (d *Decoder) skipValue(kind Type) {
	switch kind {
	case TypeModule:
		d.skipModule("a value")
	case TypeModuleUnframed:
		d.fail(unsupported("a value of module " + moduleName(d.Length()) + " in a form that cannot be skipped"))
	case TypeArray:
		d.skipArray()
		d.Foreign("an array")
	default:
		d.Corrupt("unknown type %d", kind)
	}
}

func (d *Decoder) skipModule(what string) {
	name := moduleName(d.Length())
	d.skipModuleFields()
	d.Foreign(what + " of module " + name)
}

// moduleName spells the nine characters that precede the version in an ID.
func moduleName(id uint64) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	var name [9]byte
	for i := range name {
		name[i] = alphabet[id>>(58-6*i)&63]
	}
	return string(name[:])
}

func (d *Decoder) skipModuleFields() {
	const end, signed, unsigned, single, double, text = 0, 1, 2, 3, 4, 5
	for {
		switch tag := d.Length(); tag {
		case end:
			return
		case signed, unsigned:
			d.Length()
		case single:
			d.Take(4)
		case double:
			d.Take(8)
		case text:
			d.Blob()
		default:
			d.Corrupt("a module's field is of kind %d", tag)
		}
	}
}

func (d *Decoder) skipArray() {
	const integer, double = 1, 2
	n := d.Count()
	if hasCursor := d.Length() != 0; hasCursor {
		d.Length()
	}
	for d.More(&n) {
		d.Length() // the index
		if tag := d.Length(); tag == integer || tag == double {
			d.Take(8)
		} else {
			d.Blob()
		}
	}
}

func (d *Decoder) skipKeyMeta() {
	for classes := d.Count(); d.More(&classes); {
		d.Take(4)
		d.skipModuleFields()
	}
	d.Foreign("a module's metadata for a key")
}

func (d *Decoder) skipSlotImport() {
	d.Blob() // the job's name
	for ranges := d.Count(); d.More(&ranges); {
		d.SkipLengths(2)
	}
	d.Foreign("an unfinished import of cluster slots")
}

// SkipLengths reads past n lengths.
func (d *Decoder) SkipLengths(n int) {
	for range n {
		d.Length()
	}
}
