package telemetry_test

import (
	"log"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/telemetry"
)

func Example_prometheus() {
	store, err := inred.New(inred.Options{MaxMemory: 64 << 20, CountHits: true})
	if err != nil {
		log.Fatal(err)
	}
	prometheus.MustRegister(telemetry.NewCollector(store, nil))
	http.Handle("/metrics", promhttp.Handler())
	log.Fatal(http.ListenAndServe("localhost:8080", nil))
}

func Example_openTelemetry() {
	store, err := inred.New(inred.Options{MaxMemory: 64 << 20, CountHits: true})
	if err != nil {
		log.Fatal(err)
	}
	registration, err := telemetry.RegisterMetrics(store, otel.GetMeterProvider())
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = registration.Unregister() }()
	stop := telemetry.TraceLoads(store, otel.GetTracerProvider())
	defer stop()
}
