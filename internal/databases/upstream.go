package databases

import (
	"errors"
	"fmt"
	"time"

	"github.com/inred-go/inred"
)

// Errors of a set that follows a primary. Package replica documents the first two.
var (
	ErrStale     = errors.New("inred: the replica is further behind than MaxStaleness allows")
	ErrStopped   = errors.New("inred: the replica has stopped")
	errFollowing = fmt.Errorf("%w: a replica has only database 0", inred.ErrInvalid)
)

// An Upstream is the state of the link to a primary, for INFO and ROLE.
type Upstream struct {
	Addr, ID    string
	Offset      int64
	Up, Copying bool
	Lag         time.Duration
}

// Follow marks a set that is not shared yet as a replica, with one database.
func (s *Set) Follow(upstream func() Upstream) { s.upstream = upstream }

// Following reports whether the set is a replica.
func (s *Set) Following() bool { return s.upstream != nil }

// Upstream returns the state of a replica's link.
func (s *Set) Upstream() Upstream { return s.upstream() }
