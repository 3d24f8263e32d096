package main

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/cache"
)

func metric(kind prometheus.ValueType, name, help string, labels prometheus.Labels, n int64) prometheus.Metric {
	return prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, float64(n))
}

// storeCollector reads Stats once a scrape, because that takes the store's locks.
func storeCollector(store *inred.Store) prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
		st := store.Stats()
		out <- metric(counter, "inred_hits_total", "Reads that found their key.", nil, st.Hits)
		out <- metric(counter, "inred_misses_total", "Reads that did not find their key.", nil, st.Misses)
		out <- metric(counter, "inred_expired_total", "Keys that expired.", nil, st.Expired)
		out <- metric(counter, "inred_evicted_total", "Keys that were evicted.", nil, st.Evicted)
		out <- metric(gauge, "inred_keys", "Keys in the store.", nil, st.Keys)
		out <- metric(gauge, "inred_memory_bytes", "Live heap that counts against the bound.", nil, st.Bytes)
		out <- metric(gauge, "inred_max_memory_bytes", "The bound, or zero.", nil, store.MaxMemory())
	})
}

func cacheCollector(name string, stats func() cache.Stats) prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		count := func(what, help string, n int64) {
			out <- metric(prometheus.CounterValue, "inred_cache_"+what+"_total", help, prometheus.Labels{"cache": name}, n)
		}
		st := stats()
		count("hits", "Keys answered from the cache.", st.Hits)
		count("misses", "Keys that needed a load.", st.Misses)
		count("filtered", "Keys that the filter turned away.", st.Filtered)
		count("loads", "Calls of the loaders.", st.Loads)
		count("load_errors", "Calls of the loaders that failed.", st.LoadErrors)
		count("refreshes", "Loads started ahead of expiry.", st.Refreshes)
		count("stale", "Keys answered with an expired value.", st.Stale)
		count("discarded", "Values that were loaded and not stored.", st.Discarded)
	})
}
