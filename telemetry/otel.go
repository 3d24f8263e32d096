package telemetry

import (
	"context"
	"fmt"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	otelmetric "go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/inspect"
)

const scope = "github.com/inred-go/inred/telemetry"

// RegisterMetrics has OpenTelemetry observe a store until the registration is
// undone. The attributes go on every metric, and tell several stores apart.
func RegisterMetrics(store *inred.Store, provider otelmetric.MeterProvider, attrs ...attribute.KeyValue) (otelmetric.Registration, error) {
	meter := provider.Meter(scope)
	instruments := make([]otelmetric.Observable, len(metrics))
	for i, m := range metrics {
		var err error
		if instruments[i], err = m.instrument(meter); err != nil {
			return nil, fmt.Errorf("telemetry: %s: %w", m.otel, err)
		}
	}
	attrs = slices.Clone(attrs)
	return meter.RegisterCallback(func(_ context.Context, observer otelmetric.Observer) error {
		v := inspect.Read(store)
		for i, m := range metrics {
			m.read(&v, func(value float64, labelled string) {
				own := attrs
				if m.label.otel != "" {
					own = append(slices.Clip(attrs), attribute.String(m.label.otel, labelled))
				}
				if m.fractional() {
					observer.ObserveFloat64(instruments[i].(otelmetric.Float64Observable), value, otelmetric.WithAttributes(own...))
				} else {
					observer.ObserveInt64(instruments[i].(otelmetric.Int64Observable), int64(value), otelmetric.WithAttributes(own...))
				}
			})
		}
		return nil
	}, instruments...)
}

func (m *metric) fractional() bool { return m.unit == "s" }

func (m *metric) instrument(meter otelmetric.Meter) (otelmetric.Observable, error) {
	unit, help := otelmetric.WithUnit(m.unit), otelmetric.WithDescription(m.help)
	switch {
	case m.fractional() && m.kind == total:
		return meter.Float64ObservableCounter(m.otel, unit, help)
	case m.fractional():
		return meter.Float64ObservableGauge(m.otel, unit, help)
	case m.kind == total:
		return meter.Int64ObservableCounter(m.otel, unit, help)
	case m.kind == level:
		return meter.Int64ObservableUpDownCounter(m.otel, unit, help)
	}
	return meter.Int64ObservableGauge(m.otel, unit, help)
}

// TraceLoads makes a span for each call of a loader by any of the store's caches,
// until stop is called. The span is a child of that of the Get which started the
// load, and is in the loader's context. It does not name the keys.
func TraceLoads(store *inred.Store, provider trace.TracerProvider, attrs ...attribute.KeyValue) (stop func()) {
	tracer, common := provider.Tracer(scope), trace.WithAttributes(slices.Clone(attrs)...)
	return inspect.TraceLoads(store, func(ctx context.Context, cache string, keys int) (context.Context, func(error)) {
		cache = validText(cache)
		ctx, span := tracer.Start(ctx, "load "+cache, common,
			trace.WithAttributes(attribute.String(cacheLabel.otel, cache), attribute.Int("inred.cache.load.key_count", keys)))
		return ctx, func(err error) {
			if err != nil {
				span.SetAttributes(attribute.String("error.type", fmt.Sprintf("%T", err)))
				span.SetStatus(codes.Error, validText(err.Error()))
			}
			span.End()
		}
	})
}
