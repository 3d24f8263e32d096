package main

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
)

const cookieName = "login"

// logins syncs a start and an end at once. A renewal can wait for the sync of
// every second, because losing it only takes a second off a login.
type logins struct {
	store *aof.Store
	idle  time.Duration
}

// key hashes a token, so that whoever reads the log cannot log in with it.
func key(token string) string { return fmt.Sprintf("login:%x", sha256.Sum256([]byte(token))) }

func (l logins) start(user string) (token string, err error) {
	token = rand.Text()
	if err := l.store.SetEx(key(token), user, l.idle); err != nil {
		return "", err
	}
	return token, l.store.Sync()
}

// renew returns a token's user, and starts its time again.
func (l logins) renew(token string) (user string, err error) {
	return l.store.GetEx(key(token), inred.Expiry{TTL: l.idle})
}

func (l logins) end(token string) error {
	if _, err := l.store.GetDel(key(token)); err != nil {
		return err
	}
	return l.store.Sync()
}

func (l logins) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		user := r.PostFormValue("user")
		if user == "" || len(user) > 100 {
			http.Error(w, "want a user of 1 to 100 bytes", http.StatusBadRequest)
			return
		}
		token, err := l.start(user)
		if err == nil {
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: token, HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode})
		}
		reply(w, "logged in", err)
	})
	mux.HandleFunc("GET /me", func(w http.ResponseWriter, r *http.Request) {
		user, err := l.renew(tokenOf(r))
		reply(w, user, err)
	})
	mux.HandleFunc("POST /logout", func(w http.ResponseWriter, r *http.Request) {
		reply(w, "logged out", l.end(tokenOf(r)))
	})
	return mux
}

func tokenOf(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func reply(w http.ResponseWriter, text string, err error) {
	switch {
	case errors.Is(err, inred.ErrNotFound):
		http.Error(w, "not logged in", http.StatusUnauthorized)
	case err != nil:
		log.Print(err)
		http.Error(w, "try again later", http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, text)
	}
}
