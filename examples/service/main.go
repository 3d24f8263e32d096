// Command service is an HTTP service with a cache in front of a slow database.
//
//	go run ./examples/service
//	curl localhost:8080/products/1          # slow the first time
//	curl -X PUT localhost:8080/products/1 -d '{"name":"Kettle","cents":1999}'
//	curl -X DELETE localhost:8080/products/1
//	curl localhost:8080/stats
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func main() {
	addr := flag.String("addr", "localhost:8080", "address to listen on")
	delay := flag.Duration("delay", 200*time.Millisecond, "time that each query takes")
	flag.Parse()

	store, err := inred.New(inred.Options{MaxMemory: 64 << 20, CountHits: true})
	if err != nil {
		log.Fatal(err)
	}
	handler, err := newService(store, newDatabase(*delay))
	if err != nil {
		log.Fatal(err)
	}
	log.Println("listening on", *addr)
	server := &http.Server{Addr: *addr, Handler: handler, ReadHeaderTimeout: 5 * time.Second}
	log.Fatal(server.ListenAndServe())
}

type service struct {
	db       *database
	products *cache.Cache[product]
}

func newService(store *inred.Store, db *database) (http.Handler, error) {
	products, err := cache.New(store, cache.Options[product]{
		Namespace:    "product",
		TTL:          5 * time.Minute,
		RefreshAhead: 30 * time.Second,
		StaleFor:     10 * time.Minute,
		MaxLoads:     16, // the size of the database's pool
		Load: func(ctx context.Context, id string) (product, time.Duration, error) {
			p, err := db.find(ctx, id)
			if errors.Is(err, errNoRows) {
				err = cache.ErrNotFound
			}
			return p, 0, err
		},
	})
	if err != nil {
		return nil, err
	}
	s, mux := &service{db, products}, http.NewServeMux()
	mux.HandleFunc("GET /products/{id}", s.get)
	mux.HandleFunc("PUT /products/{id}", s.put)
	mux.HandleFunc("DELETE /products/{id}", s.delete)
	mux.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) { reply(w, products.Stats()) })
	return mux, nil
}

func (s *service) get(w http.ResponseWriter, r *http.Request) {
	p, err := s.products.Get(r.Context(), r.PathValue("id"))
	switch {
	case errors.Is(err, cache.ErrNotFound):
		http.NotFound(w, r)
	case err != nil:
		unavailable(w, err)
	default:
		reply(w, p)
	}
}

func (s *service) put(w http.ResponseWriter, r *http.Request) {
	var p product
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10)).Decode(&p); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	id := r.PathValue("id")
	s.changed(w, id, s.db.save(r.Context(), id, p))
}

func (s *service) delete(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	s.changed(w, id, s.db.remove(r.Context(), id))
}

// changed follows a write to the database. It deletes the key even after an
// error, because a write that timed out may have been applied.
func (s *service) changed(w http.ResponseWriter, id string, err error) {
	if err = errors.Join(err, s.products.Delete(id)); err != nil {
		unavailable(w, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func reply[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

func unavailable(w http.ResponseWriter, err error) {
	log.Println(err)
	http.Error(w, "try again later", http.StatusServiceUnavailable)
}
