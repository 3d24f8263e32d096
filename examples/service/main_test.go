package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
)

func TestService(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, err := inred.New(inred.Options{})
		require.NoError(t, err)
		defer store.Close()
		handler, err := newService(store, newDatabase(time.Second))
		require.NoError(t, err)
		call := func(method, path, body string, status int) string {
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)))
			assert.Equal(t, status, w.Code, "%s %s", method, path)
			return w.Body.String()
		}

		var wg sync.WaitGroup
		for range 100 {
			wg.Go(func() { assert.Contains(t, call("GET", "/products/1", "", http.StatusOK), "Kettle") })
		}
		wg.Wait()
		assert.Contains(t, call("GET", "/stats", "", http.StatusOK), `"Loads":1,`)

		const cup = `{"name":"Cup","cents":450}`
		call("GET", "/products/3", "", http.StatusNotFound)
		call("PUT", "/products/3", "{", http.StatusBadRequest)
		call("PUT", "/products/3", cup, http.StatusNoContent)
		assert.JSONEq(t, cup, call("GET", "/products/3", "", http.StatusOK))
		call("DELETE", "/products/3", "", http.StatusNoContent)
		call("GET", "/products/3", "", http.StatusNotFound)
	})
}
