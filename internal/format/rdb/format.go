package rdb

import "encoding/binary"

var le, be = binary.LittleEndian, binary.BigEndian

// Versions of the format.
const (
	versionChecksum  = 5
	versionPlain     = 10
	versionFieldTTLs = 12
	versionNewest    = 14
	versionValkey    = 80
)

// Types of value.
const (
	typeString           = 0
	typeList             = 1
	typeSet              = 2
	typeSortedSetText    = 3
	typeHash             = 4
	typeSortedSet        = 5
	typeModuleUnframed   = 6
	typeModule           = 7
	typeHashZipmap       = 9
	typeListZiplist      = 10
	typeIntset           = 11
	typeSortedSetZiplist = 12
	typeHashZiplist      = 13
	typeListZiplists     = 14
	typeStream1          = 15
	typeHashPacked       = 16
	typeSortedSetPacked  = 17
	typeListNodes        = 18
	typeStream2          = 19 // adds the counters behind lag
	typeSetPacked        = 20
	typeStream3          = 21 // adds consumers' active times
	typeHashTTLDraft     = 22 // Valkey has a layout of its own under this number
	typeHashPackedDraft  = 23
	typeHashTTL          = 24
	typeHashPackedTTL    = 25
	typeStream4          = 26 // adds idempotent producers
	typeStream5          = 27 // adds pending entries without an owner
	typeArray            = 28
)

// Opcodes, which stand where a type could.
const (
	opKeyMeta       = 243 // in Valkey, a slot import in progress
	opSlotInfo      = 244
	opFunction      = 245
	opFunctionDraft = 246
	opModuleAux     = 247
	opIdle          = 248
	opFreq          = 249
	opAux           = 250
	opResize        = 251
	opDeadline      = 252
	opDeadlineSecs  = 253
	opSelect        = 254
	opEnd           = 255
)

// The first byte of a length. Those below len14 are the length itself, and
// those from stringInt8 on start a string in a special form.
const (
	len14       = 0x40
	len32       = 0x80
	len64       = 0x81
	stringInt8  = 0xc0
	stringInt16 = 0xc1
	stringInt32 = 0xc2
	stringLZF   = 0xc3
)

// Kinds of list node.
const (
	nodePlain  = 1
	nodePacked = 2
)

// Names of our auxiliary fields.
const (
	auxExtension = "inred-key"
	auxActive    = "inred-active"
)

// maxString bounds a key, a value or an element.
const maxString = 512 << 20
