package listpack

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/dict"
	"github.com/inred-go/inred/internal/types/internal/typetest"
	"github.com/inred-go/inred/ziplist"
)

// mixedTexts returns n distinct texts: integers and strings of many widths.
func mixedTexts(r *rand.Rand, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		switch r.IntN(3) {
		case 0:
			texts[i] = strconv.FormatInt((int64(i)+int64(n)<<r.IntN(50))*int64(1-2*r.IntN(2)), 10)
		case 1:
			texts[i] = fmt.Sprint("m", i)
		default:
			texts[i] = fmt.Sprint(i, ":", strings.Repeat("x", r.IntN(140)))
		}
	}
	return texts
}

func TestValidate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{2, 3, 24, 25, 128, 129, 256, 257} {
		for round := range 40 {
			stride := 1 + round%2
			texts := mixedTexts(r, n*stride)
			longest := len(slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) }))
			list := typetest.PackedOf(texts...)
			for _, limit := range []int{longest - 1, longest} {
				distinct, short := Validate(&list, stride, limit)
				require.True(t, distinct, texts)
				require.Equal(t, limit == longest, short, texts)
			}

			pair := r.Perm(n)
			texts[pair[0]*stride+stride-1] = texts[pair[1]*stride]
			list = typetest.PackedOf(texts...)
			require.Equal(t, stride == 1, HasRepeats(&list, stride), "a value may repeat a field")
			texts[pair[0]*stride] = texts[pair[1]*stride]
			list = typetest.PackedOf(texts...)
			require.True(t, HasRepeats(&list, stride), texts)
		}
	}
}

func TestUnpackedStringsOutliveTheList(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for n := range 100 {
		texts := mixedTexts(r, n)
		list, ok := Of(texts, 200)
		require.True(t, ok)
		got := new(Own(&list)).Strings()
		clear(Entries(&list))
		require.Equal(t, texts, got)
	}
}

// BenchmarkValidate copies and checks a small hash, as a load does.
func BenchmarkValidate(b *testing.B) {
	for _, n := range []int{8, 100} {
		source := typetest.PackedOf(typetest.ShuffledFields(2 * n)...)
		run := func(name string, validate func(*ziplist.List) bool) {
			b.Run(fmt.Sprintf("impl=%s/n=%d", name, n), func(b *testing.B) {
				var list ziplist.List
				for b.Loop() {
					if list.UnmarshalBinary(source.Bytes()) != nil || !validate(&list) {
						b.Fatal("refused")
					}
				}
			})
		}
		run("own", func(list *ziplist.List) bool {
			distinct, short := Validate(list, 2, 64)
			return distinct && short
		})
		run("dict", func(list *ziplist.List) bool {
			var seen dict.Dict[string, struct{}]
			seen.Grow(n)
			for field, text := range list.Pairs() {
				if _, found := seen.GetOrInsert(field.View()); found || max(field.Len(), text.Len()) > 64 {
					return false
				}
			}
			return true
		})
	}
}
