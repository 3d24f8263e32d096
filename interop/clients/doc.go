// Package clients tests the server with go-redis and rueidis, and measures it
// beside miniredis.
package clients
