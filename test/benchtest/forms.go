package benchtest

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"encoding/json"
	"errors"
	"strings"
)

// Forms returns a row that takes a structure through JSON and back, and one for its
// byte form if binary is set. The plain Go is the same data through encoding/json and
// encoding/gob. prefix is "" or "Type.", as in Row.Op.
func Forms[T, P any](prefix string, binary bool, build func(n int) (*T, P)) []Row {
	row := func(methods string, inred func(from, to *T) error, plain func(from, to *P) error) Row {
		return Row{Op: strings.ReplaceAll(methods, ".", prefix), Sizes: []int{100}, Setup: func(n int) (Step, Step) {
			ours, theirs := build(n)
			return func(int) int { return must(inred(ours, new(T))) }, func(int) int { return must(plain(&theirs, new(P))) }
		}}
	}
	rows := []Row{row(".MarshalJSON+.UnmarshalJSON", throughJSON[T], throughJSON[P])}
	if binary {
		rows = append(rows, row(".AppendBinary+.MarshalBinary+.UnmarshalBinary", throughBinary[T], throughGob[P]))
	}
	return rows
}

func must(err error) int {
	if err != nil {
		panic(err)
	}
	return 0
}

func throughJSON[T any](from, to *T) error {
	data, err := json.Marshal(from)
	return errors.Join(err, json.Unmarshal(data, to))
}

func throughBinary[T any](from, to *T) error {
	data, err := any(from).(encoding.BinaryMarshaler).MarshalBinary()
	return errors.Join(err, any(to).(encoding.BinaryUnmarshaler).UnmarshalBinary(data))
}

func throughGob[T any](from, to *T) error {
	var data bytes.Buffer
	return errors.Join(gob.NewEncoder(&data).Encode(from), gob.NewDecoder(&data).Decode(to))
}
