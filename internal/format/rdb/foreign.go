package rdb

import "fmt"

func unsupported(what string) error { return fmt.Errorf("%w: %s", ErrUnsupported, what) }

// skipValue reads past a value of a type that has no place here, if its layout
// allows that.
func (d *decoder) skipValue(kind byte) {
	switch kind {
	case typeModule:
		d.skipModule("a value")
	case typeModuleUnframed:
		d.fail(unsupported("a value of module " + moduleName(d.length()) + " in a form that cannot be skipped"))
	case typeArray:
		d.skipArray()
		d.foreign("an array")
	default:
		d.corrupt("unknown type %d", kind)
	}
}

func (d *decoder) skipModule(what string) {
	name := moduleName(d.length())
	d.skipModuleFields()
	d.foreign(what + " of module " + name)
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

func (d *decoder) skipModuleFields() {
	const end, signed, unsigned, single, double, text = 0, 1, 2, 3, 4, 5
	for {
		switch tag := d.length(); tag {
		case end:
			return
		case signed, unsigned:
			d.length()
		case single:
			d.take(4)
		case double:
			d.take(8)
		case text:
			d.blob()
		default:
			d.corrupt("a module's field is of kind %d", tag)
		}
	}
}

func (d *decoder) skipArray() {
	const integer, double = 1, 2
	n := d.count()
	if hasCursor := d.length() != 0; hasCursor {
		d.length()
	}
	for d.more(&n) {
		d.length() // the index
		if tag := d.length(); tag == integer || tag == double {
			d.take(8)
		} else {
			d.blob()
		}
	}
}

func (d *decoder) skipKeyMeta() {
	for classes := d.count(); d.more(&classes); {
		d.take(4)
		d.skipModuleFields()
	}
	d.foreign("a module's metadata for a key")
}

func (d *decoder) skipSlotImport() {
	d.blob() // the job's name
	for ranges := d.count(); d.more(&ranges); {
		d.skipLengths(2)
	}
	d.foreign("an unfinished import of cluster slots")
}

// skipProducers reads what XADD IDMP remembers in order to drop repeats.
func (d *decoder) skipProducers() {
	d.skipLengths(2) // how long and how many
	remembered := false
	for producers := d.count(); d.more(&producers); {
		d.blob()
		for n := d.count(); d.more(&n); remembered = true {
			d.blob()
			d.id()
		}
	}
	d.skipLengths(2) // statistics
	if remembered {
		d.foreign("a stream's idempotent producers")
	}
}

func (d *decoder) skipLengths(n int) {
	for range n {
		d.length()
	}
}
