package replica

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/command"
)

// harmless are commands that a Store lacks, and that change nothing which it holds.
var harmless = []string{"function", "script"}

// A keySpec is what the server says of a command's keys.
type keySpec struct {
	command.KeySpec
	movable bool // they have no fixed places
}

// translateForeign is for a command that a Store lacks. The server says which keys it uses.
func (f *follower) translateForeign(args []string) error {
	name := strings.Clone(strings.ToLower(args[0]))
	if !f.inOurDB() || slices.Contains(harmless, name) {
		return nil
	}
	spec, seen := f.catalog[name]
	if !seen {
		replies, err := f.server.pipeline(f.link.ctx, []string{"COMMAND", "INFO", name})
		if err != nil {
			return copyIfRefused(err)
		}
		spec = parseKeySpec(replies.item(0).item(0))
		f.catalog[name] = spec
	}
	keys := (&command.Spec{At: spec.KeySpec}).Keys(args)
	if spec.movable {
		replies, err := f.server.pipeline(f.link.ctx, append([]string{"COMMAND", "GETKEYS"}, args...))
		if err != nil && !strings.Contains(err.Error(), "no key arguments") {
			return copyIfRefused(err)
		}
		for _, key := range replies.item(0).items {
			keys = append(keys, key.text)
		}
	}
	if len(keys) == 0 && !seen {
		f.replica.opts.Logger.Warn("inred: the replica skips a command that it lacks, and that names no key", "command", name)
	}
	f.addUnrepeatable(foreign, keys...)
	f.doubt(keys)
	return nil
}

// parseKeySpec reads an entry of COMMAND INFO.
func parseKeySpec(entry reply) keySpec {
	const flags, first, last, stride, subcommands = 2, 3, 4, 5, 9
	if len(entry.item(subcommands).items) > 0 || slices.ContainsFunc(entry.item(flags).items, func(flag reply) bool { return flag.text == "movablekeys" }) {
		return keySpec{movable: true}
	}
	at := func(i int) int { return int(entry.item(i).int()) }
	return keySpec{KeySpec: command.KeySpec{First: at(first), Last: at(last), Step: max(at(stride), 1)}}
}

// copyIfRefused falls back on a full copy if the server will not answer a question.
func copyIfRefused(err error) error {
	if isRefused(err) {
		return fmt.Errorf("%w, because a repair was refused: %w", errNeedsCopy, err)
	}
	return err
}

// warnOfSkip logs the first few keys that are left out.
func (f *follower) warnOfSkip(key string, why error) {
	const most = 10
	if f.warnings++; f.warnings <= most {
		f.replica.opts.Logger.Warn("inred: the replica skips a key; Replica.Skipped lists them all", "key", key, "cause", why)
	}
}
