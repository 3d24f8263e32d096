package telemetry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	dto "github.com/prometheus/client_model/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	caches "github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/observe"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var errDown = errors.New("the source is down")

func load(_ context.Context, key string) (int, time.Duration, error) {
	switch key {
	case "down":
		return 0, 0, errDown
	case "missing":
		return 0, 0, caches.ErrNotFound
	case "panic":
		panic("in the loader")
	}
	return len(key), 0, nil
}

// everything returns a store that has every part, and so every metric.
func everything(t *testing.T) *inred.Store {
	logged := must(aof.Open(t.TempDir(), aof.Options{Store: inred.Options{MaxMemory: 1 << 20, MaxKeys: 1000, CountHits: true}}))
	s := logged.Store
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	users := must(caches.New(s, caches.Options[int]{Namespace: "user", Load: load, MaxKeys: 10, MaxMemory: 1 << 16}))
	for _, key := range []string{"ada", "ada", "ada", "down"} {
		_, _ = users.Get(t.Context(), key) // the counters tell
	}
	require.NoError(t, s.SetEx("k", "v", time.Hour))
	require.ErrorIs(t, s.Set("large", strings.Repeat("v", 2<<20)), inred.ErrOutOfMemory)
	must(s.Save(io.Discard))
	require.NoError(t, logged.Sync())
	observe.Of(bridge.Scope(s).Keyspace()).Replica.Store(new(func() observe.Replica {
		return observe.Replica{State: "streaming", Lag: 1500 * time.Microsecond, LagBytes: 70}
	}))
	return s
}

// values returns each sample by its name and the values of its labels.
func values(families []*dto.MetricFamily) map[string]float64 {
	all := map[string]float64{}
	for _, f := range families {
		for _, m := range f.GetMetric() {
			name := f.GetName()
			for _, l := range m.GetLabel() {
				name += " " + l.GetValue()
			}
			all[name] = m.GetGauge().GetValue() + m.GetCounter().GetValue()
		}
	}
	return all
}

func registered(collectors ...prometheus.Collector) *prometheus.Registry {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(collectors...)
	return registry
}

func TestPrometheus(t *testing.T) {
	s := everything(t)
	families := must(registered(NewCollector(s, nil)).Gather())
	assert.Len(t, families, len(metrics))
	assert.Empty(t, must(promlint.NewWithMetricFamilies(families).Lint()))
	got := values(families)
	assert.Subset(t, got, map[string]float64{
		"inred_keys": 2, "inred_expiring_keys": 1, "inred_max_memory_bytes": 1 << 20, "inred_memory_bytes": float64(s.Stats().Bytes),
		"inred_refused_writes_total": 1, "inred_saves_total": 1, "inred_log_failed": 0,
		"inred_cache_keys user": 1, "inred_cache_hits_total user": 2, "inred_cache_loads_total user": 2, "inred_cache_load_errors_total user": 1,
		"inred_replica_state streaming": 1, "inred_replica_state copying": 0, "inred_replica_lag_seconds": 0.0015,
	})
	assert.Positive(t, got["inred_log_command_bytes"])
}

func TestPartsComeAndGo(t *testing.T) {
	a, b := must(inred.New(inred.Options{})), must(inred.New(inred.Options{}))
	registry := registered(NewCollector(a, prometheus.Labels{"store": "a"}), NewCollector(b, prometheus.Labels{"store": "b"}))
	plain := values(must(registry.Gather()))
	for _, absent := range []string{"inred_hits_total a", "inred_max_memory_bytes a", "inred_log_failed a", "inred_last_save_bytes a"} {
		assert.NotContains(t, plain, absent)
	}
	c := must(caches.New(b, caches.Options[int]{Namespace: "not \xff text"}))
	assert.Contains(t, values(must(registry.Gather())), `inred_cache_keys "not \xff text" b`)
	require.NoError(t, errors.Join(c.Close(), a.Close()))
	assert.Equal(t, plain, values(must(registry.Gather())))
}

func points[N int64 | float64](into map[string]float64, name string, points []metricdata.DataPoint[N]) {
	for _, p := range points {
		sample := name
		for _, attr := range p.Attributes.ToSlice() {
			sample += " " + attr.Value.AsString()
		}
		into[sample] = float64(p.Value)
	}
}

func TestOpenTelemetryAgreesWithPrometheus(t *testing.T) {
	s, reader := everything(t), sdkmetric.NewManualReader()
	registration := must(RegisterMetrics(s, sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), attribute.String("store", "a")))
	var data metricdata.ResourceMetrics
	require.NoError(t, reader.Collect(t.Context(), &data))
	rows, got := map[string]metric{}, map[string]float64{}
	for _, m := range metrics {
		rows[m.otel] = m
	}
	for _, m := range data.ScopeMetrics[0].Metrics {
		name, monotonic := rows[m.Name].prometheus, false
		switch d := m.Data.(type) {
		case metricdata.Sum[int64]:
			points(got, name, d.DataPoints)
			monotonic = d.IsMonotonic
		case metricdata.Sum[float64]:
			points(got, name, d.DataPoints)
			monotonic = d.IsMonotonic
		case metricdata.Gauge[int64]:
			points(got, name, d.DataPoints)
		case metricdata.Gauge[float64]:
			points(got, name, d.DataPoints)
		}
		assert.Equal(t, strings.HasSuffix(name, "_total"), monotonic, name)
		assert.Equal(t, strings.Contains(name, "_bytes"), m.Unit == "By", name)
		assert.Equal(t, strings.Contains(name, "_seconds"), m.Unit == "s", name)
	}
	assert.Equal(t, values(must(registered(NewCollector(s, prometheus.Labels{"store": "a"})).Gather())), got)

	require.NoError(t, registration.Unregister())
	require.NoError(t, reader.Collect(t.Context(), &data))
	assert.Empty(t, data.ScopeMetrics)
}

func TestAScrapeTakesNoLock(t *testing.T) {
	s := everything(t)
	registry := registered(NewCollector(s, nil))
	locked := must(bridge.Scope(s).BeginAll(keyspace.Write))
	assert.Len(t, must(registry.Gather()), len(metrics))
	require.NoError(t, locked.End(nil))
}

func TestASpanForEachLoad(t *testing.T) {
	s, spans := must(inred.New(inred.Options{})), tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	stop := TraceLoads(s, provider, attribute.String("store", "a"))
	var inLoader trace.SpanContext
	c := must(caches.New(s, caches.Options[int]{
		Namespace: "user",
		Load: func(ctx context.Context, key string) (int, time.Duration, error) {
			inLoader = trace.SpanContextFromContext(ctx)
			return load(ctx, key)
		},
		LoadMany: func(context.Context, []string) (map[string]caches.Loaded[int], error) { return nil, nil },
	}))
	ctx, request := provider.Tracer("test").Start(t.Context(), "request")
	must(c.Get(ctx, "ada"))
	first := spans.Ended()[0]
	assert.Equal(t, request.SpanContext(), first.Parent())
	assert.Equal(t, first.SpanContext(), inLoader)

	for _, key := range []string{"ada", "missing", "down", "panic"} {
		_, _ = c.Get(ctx, key) // the spans tell
	}
	must(c.GetMany(ctx, []string{"x", "y", "z"}))
	stop()
	must(c.Get(ctx, "alan"))
	var got []string
	for _, span := range spans.Ended() {
		attrs := attribute.NewSet(span.Attributes()...)
		keys, _ := attrs.Value("inred.cache.load.key_count")
		assert.True(t, attrs.HasValue("store"))
		got = append(got, fmt.Sprintln(span.Name(), keys.AsInt64(), span.Status().Code == codes.Error, span.Status().Description))
	}
	assert.Equal(t, []string{
		"load user 1 false \n", "load user 1 false \n", "load user 1 true the source is down\n",
		"load user 1 true cache: the loader panicked\n", "load user 3 false \n",
	}, got)
}

func TestTheManualListsEveryMetric(t *testing.T) {
	manual, err := os.ReadFile("../docs/telemetry.md")
	if errors.Is(err, os.ErrNotExist) {
		t.Skip("the manual is not part of this module")
	}
	require.NoError(t, err)
	for _, m := range metrics {
		assert.Contains(t, string(manual), fmt.Sprintf("| `%s` | `%s` | %s |", m.prometheus, m.otel, m.help))
	}
}
