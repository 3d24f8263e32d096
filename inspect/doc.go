// Package inspect shows what goes on inside a live Store: its health, what fills
// it, its hot keys and its slow calls. [Handler] serves that as a page and as JSON,
// and an [Inspector] returns it as Go values.
//
//	http.Handle("/debug/inred/", inspect.Handler(store, inspect.Options{}))
//
// The package registers nothing by itself, changes no key, and leaves no trace on
// hit counts or eviction. The page shows the names of keys to whoever can reach
// it, so serve it as you would net/http/pprof.
//
// [Read] and [TraceLoads] are for exporters, and need no Inspector.
package inspect
