package resp

import (
	"math"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
)

// rankingOptions are those of HOTKEYS START.
type rankingOptions struct {
	metrics           [metricCount]bool
	k, seconds, ratio int64
	slots             []int64 // in order; nil is all
}

func between(arg string, low, high int64, otherwise command.Error) (int64, error) {
	if n, ok := number.ParseInt(arg); ok && n >= low && n <= high {
		return n, nil
	}
	return 0, otherwise
}

func parseRanking(args []string, cluster bool) (o rankingOptions, err error) {
	o.k, o.ratio = 10, 1
	if args, err = o.parseMetrics(args); err != nil {
		return o, err
	}
	for ; len(args) > 0 && err == nil; args = args[2:] {
		switch option := args[0]; {
		case len(args) == 1:
			return o, command.ErrSyntax
		case command.Is(option, "count"):
			o.k, err = between(args[1], 1, 64, "ERR COUNT must be between 1 and 64")
		case command.Is(option, "duration"):
			o.seconds, err = between(args[1], 1, 1e6, "ERR DURATION must be between 1 and 1000000")
		case command.Is(option, "sample"):
			o.ratio, err = between(args[1], 1, math.MaxInt32, "ERR SAMPLE ratio must be positive")
		case !command.Is(option, "slots"):
			return o, command.ErrSyntax
		case !cluster:
			return o, command.Error("ERR SLOTS parameter cannot be used in non-cluster mode")
		case o.slots != nil:
			return o, command.Error("ERR SLOTS parameter already specified")
		default:
			err = o.parseSlots(args[1], args[2:])
			args = args[len(o.slots):]
		}
	}
	return o, err
}

func (o *rankingOptions) parseMetrics(args []string) (rest []string, err error) {
	if len(args) < 2 || !command.Is(args[0], "metrics") {
		return nil, command.Error("ERR METRICS parameter is required")
	}
	most := 2 + oneIf(slices.ContainsFunc(args, func(arg string) bool { return command.Is(arg, "calls") }))
	n, err := between(args[1], 1, most, "ERR METRICS count must be > 0 and <= 2")
	if err != nil {
		return nil, err
	}
	if int(n) > len(args)-2 {
		return nil, command.Error("ERR METRICS count does not match number of metric types provided")
	}
	for _, arg := range args[2 : 2+n] {
		i := slices.IndexFunc(metricNames[:], func(name string) bool { return strings.EqualFold(arg, name) })
		switch {
		case i < 0: // Redis passes over it too
		case o.metrics[i]:
			return nil, command.Errorf("ERR METRICS %s defined more than once!", metricNames[i])
		default:
			o.metrics[i] = true
		}
	}
	if o.metrics == [metricCount]bool{} {
		return nil, command.Error("ERR METRICS no valid metrics passed. Supported: CPU|NET")
	}
	return args[2+n:], nil
}

func (o *rankingOptions) parseSlots(count string, args []string) error {
	n, err := between(count, 1, slots, "ERR SLOTS count must be between 1 and 16384")
	if err != nil {
		return err
	}
	if int(n) > len(args) {
		return command.Error("ERR not enough slot numbers provided")
	}
	for _, arg := range args[:n] {
		slot, err := between(arg, 0, slots-1, "ERR Invalid or out of range slot")
		if err != nil {
			return err
		}
		at, found := slices.BinarySearch(o.slots, slot)
		if found {
			return command.Error("ERR duplicate slot number")
		}
		o.slots = slices.Insert(o.slots, at, slot)
	}
	return nil
}

func (o *rankingOptions) selects(key string) bool {
	if o.slots == nil {
		return true
	}
	_, found := slices.BinarySearch(o.slots, slotOf(key))
	return found
}
