// Package telemetry exports a Store, its caches, its saves, its log and its replica
// to Prometheus and to OpenTelemetry. Caches are found as they come and go.
//
//	prometheus.MustRegister(telemetry.NewCollector(store, nil))
//
//	registration, err := telemetry.RegisterMetrics(store, otel.GetMeterProvider())
//	stop := telemetry.TraceLoads(store, otel.GetTracerProvider())
//
// A scrape takes no lock that a writer waits for.
//
// This is a module of its own, so that inred depends on neither system. It uses
// only inred's public API, and so works with later versions than it requires.
package telemetry
