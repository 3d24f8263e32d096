package replica

import "github.com/inred-go/inred/internal/observe"

// observed is Status for package inspect.
func (r *Replica) observed() observe.Replica {
	s := r.Status()
	return observe.Replica{
		State: s.State.String(), Primary: s.Primary, Lag: s.Lag, LagBytes: max(s.PrimaryOffset-s.Offset, 0), Stale: s.Stale,
		Copies: s.Copies, Resumes: s.Resumes, Skipped: s.Skipped, Err: observe.Text(s.Err),
	}
}
