package replica

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred/test/redistest"
)

func TestASkippedKeyThatItsOwnCommandDeletesIsForgotten(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t, redistest.Redis)
	if primary.Do("ARSET", "gone", "0", "a").Kind == redistest.Error {
		t.Skip("this Redis has no arrays")
	}
	write(t, primary, script("ARSET stays 0 a b; SELECT 1; ARSET gone 0 a; ARSET stays 0 a b")...)
	r := open(t, Options{Addr: primary.Addr, DB: 1})
	assert.Len(t, r.Skipped(), 2)

	write(t, primary, script("MULTI; ARDEL gone 0; ARDEL stays 0; EXEC")...)
	await(t, "the deleted key to leave the list", func() bool { return r.Status().Skipped < 2 })
	assert.Equal(t, []string{"stays"}, slices.Collect(maps.Keys(r.Skipped())))
	assert.EqualValues(t, 1, r.Status().Repairs, "a key that still exists is not fetched")
}
