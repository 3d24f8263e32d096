package resp

import (
	"errors"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/databases"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/engine/pubsub"
	"github.com/inred-go/inred/internal/engine/value"
)

// classes is a value of notify-keyspace-events, with a bit for each letter.
type classes uint32

const (
	classLetters = "g$lshzxetdanocKEm" // in the order in which Redis reports them
	allLetters   = "g$lshzxetda"       // that A stands for
)

func classesOf(letters string) (set classes) {
	for _, letter := range []byte(letters) {
		set |= 1 << strings.IndexByte(classLetters, letter)
	}
	return set
}

func (set classes) has(letter byte) bool { return set>>strings.IndexByte(classLetters, letter)&1 != 0 }

func parseClasses(text string) (classes, error) {
	text = strings.ReplaceAll(text, "A", allLetters)
	switch unknown := strings.Trim(text, classLetters); {
	case unknown == "":
		return classesOf(text), nil
	case strings.Trim(unknown, classLetters+"STIV") == "":
		return 0, errors.New("subkey notifications (S, T, I and V) are not supported")
	}
	return 0, errors.New("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.") //nolint:staticcheck // Redis's text
}

func (set classes) String() string {
	text, letters := "", classLetters
	if all := classesOf(allLetters); set&all == all {
		text, letters = "A", "KEm" // Redis leaves out n, o and c here
	}
	for _, letter := range []byte(letters) {
		if set.has(letter) {
			text += string(letter)
		}
	}
	return text
}

// classOf returns the letter of an event.
func classOf(event inred.EventKind) byte {
	switch event {
	case inred.EventDel, inred.EventExpire, inred.EventPersist, inred.EventRenameFrom, inred.EventRenameTo, inred.EventCopyTo, inred.EventRestore, "move_from", "move_to":
		return 'g'
	case inred.EventExpired:
		return 'x'
	case inred.EventEvicted:
		return 'e'
	case inred.EventKeyMiss:
		return 'm'
	case inred.EventNew:
		return 'n'
	case inred.EventOverwritten:
		return 'o'
	case inred.EventTypeChanged:
		return 'c'
	}
	return value.ClassOf(string(event))
}

// A notifier publishes keyspace events.
type notifier struct {
	classes  atomic.Uint32
	observer *databases.Observer // guarded by the turn of the databases; nil while off
}

// notify puts a value of notify-keyspace-events into effect.
func (s *Server) notify(session *databases.Session, set classes) {
	var observer *databases.Observer
	if channels := classesOf("KE"); set&channels != 0 && set&^channels != 0 {
		interest := keyspace.Events
		if set&classesOf("nocm") != 0 {
			interest |= keyspace.Details
		}
		observer = &databases.Observer{Listen: func(db int) *keyspace.Listener {
			at := "@" + strconv.Itoa(db) + "__:"
			return &keyspace.Listener{Interest: interest, Changed: func(change keyspace.Change) { s.publishEvent(at, change) }}
		}}
	}
	n := &s.notifier
	if set == classes(n.classes.Load()) {
		return
	}
	_ = session.Together(keyspace.Inspect, func() error { // a closed store has no events
		old := n.observer
		n.observer = observer
		n.classes.Store(uint32(set))
		return session.Observe(old, observer)
	})
}

const eventPrefix = "__key"

// publishEvent ignores the hub's errors, which only say that the store is closed.
func (s *Server) publishEvent(at string, change keyspace.Change) {
	set := classes(s.notifier.classes.Load())
	if !set.has(classOf(inred.EventKind(change.Event))) {
		return
	}
	if set.has('K') {
		_, _ = s.hub.Publish(pubsub.Channel, eventPrefix+"space"+at+change.Name, string(change.Event))
	}
	if set.has('E') {
		_, _ = s.hub.Publish(pubsub.Channel, eventPrefix+"event"+at+string(change.Event), change.Name)
	}
}
