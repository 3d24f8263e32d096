package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/inspect"
)

type collector struct {
	store *inred.Store
	descs []*prometheus.Desc // one for each of metrics
}

// NewCollector returns the Prometheus collector of a store. The labels, which may
// be nil, go on every metric, and tell several stores apart in one registry.
func NewCollector(store *inred.Store, labels prometheus.Labels) prometheus.Collector {
	c := &collector{store: store}
	for _, m := range metrics {
		c.descs = append(c.descs, prometheus.NewDesc(m.prometheus, m.help, m.ifLabelled(m.label.prometheus), labels))
	}
	return c
}

func (s source) ifLabelled(text string) []string {
	if s.label == (label{}) {
		return nil
	}
	return []string{text}
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range c.descs {
		out <- desc
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	v := inspect.Read(c.store)
	for i, m := range metrics {
		valueType := prometheus.GaugeValue
		if m.kind == total {
			valueType = prometheus.CounterValue
		}
		m.read(&v, func(value float64, labelled string) {
			sample, err := prometheus.NewConstMetric(c.descs[i], valueType, value, m.ifLabelled(labelled)...)
			if err != nil {
				sample = prometheus.NewInvalidMetric(c.descs[i], err)
			}
			out <- sample
		})
	}
}
