package main

import (
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each name goes to expvar once a process, so every run of the test shares this.
var sharedHandler = sync.OnceValues(newHandler)

func TestMetrics(t *testing.T) {
	handler, err := sharedHandler()
	require.NoError(t, err)
	get := func(path string) string {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest("GET", path, nil))
		return w.Body.String()
	}
	for range 3 {
		assert.Equal(t, "144\n", get("/square/12"))
	}
	assert.Contains(t, get("/metrics"), `inred_cache_loads_total{cache="square"} 1`+"\n")
	assert.Contains(t, get("/metrics"), "# TYPE inred_keys gauge\ninred_keys 1\n")
	assert.Contains(t, get("/debug/vars"), `"Keys":1,`)
	assert.Contains(t, get("/debug/vars"), `"Loads":1,`)
}
