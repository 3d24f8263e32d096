package replica

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/inspect"
	"github.com/inred-go/inred/test/redistest"
)

func TestInspectShowsTheLink(t *testing.T) {
	t.Parallel()
	primary, n := startPrimary(t, redistest.Redis), new(network)
	write(t, primary, script("set k v")...)
	r := open(t, Options{Addr: primary.Addr, Dial: n.dial, MaxStaleness: 500 * time.Millisecond})
	in := inspect.New(r.Store, inspect.Options{})
	page := httptest.NewRecorder()
	in.ServeHTTP(page, httptest.NewRequest("GET", "/", nil))
	assert.Contains(t, page.Body.String(), "of "+primary.Addr+", streaming, lag ")

	n.cut()
	await(t, "staleness", func() bool { return r.Status().Stale && r.Status().State == Connecting })
	report, err := in.Report(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "connecting", report.Replica.State)
	assert.Positive(t, report.Replica.Lag)
	assert.Contains(t, report.Problems, "The replica is too stale, so reads fail.")
	assert.EqualValues(t, 1, report.Contents.Keys, "the keys still show")
}
