package aof

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"github.com/inred-go/inred"
)

// Options configure a Store. A zero field means the default, given in brackets.
type Options struct {
	// Store configures the store itself. Its data may be the only copy, so unless
	// it names a Policy, nothing is evicted but the values of a cache with a loader.
	Store inred.Options
	// Sync says when the log reaches the disk [SyncEverySecond].
	Sync SyncPolicy

	// A rewrite starts by itself when the commands in the log take both
	// RewriteMinBytes [64 MiB] and RewritePercent [100] of the snapshot's size.
	// If either is negative, none does.
	RewriteMinBytes int64
	RewritePercent  int
	// RewriteBudget is inred.SaveOptions.Budget for rewrites.
	RewriteBudget int64

	// Progress is told now and then how many of the log's bytes Open has replayed.
	Progress func(done, total int64)
	// Logger hears of a torn tail, of content that Open passes over, and of a
	// failure of the log, its ring or an automatic rewrite [slog.Default].
	Logger *slog.Logger
}

func (o Options) withDefaults() (Options, error) {
	o.RewriteMinBytes = cmp.Or(o.RewriteMinBytes, 64<<20)
	o.RewritePercent = cmp.Or(o.RewritePercent, 100)
	o.Logger = cmp.Or(o.Logger, slog.Default())
	if o.RewriteBudget < 0 {
		return o, fmt.Errorf("%w: RewriteBudget must not be negative", inred.ErrInvalid)
	}
	_, err := o.Sync.MarshalText()
	return o, err
}

// SyncPolicy says when the log is synced, and so what a power failure can lose. Its
// text is the value of Redis's appendfsync, so it suits flag.TextVar.
type SyncPolicy uint8

// The policies. Under each, a write that has returned survives the death of the process.
const (
	// SyncEverySecond loses about a second of writes if the machine fails.
	SyncEverySecond SyncPolicy = iota
	// SyncAlways returns from a write once it is on the disk. Writes that wait
	// together share one sync.
	SyncAlways
	// SyncNever leaves it to the operating system, Sync and Close.
	SyncNever
)

var policyNames = []string{SyncEverySecond: "everysec", SyncAlways: "always", SyncNever: "no"}

func (p SyncPolicy) String() string {
	if int(p) >= len(policyNames) {
		return fmt.Sprintf("SyncPolicy(%d)", uint8(p))
	}
	return policyNames[p]
}

// MarshalText returns "everysec", "always" or "no".
func (p SyncPolicy) MarshalText() ([]byte, error) {
	if int(p) >= len(policyNames) {
		return nil, fmt.Errorf("%w: unknown %v", inred.ErrInvalid, p)
	}
	return []byte(p.String()), nil
}

// UnmarshalText accepts what MarshalText returns.
func (p *SyncPolicy) UnmarshalText(text []byte) error {
	i := slices.Index(policyNames, string(text))
	if i < 0 {
		return fmt.Errorf("%w: sync policy %q is not always, everysec or no", inred.ErrInvalid, text)
	}
	*p = SyncPolicy(i)
	return nil
}
