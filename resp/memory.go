package resp

import (
	"fmt"
	"runtime/metrics"

	"github.com/inred-go/inred/internal/bridge"
	"github.com/inred-go/inred/internal/command"
)

// resident returns the process's resident memory, or else all that Go has taken
// from the system and not returned.
func resident() int64 {
	if n, ok := residentBytes(); ok {
		return n
	}
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// scripts returns the number of cached scripts and their size.
func (s *Server) scripts() (n, bytes int) {
	if engine, ok := s.opts.Scripts.(interface{ Cached() (int, int) }); ok {
		return engine.Cached()
	}
	return 0, 0
}

func ratio(a, b int64) float64 { return float64(a) / float64(max(b, 1)) }

func (r *report) memory() {
	used, rss := r.store.Bytes, resident()
	scripts, scriptBytes := r.server.scripts()
	r.bytes("used_memory", used)
	r.bytes("used_memory_rss", rss)
	r.bytes("used_memory_peak", r.peak)
	r.text("used_memory_peak_perc", fmt.Sprintf("%.2f%%", 100*ratio(used, r.peak)))
	r.count("used_memory_dataset", used)
	r.bytes("used_memory_scripts", int64(scriptBytes))
	r.count("number_of_cached_scripts", int64(scripts))
	r.bytes("maxmemory", r.settings.MaxMemory)
	r.text("maxmemory_policy", command.PolicyName(&r.settings))
	r.text("mem_fragmentation_ratio", fmt.Sprintf("%.2f", ratio(rss, used)))
	r.count("mem_fragmentation_bytes", rss-used)
	r.text("mem_allocator", "go")
	r.count("lazyfree_pending_objects", 0)
}

func (c *client) memoryStats(call *command.Call) error {
	r := &report{client: c, server: c.server}
	if err := r.survey(bridge.Scope(call.Tx)); err != nil {
		return err
	}
	used, rss := r.store.Bytes, resident()
	_, scriptBytes := c.server.scripts()
	counts := []struct {
		name string
		n    int64
	}{
		{"peak.allocated", r.peak}, {"total.allocated", used}, {"lua.caches", int64(scriptBytes)},
		{"keys.count", r.store.Keys}, {"keys.bytes-per-key", used / max(r.store.Keys, 1)},
		{"dataset.bytes", used}, {"fragmentation.bytes", rss - used},
	}
	call.Map(len(counts) + 2)
	for _, count := range counts {
		call.Bulk(count.name)
		call.Int(count.n)
	}
	call.Bulk("peak.percentage")
	call.Double(100 * ratio(used, r.peak))
	call.Bulk("fragmentation")
	call.Double(ratio(rss, used))
	return nil
}
