package replica

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// doubts are the skipped keys that a command which a Store lacks, such as JSON.DEL,
// may have deleted. To ask the server after each such command would stall the stream.
type doubts struct {
	keys  map[string]bool
	asked time.Time
}

func (f *follower) doubt(keys []string) {
	d := &f.doubts
	for _, key := range keys {
		if f.replica.skipped[key] == nil || d.keys[key] {
			continue
		}
		if d.keys == nil {
			d.keys = map[string]bool{}
		}
		d.keys[strings.Clone(key)] = true
	}
}

// resolveDoubts asks, at most once a second, which of the keys are gone. It leaves
// those to a repair, which takes them off the list at the right place in the stream.
func (f *follower) resolveDoubts() error {
	if time.Since(f.doubts.asked) < time.Second {
		return nil
	}
	keys, commands := slices.Collect(maps.Keys(f.doubts.keys)), f.selectDB()
	first := len(commands)
	for _, key := range keys {
		commands = append(commands, []string{"PEXPIRETIME", key}) // a user who may repair may lack EXISTS
	}
	replies, err := f.server.pipeline(f.link.ctx, commands...)
	if err != nil && !isRefused(err) { // a stale name is not worth a full copy
		return err
	}
	const missing = -2
	p := plan{unknown: f.unknown}
	for i, key := range keys {
		if replies.item(first+i).int() == missing && f.replica.skipped[key] != nil {
			p.lose(key, f.applied.offset)
		}
	}
	f.unknown, f.doubts = p.unknown, doubts{asked: time.Now()}
	return nil
}
