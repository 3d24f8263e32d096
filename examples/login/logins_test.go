package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/aof"
)

func TestLoginsSlideAcrossRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		// Each request meets a store that has just been opened.
		do := func(method, path, form string, cookie *http.Cookie) *httptest.ResponseRecorder {
			store, err := aof.Open(dir, aof.Options{})
			require.NoError(t, err)
			defer store.Close()
			w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, strings.NewReader(form))
			if r.Header.Set("Content-Type", "application/x-www-form-urlencoded"); cookie != nil {
				r.AddCookie(cookie)
			}
			logins{store, 30 * time.Minute}.routes().ServeHTTP(w, r)
			return w
		}
		logIn := func(user string) *http.Cookie { return do("POST", "/login", "user="+user, nil).Result().Cookies()[0] }
		me := func(cookie *http.Cookie) string { return do("GET", "/me", "", cookie).Body.String() }

		ada, bob := logIn("ada"), logIn("bob")
		for range 3 {
			time.Sleep(20 * time.Minute)
			assert.Equal(t, "ada\n", me(ada))
		}
		assert.Equal(t, http.StatusOK, do("POST", "/logout", "", ada).Code)
		for _, cookie := range []*http.Cookie{ada, bob, nil} {
			assert.Equal(t, "not logged in\n", me(cookie))
		}
		assert.Equal(t, http.StatusBadRequest, do("POST", "/login", "", nil).Code)
	})
}
