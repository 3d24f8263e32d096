package arena

import (
	"bytes"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred/internal/base/view"
)

func TestCopiesOutliveTheirSourceAndLaterCopies(t *testing.T) {
	for _, size := range []int{0, 1, 25, 4096} {
		a := Arena{BlockSize: size}
		var got, want []string
		for i := range 60 {
			source, n := bytes.Repeat([]byte{byte(i)}, i), int64(math.MinInt64)>>i
			got = append(got, a.Copy(view.String(source)), a.Int(n))
			want = append(want, string(source), strconv.FormatInt(n, 10))
			clear(source)
		}
		assert.Equal(t, want, got, size)
	}
}

func TestResetReusesTheBlock(t *testing.T) {
	var a Arena
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		a.Reset()
		a.Copy("a key")
		a.Int(-12345)
	}))
}
