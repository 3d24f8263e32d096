// Package scripts runs libraries that are built on Lua scripts, unchanged,
// against a Store through the in-memory dialer.
package scripts
