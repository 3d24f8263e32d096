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

// A Type says what a value is, and how it is laid out.
type Type byte

// Types of value.
const (
	TypeString           Type = 0
	TypeList             Type = 1
	TypeSet              Type = 2
	TypeSortedSetText    Type = 3
	TypeHash             Type = 4
	TypeSortedSet        Type = 5
	TypeModuleUnframed   Type = 6
	TypeModule           Type = 7
	TypeHashZipmap       Type = 9
	TypeListZiplist      Type = 10
	TypeIntset           Type = 11
	TypeSortedSetZiplist Type = 12
	TypeHashZiplist      Type = 13
	TypeListZiplists     Type = 14
	TypeStream1          Type = 15
	TypeHashPacked       Type = 16
	TypeSortedSetPacked  Type = 17
	TypeListNodes        Type = 18
	TypeStream2          Type = 19 // adds the counters behind lag
	TypeSetPacked        Type = 20
	TypeStream3          Type = 21 // adds consumers' active times
	TypeHashTTLDraft     Type = 22 // Valkey has a layout of its own under this number
	TypeHashPackedDraft  Type = 23
	TypeHashTTL          Type = 24
	TypeHashPackedTTL    Type = 25
	TypeStream4          Type = 26 // adds idempotent producers
	TypeStream5          Type = 27 // adds pending entries without an owner
	TypeArray            Type = 28

	// TypeExtension is any [Extension], which is framed as an auxiliary field.
	TypeExtension Type = opAux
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

// auxExtension names the auxiliary field that holds an extension.
const auxExtension = "inred-key"

// maxString bounds a key, a value or an element.
const maxString = 512 << 20
