package differential

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// What an excuse may ask about the past, to tie a difference to its key and cause.

var unpacked = regexp.MustCompile(`unpack\(ARGV,(\d+),(\d+)\)`)

// calls returns the commands that a generated script runs, or any other command itself.
func calls(cmd command) (inner []command) {
	if !strings.HasPrefix(cmd.name(), "eval") {
		return []command{cmd}
	}
	for _, bounds := range unpacked.FindAllStringSubmatch(cmd.arg(1), -1) {
		first, _ := strconv.Atoi(bounds[1])
		last, _ := strconv.Atoi(bounds[2])
		inner = append(inner, cmd[2+first:3+last])
	}
	return inner
}

// A touch is a step that had a value, and the key that held it then.
type touch struct {
	index int
	key   string
}

// touches returns where one of these commands had the value that is now under a
// key as its first argument. It follows the value back through RENAME and COPY,
// until its key is deleted or restored.
func (m *mismatch) touches(key string, names ...string) (found []touch) {
	keys := map[string]bool{key: true}
	for i, s := range slices.Backward(m.history) {
		alone := len(s.commands) == 1
		if alone && s.commands[0].name() == "restore" && command(s.answers).arg(0) != "+OK" {
			continue // others, such as LSET, may convert a value before they fail
		}
		for _, outer := range slices.Backward(s.commands) {
			for _, cmd := range slices.Backward(calls(outer)) {
				name := cmd.name()
				if keys[cmd.arg(1)] && slices.Contains(names, name) {
					found = append(found, touch{i, cmd[1]})
				}
				if keys[cmd.arg(2)] && (name == "rename" || name == "renamenx" || name == "copy") {
					keys[cmd[1]] = true
				}
			}
		}
		if cmd := s.commands[0]; alone && (cmd.name() == "del" || cmd.name() == "restore") {
			delete(keys, cmd.arg(1))
		}
	}
	return found
}

func (m *mismatch) touched(key string, names ...string) bool {
	return len(m.touches(key, names...)) > 0
}

// storeAfter returns a new Store that has played the first n steps. The caller closes it.
func (m *mismatch) storeAfter(n int) *store {
	s := openStore(m.store.client.t)
	for _, st := range m.history[:n] {
		s.play(st)
	}
	return s
}

var framesTransaction = wordSet("multi exec discard watch unwatch")

// storeBefore is storeAfter up to the command of one of the step's answers.
func (m *mismatch) storeBefore(answer int) *store {
	s := m.storeAfter(m.index)
	for _, cmd := range m.got.asked[:min(answer, len(m.got.asked))] {
		if !framesTransaction[cmd.name()] {
			st := newStep(transaction(cmd)...) // in which nothing blocks
			st.at = m.step.at
			s.play(st)
		}
	}
	return s
}
