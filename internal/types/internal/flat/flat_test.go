package flat

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/intset"
	"github.com/inred-go/inred/ziplist"
)

func fieldsOf(t reflect.Type) (fields []string) {
	for f := range t.Fields() {
		if f.Anonymous {
			fields = append(fields, fieldsOf(f.Type)...)
		} else if f.Type.Size() > 0 {
			fields = append(fields, fmt.Sprint(f.Name, " ", f.Type, " at ", f.Offset))
		}
	}
	return fields
}

func TestLayoutsAgree(t *testing.T) {
	assert.Equal(t, fieldsOf(reflect.TypeFor[ziplist.List]()), fieldsOf(reflect.TypeFor[List]()))
	assert.Equal(t, fieldsOf(reflect.TypeFor[intset.Set]()), fieldsOf(reflect.TypeFor[Set]()))
}

func TestIntsOfEveryWidthAtAnyAddress(t *testing.T) {
	if !IntsInPlace {
		t.Skip("sets of integers have no flat form here")
	}
	var reused intset.Set
	for offset := range 8 {
		for _, members := range [][]int64{{-2, 5, 300}, {1, 1 << 40}, {7}, {-1 << 20, 0, 1, 2, 3, 4, 5, 6, 7}} {
			want := intset.Of(members...)
			b, err := want.AppendBinary(make([]byte, offset))
			require.NoError(t, err)
			form := string(b)[offset:]
			require.True(t, IsInts(form))
			inPlace := Ints(form)
			CopyInts(&reused, form)
			for _, got := range []*intset.Set{inPlace.Ints(), &reused} {
				assert.Equal(t, want.Width(), got.Width())
				assert.Equal(t, members, slices.Collect(got.Intersect(want).All()))
			}
			assert.True(t, reused.Add(-9))
		}
		CopyInts(&reused, "")
		assert.Equal(t, []int{0, 2}, []int{reused.Len(), reused.Width()})
	}
}
