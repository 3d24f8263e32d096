package rdb_test

import (
	"bytes"
	"fmt"

	"github.com/inred-go/inred/internal/format/rdb"
)

func Example() {
	var file bytes.Buffer
	w := rdb.NewWriter(&file, rdb.Header{Keys: 1})
	_ = w.Write(&rdb.Record{Key: "k", Value: rdb.Value{Data: "v"}}) // Close repeats any error
	if err := w.Close(); err != nil {
		panic(err)
	}

	r := rdb.NewReader(&file, rdb.Options{})
	for {
		rec, err := r.Next()
		if err != nil {
			fmt.Println(err, "after", r.Offset(), "bytes")
			return
		}
		fmt.Println(rec.Key, rec.Data)
	}
	// Output:
	// k v
	// EOF after 28 bytes
}
