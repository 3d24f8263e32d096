package store_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/stream"
)

func TestNoOptionIsIgnored(t *testing.T) {
	s := must(inred.New(inred.Options{}))
	require.NoError(t, s.Set("k", "old"))
	must(s.RPush("list", "3", "1", "2"))

	assert.ErrorIs(t, errorOf(s.SetArgs("k", "new", inred.SetArgs{Match: "other"})), inred.ErrInvalid)
	assert.ErrorIs(t, errorOf(s.Expire("k", inred.NoTTL)), inred.ErrInvalidTTL)
	assert.ErrorIs(t, errorOf(s.GeoSearch("places", inred.GeoQuery{Radius: 1, Width: 1})), inred.ErrInvalid)
	assert.ErrorIs(t, errorOf(s.XReadGroup(inred.XReadGroupArgs{Keys: []string{"x"}, History: make([]inred.Maybe[stream.ID], 2)})), inred.ErrInvalid)
	assert.Len(t, must(s.Sort("list", inred.SortArgs{Count: 2})), 2)
	assert.Equal(t, "old", must(s.Get("k")))
}

func TestNoKeysAreNoWork(t *testing.T) {
	s := must(inred.New(inred.Options{}))
	assert.Zero(t, must(s.Del()))
	assert.Zero(t, must(s.Exists()))
	assert.Empty(t, must(s.MGet()))
}

func TestRepeatingAKeyDoesNotMultiplyItsValue(t *testing.T) {
	s := must(inred.New(inred.Options{}))
	must(s.SetRange("big", 1<<20, "x"))
	must(s.RPush("list", "big"))
	patterns := slices.Repeat([]string{"*"}, 600)
	for _, values := range [][]inred.Maybe[string]{
		must(s.MGet("big", "big")),
		must(s.Sort("list", inred.SortArgs{Alpha: true, Get: patterns})),
	} {
		assert.True(t, strings.HasSuffix(values[1].Value, "x"))
		assert.Same(t, unsafe.StringData(values[0].Value), unsafe.StringData(values[1].Value))
	}
	assert.ErrorIs(t, errorOf(s.SortStore("out", "list", inred.SortArgs{Alpha: true, Get: patterns})), inred.ErrTooLarge)
}

func TestKeysBuiltOnTheStackStayThere(t *testing.T) {
	s, id := must(inred.New(inred.Options{})), strings.Repeat("7", 3)
	require.NoError(t, s.Set("user:"+id, "ada"))
	must(s.Incr("views:" + id))
	must(s.HSet("cart:"+id, "tea", "1"))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		must(s.Get("user:" + id))
		must(s.Exists("user:" + id))
		must(s.Incr("views:" + id))
		must(s.HExists("cart:"+id, "tea"))
	}))
}

func TestGeoCountWithoutAreaFindsTheNearest(t *testing.T) {
	s := must(inred.New(inred.Options{}))
	defer s.Close()
	for _, n := range []int{10, 300} { // both encodings
		for i := range n {
			must(s.GeoAdd("places", inred.Place{Member: strconv.Itoa(i), Longitude: float64(i) / 2}))
		}
		hits := must(s.GeoSearch("places", inred.GeoQuery{From: geo.Point{Longitude: 2.1, Latitude: 1}, Count: 2}))
		assert.Equal(t, []string{"4", "5"}, []string{hits[0].Member, hits[1].Member})
		assert.Empty(t, must(s.GeoSearch("places", inred.GeoQuery{From: geo.Point{Latitude: 1}, Circle: true, Count: 2})))
	}
}
