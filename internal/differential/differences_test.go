package differential

type verdict int

const (
	faulty   verdict = iota
	harmless         // the episode goes on
	parted           // the two states may differ now, so the episode ends
)

// A difference is a row of docs/differences.md.
type difference struct {
	topic   string
	example string
	excuse  func(*mismatch) verdict
}

func excuse(rules []difference, m *mismatch) (string, verdict) {
	for _, d := range rules {
		if d.excuse != nil {
			if v := d.excuse(m); v != faulty {
				return d.topic, v
			}
		}
	}
	return "", faulty
}

var mayDiffer = wordSet("object|encoding sort sort_ro geosearchstore")

var differences = []difference{}
