package differential

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func commandNames(t *testing.T) []string {
	s := openStore(t)
	defer s.close()
	names := s.ask("COMMAND", "LIST").leaves()
	require.Greater(t, len(names), 200)
	return names
}

// isRedisBloom reports whether a command belongs to a module that a plain
// redis-server lacks, so that nothing here can check it.
func isRedisBloom(name string) bool { return strings.Contains(name, ".") }

// notAtRandom holds the commands that end a connection, stall a server, write its
// files or answer from samples. The dialogues and tests of package resp have them.
var notAtRandom = wordSet("quit debug monitor sync replconf save bgsave bgrewriteaof hotkeys")

func TestEveryCommandHasARule(t *testing.T) {
	g := loadGrammar(t)
	for _, name := range commandNames(t) {
		family, _, _ := strings.Cut(name, "|")
		if !isRedisBloom(name) && !notAtRandom[family] {
			assert.True(t, g.commands[name], "%s has no rule in grammar.txt", name)
		}
	}
}

func TestCommandsAreDeclaredAsInRedis(t *testing.T) {
	r := startRedis(t)
	for _, name := range slices.DeleteFunc(commandNames(t), isRedisBloom) {
		_, fault := judge(t, r.transcribe([]step{newStep(command{"COMMAND", "INFO", name})}), nil, newTally())
		if fault != nil {
			t.Error(fault)
		}
	}
}

func TestDifferencesAreThoseOfTheManual(t *testing.T) {
	var rows, topics []string
	for _, row := range regexp.MustCompile(`(?m)^\| \*\*(.*?)\*\* \|`).FindAllStringSubmatch(readFile(t, "../../docs/differences.md"), -1) {
		rows = append(rows, row[1])
	}
	for _, d := range differences {
		topics = append(topics, d.topic)
	}
	assert.Equal(t, rows, topics)
}

// This also shows that the judge can fail: without its excuse, each example does.
func TestDifferencesAreReal(t *testing.T) {
	r := startRedis(t)
	for _, d := range differences {
		if d.example == "" {
			continue
		}
		t.Run(d.topic, func(t *testing.T) {
			episodes, err := parseEpisodes("# example\n" + d.example)
			require.NoError(t, err)
			transcript := r.transcribe(episodes[0].steps)
			_, fault := judge(t, transcript, nil, newTally())
			require.NotNil(t, fault)
			assert.Equal(t, len(transcript)-1, fault.index)
			if d.excuse != nil {
				_, fault = judge(t, transcript, []difference{d}, newTally())
				assert.Nil(t, fault)
			}
		})
	}
}

func TestAFaultShrinksToAShortScript(t *testing.T) {
	r, g := startRedis(t), newGenerator(loadGrammar(t), 1)
	culprit := []step{newStep(command{"ARLEN", "k"})}
	steps := slices.Concat(g.steps(80), culprit, g.steps(40))
	_, fault := judge(t, r.transcribe(steps), differences, newTally())
	require.NotNil(t, fault)
	steps, _ = shrink(t, r, steps, fault)
	assert.Equal(t, culprit, steps)
}

func TestWrongPicksAreNotCanonical(t *testing.T) {
	set := func(members string) reply {
		r := reply{kind: '*'}
		for member := range strings.FieldsSeq(members) {
			r.items = append(r.items, reply{kind: '$', text: member})
		}
		return r
	}
	answers := func(popped, rest string) []string {
		members := command{"SMEMBERS", "k"}
		return canonical([]command{members, {"SPOP", "k", "2"}, members}, []reply{set("a b c"), set(popped), set(rest)}).answers
	}
	right := answers("a b", "c")
	assert.Equal(t, right, answers("c a", "b"))
	for _, wrong := range [][2]string{{"a a", "c"}, {"a d", "c"}, {"a b", "b"}, {"a", "b c"}, {"a b", ""}} {
		assert.NotEqual(t, right, answers(wrong[0], wrong[1]), wrong)
	}
}
