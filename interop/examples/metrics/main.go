// Command metrics exports the Stats of a store and a cache to Prometheus and
// expvar. From the interop folder:
//
//	go run ./examples/metrics
//	curl localhost:8080/square/12
//	curl localhost:8080/metrics
//	curl localhost:8080/debug/vars
package main

import (
	"context"
	"expvar"
	"flag"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func main() {
	addr := flag.String("addr", "localhost:8080", "address to listen on")
	flag.Parse()
	handler, err := newHandler()
	if err != nil {
		log.Fatal(err)
	}
	log.Println("listening on", *addr)
	server := &http.Server{Addr: *addr, Handler: handler, ReadHeaderTimeout: 5 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func newHandler() (http.Handler, error) {
	store, err := inred.New(inred.Options{MaxMemory: 64 << 20, CountHits: true})
	if err != nil {
		return nil, err
	}
	squares, err := cache.New(store, cache.Options[int64]{Namespace: "square", TTL: time.Minute, Load: square})
	if err != nil {
		return nil, err
	}

	expvar.Publish("inred", expvar.Func(func() any { return store.Stats() }))
	expvar.Publish("inred_cache_square", expvar.Func(func() any { return squares.Stats() }))
	registry := prometheus.NewRegistry()
	registry.MustRegister(storeCollector(store), cacheCollector("square", squares.Stats))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.Handle("GET /debug/vars", expvar.Handler())
	mux.HandleFunc("GET /square/{n}", func(w http.ResponseWriter, r *http.Request) {
		result, err := squares.Get(r.Context(), r.PathValue("n"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, result)
	})
	return mux, nil
}

func square(_ context.Context, key string) (int64, time.Duration, error) {
	n, err := strconv.ParseInt(key, 10, 32)
	return n * n, 0, err
}
