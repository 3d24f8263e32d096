package differential

import (
	"fmt"
	"slices"
	"testing"
)

// A mismatch is the first point in a step at which the Store left Redis.
type mismatch struct {
	step      step // with Redis's outcome
	got       outcome
	cmd       command // whose answer differs; the first of the step if the events do
	answer    int     // its place among the answers
	want, has string
	inEvents  bool
	store     *store // for questions, in the state after the step
	history   []step // up to and including the step
	index     int    // of the step
}

func (m *mismatch) String() string {
	return fmt.Sprintf("at: %s\nRedis:\n%sStore:\n%s", m.step.script(), m.step.outcome, m.got)
}

// mismatches lists all the points at which two outcomes of a step differ.
func mismatches(s step, got outcome) (found []mismatch) {
	for i := range max(len(s.answers), len(got.answers)) {
		if want, has := command(s.answers).arg(i), command(got.answers).arg(i); want != has {
			m := mismatch{step: s, got: got, cmd: s.commands[0], answer: i, want: want, has: has}
			if i < len(got.asked) {
				m.cmd = got.asked[i]
			}
			found = append(found, m)
		}
	}
	if s.events != got.events {
		found = append(found, mismatch{step: s, got: got, cmd: s.commands[0], want: s.events, has: got.events, inEvents: true})
	}
	return found
}

// A tally counts what a run compared.
type tally struct {
	episodes, commands, errors, events, cutShort int
	names, excused                               map[string]int
}

func newTally() *tally { return &tally{names: map[string]int{}, excused: map[string]int{}} }

func (n *tally) count(s step, got outcome) {
	n.commands += len(s.commands)
	for _, cmd := range s.commands {
		n.names[cmd.name()]++
	}
	for _, r := range got.replies {
		if r.isError() {
			n.errors++
		}
	}
	if s.events != "" {
		n.events++
	}
}

// overused returns the topics that were excused far more often than is usual.
func (n *tally) overused() (topics []string) {
	const slack = 10 // one episode may meet a difference several times
	for _, d := range differences {
		if n.excused[d.topic] > slack+3*usualExcuses[d.topic]*n.commands/100_000 {
			topics = append(topics, d.topic)
		}
	}
	return topics
}

func (n *tally) String() string {
	return fmt.Sprintf("%d commands in %d episodes, with %d errors and %d steps with events\n%d episodes cut short; excused: %v",
		n.commands, n.episodes, n.errors, n.events, n.cutShort, n.excused)
}

// judge holds a new Store to a transcript. It returns the Store's outcomes, which
// end early after a fault, or after an excused difference that parts the states.
// Distortions make its outcomes wrong, to test the judge.
func judge(t testing.TB, transcript []step, rules []difference, n *tally, distortions ...func(*outcome)) (outcomes []outcome, fault *mismatch) {
	s := openStore(t)
	defer s.close()
	n.episodes++
	for i, st := range transcript {
		got := s.play(st)
		for _, distort := range distortions {
			distort(&got)
		}
		n.count(st, got)
		for _, m := range mismatches(st, got) {
			m.store, m.history, m.index = s, transcript[:i+1], i
			topic, v := excuse(rules, &m)
			if v == faulty {
				return outcomes, &m
			}
			if n.excused[topic]++; v == parted {
				n.cutShort++
				return outcomes, nil
			}
		}
		outcomes = append(outcomes, got)
	}
	return outcomes, nil
}

// shrink drops steps, and commands from transactions, while a fault remains.
func shrink(t testing.TB, r *redis, steps []step, fault *mismatch) ([]step, *mismatch) {
	steps = steps[:fault.index+1]
	try := func(fewer []step) {
		if _, m := judge(t, r.transcribe(fewer), differences, newTally()); m != nil && m.cmd.name() == fault.cmd.name() {
			steps, fault = fewer[:m.index+1], m
		}
	}
	for size := len(steps); size > 0; size /= 2 {
		for end := len(steps) - 1; end > 0; end = min(end-size, len(steps)-1) {
			try(slices.Delete(slices.Clone(steps), max(end-size, 0), end))
		}
	}
	for i := len(steps) - 1; i >= 0; i = min(i, len(steps)) - 1 {
		for j := len(steps[i].commands) - 2; j > 1 && i < len(steps); j-- {
			if name := steps[i].commands[j].name(); name != "multi" && name != "time" && !slices.ContainsFunc(steps[i].commands, needsCompany) {
				fewer := slices.Clone(steps)
				fewer[i] = newStep(slices.Delete(slices.Clone(steps[i].commands), j, j+1)...)
				try(fewer)
			}
		}
	}
	bare := make([]step, len(steps))
	for i, s := range steps {
		bare[i] = newStep(s.commands...)
	}
	return bare, fault
}

func needsCompany(cmd command) bool { return isIrregular(cmd) || len(escort(cmd, false)) > 1 }
