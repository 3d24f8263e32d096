// Package publish has stores for words that others read with atomic loads.
//
// A reader who sees such a store also sees everything that the writer stored
// before it. Unlike sync/atomic, it does not hold up the writer's later loads,
// which costs a full barrier. On amd64 every aligned store has this property,
// and the compiler keeps stores in order. That is outside Go's memory model,
// so it is used only with the versions of Go whose output has been checked. With
// newer ones, elsewhere, under the race detector and with the purego tag, these
// are atomic stores.
package publish
