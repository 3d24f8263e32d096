package command

import (
	"strings"

	"github.com/inred-go/inred/internal/base/number"
)

// A Spec declares a command.
type Spec struct {
	// Name is in lower case. A subcommand's is like "object|encoding", and it
	// follows a Spec for "object".
	Name string
	// Arity counts the arguments with the name. If negative, it is the least.
	Arity int
	Flags Flags
	At    KeySpec
	// Run appends one reply, or returns an error, which replaces what it appended.
	Run func(*Call) error
	// Method lists the Go methods that do the same, and Cost is their time.
	Method, Cost string
}

// Flags describe a command.
type Flags uint32

// Redis's flags, in the order in which it lists them, and then ours.
const (
	Write Flags = 1 << iota
	ReadOnly
	DenyOOM
	Module
	Admin
	PubSub
	NoScript
	Blocking
	Loading
	Stale
	SkipMonitor
	SkipSlowlog
	Fast
	NoAuth
	NoMandatoryKeys
	NoAsyncLoading
	NoMulti
	MovableKeys // NewTable sets it
	AllowBusy

	// AllKeys marks a command that needs AtomicAll to run inside a batch, or
	// may use another database.
	AllKeys
	// MayReplicate marks one that is no write, yet is refused in a read-only script.
	MayReplicate
	// Waits marks one that is not Blocking, yet may wait for a disk or for its peer.
	Waits
)

// anyTime marks a command that Redis runs even when it has no sound data.
const anyTime = Loading | Stale

var flagNames = []string{
	"write", "readonly", "denyoom", "module", "admin", "pubsub", "noscript", "blocking", "loading", "stale",
	"skip_monitor", "skip_slowlog", "fast", "no_auth", "no_mandatory_keys", "no_async_loading", "no_multi",
	"movablekeys", "allow_busy",
}

// Names returns the flags as COMMAND lists them.
func (f Flags) Names() []string {
	var names []string
	for i, name := range flagNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// A KeySpec says which arguments are keys.
type KeySpec struct {
	// First, Last and Step place the fixed keys, as in COMMAND INFO. A negative
	// Last counts from the end, and a zero First means none.
	First, Last, Step int
	// Find returns the keys whose place depends on other arguments. It returns
	// none if those are malformed.
	Find func(args []string) []string
}

// Counted returns a Find for keys that follow their number, which is args[at].
func Counted(at int) func(args []string) []string {
	return func(args []string) []string {
		rest := args[at+1:]
		n, ok := number.ParseInt(args[at])
		if !ok || n < 0 || n > int64(len(rest)) {
			return nil
		}
		return rest[:n]
	}
}

var (
	noKeys    = KeySpec{}
	oneKey    = KeySpec{1, 1, 1, nil}
	twoKeys   = KeySpec{1, 2, 1, nil}
	secondKey = KeySpec{2, 2, 1, nil}
	onlyKeys  = KeySpec{1, -1, 1, nil}

	countedKeys        = KeySpec{Find: Counted(1)}
	destinationCounted = KeySpec{1, 1, 1, Counted(2)}
)

// Keys returns the keys among arguments of the right arity.
func (s *Spec) Keys(args []string) []string { return s.AppendKeys(nil, args) }

// AppendKeys is Keys that appends.
func (s *Spec) AppendKeys(keys, args []string) []string {
	if at := s.At; at.First > 0 && s.Flags&PubSub == 0 { // a shard channel has a key's place, and is none
		last := at.Last
		if last < 0 {
			last += len(args)
		}
		for i := at.First; i <= last && i < len(args); i += at.Step {
			keys = append(keys, args[i])
		}
	}
	if s.At.Find != nil {
		keys = append(keys, s.At.Find(args)...)
	}
	return keys
}

func helpSpec(container string, lines ...string) Spec {
	return Spec{container + "|help", 2, Loading | Stale, noKeys, Help(strings.ToUpper(container), lines...), "", "O(1)"}
}
