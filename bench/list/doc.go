// Package list measures quicklist beside other double-ended queues, and ziplist
// beside the time that Redis itself spends in HGET.
package list
