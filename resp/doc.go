// Package resp serves a Store in Redis's protocol, so that redis-cli can look
// inside a running program, and code written for go-redis or rueidis can run
// with no Redis.
//
// Nothing listens until Serve is given a listener. Without a password, only
// peers on loopback, on a unix socket or in memory are served.
//
// # Layout
//
// Each connection has one goroutine, which parses, runs and answers all the
// requests that have arrived, and then writes once. It never waits in a write:
//
//	conn -> parser -> command table -> replies -> outbox -> conn
//	          ^                                     ^
//	      read ahead, while                messages, from the
//	      a command waits                  publisher's goroutine
//
// A second goroutine exists only while the peer is behind with its reading, or
// while a command waits and the peer's departure must be noticed.
//
// # Invariants
//
//  1. Replies keep the order of requests, and a message never lands inside one.
//  2. No peer can hold up another, or a caller of the Store, by being slow.
//  3. A connection's input and backlog are bounded, and so is their number.
//  4. A connection that ends leaves no waiter, watch or subscription behind.
//  5. No reply is sent before the writes up to it are as durable as the log promises.
package resp
