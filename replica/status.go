package replica

import (
	"time"

	"github.com/inred-go/inred"
)

// State is what a replica's link is doing.
type State uint8

// The states. Reads are served in all but Stopped.
const (
	Connecting State = iota // there is no link, and the replica is trying for one
	Copying                 // it awaits or loads a full copy
	Streaming               // it applies the primary's writes as they come
	Stopped                 // it has been closed, or has met an error that it cannot get past
)

// String returns the state's name in lower case.
func (s State) String() string {
	return [...]string{"connecting", "copying", "streaming", "stopped"}[min(s, Stopped)]
}

// Status describes a replica at one moment.
type Status struct {
	State State
	// Err is why the link is down, why the primary cannot be asked for its offset,
	// or why the replica has stopped. It is nil while all is well.
	Err error
	// Primary is the address of the server that is followed, or was last tried.
	Primary string

	// ID names the primary's history of writes, and Offset counts the bytes of it
	// that the Store shows. PrimaryOffset is the furthest that the primary is known
	// to have come.
	ID                    string
	Offset, PrimaryOffset int64
	// Verified is the latest time before which every write is known to show.
	Verified time.Time
	// Lag is how long the last check took from asking for the primary's offset to
	// reaching it. It grows while the Store has not reached that offset, and while there
	// is no link.
	Lag time.Duration
	// Stale says that reads fail, because Verified is older than MaxStaleness.
	Stale bool

	// Copy is how far the running full copy has come, or else the last.
	Copy inred.Progress
	// Copies counts full copies, Resumes the links that went on without one, and
	// Repairs the keys that were fetched because a write could not be repeated here.
	Copies, Resumes, Repairs int64
	// Skipped is the number of keys that are left out because a Store cannot hold them.
	Skipped int
}
