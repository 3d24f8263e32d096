package replica

import (
	"errors"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/databases"
)

var (
	// ErrStale is what reads return while the copy is older than MaxStaleness.
	ErrStale = databases.ErrStale
	// ErrStopped is what reads return once the replica can no longer follow. It
	// comes with the cause.
	ErrStopped = databases.ErrStopped
	// ErrForbidden means that the server does not let this user replicate.
	ErrForbidden = errors.New("replica: the server forbids replication, as hosted ones do; package nearcache works without it")
	// ErrCluster means that the server is a node of a Cluster.
	ErrCluster = errors.New("replica: the server is a node of a Cluster, and has only some of the keys; package nearcache works with a Cluster")
	// ErrNotPrimary is what CatchUp returns if the server is itself a replica.
	ErrNotPrimary = errors.New("replica: the server is not a primary")
)

var (
	errShuttingDown = errors.New("replica: the server is shutting down")
	errMoved        = errors.New("replica: the primary has changed")
	// errNeedsCopy ends a link whose stream cannot be followed any further.
	errNeedsCopy = errors.New("replica: a new full copy is needed")
)

// A refusal is an error reply.
type refusal string

func (r refusal) Error() string { return string(r) }

// isTemporary reports whether the server has said to try again later.
func isTemporary(err error) bool {
	r, _ := errors.AsType[refusal](err)
	code, _, _ := strings.Cut(string(r), " ")
	return slices.Contains([]string{"LOADING", "BUSY", "NOMASTERLINK", "MASTERDOWN"}, code) ||
		errors.Is(err, errShuttingDown) || errors.Is(err, errMoved)
}

// isRefused reports whether the server has answered with an error that will not pass by itself.
func isRefused(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok && !isTemporary(err)
}
