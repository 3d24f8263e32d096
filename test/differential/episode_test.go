package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type command []string

var containers = wordSet("acl client cluster command config debug function latency memory object pubsub script slowlog xgroup xinfo")

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// name is as in COMMAND LIST, such as "get" or "object|encoding".
func (c command) name() string {
	name := strings.ToLower(c[0])
	if containers[name] && len(c) > 1 {
		return name + "|" + strings.ToLower(c[1])
	}
	return name
}

// arg returns an argument, or "" if there are too few.
func (c command) arg(i int) string {
	if i < len(c) {
		return c[i]
	}
	return ""
}

// has reports whether an argument is one of these words, in any case.
func (c command) has(words ...string) bool {
	return slices.ContainsFunc(c[1:], func(arg string) bool { return slices.Contains(words, strings.ToLower(arg)) })
}

var (
	plainWord  = regexp.MustCompile(`^[!#-:<-~]+$`)
	scriptWord = regexp.MustCompile(`"(\\.|[^"\\])*"|\S+`)
)

func (c command) String() string {
	words := slices.Clone(c)
	for i, arg := range words {
		if !plainWord.MatchString(arg) {
			words[i] = strconv.QuoteToASCII(arg)
		}
	}
	return strings.Join(words, " ")
}

// A step is some commands and, once it has been played, what came of them.
type step struct {
	commands []command
	outcome
}

type outcome struct {
	at      int64    // in Unix milliseconds, or zero if the time does not matter
	answers []string // replies in canonical form
	events  string

	// These are not kept in a transcript.
	asked   []command // what each answer is to, if that is known
	replies []reply
}

func newStep(commands ...command) step { return step{commands: commands} }

func (s step) script() string {
	texts := make([]string, len(s.commands))
	for i, cmd := range s.commands {
		texts[i] = cmd.String()
	}
	return strings.Join(texts, " ; ")
}

func (o outcome) String() string {
	var text strings.Builder
	if o.at != 0 {
		fmt.Fprintf(&text, "\t@ %d\n", o.at)
	}
	for _, answer := range o.answers {
		fmt.Fprintf(&text, "\t= %s\n", answer)
	}
	if o.events != "" {
		fmt.Fprintf(&text, "\t! %s\n", o.events)
	}
	return text.String()
}

// An episode is written as its title after "# ", and then a line for each step.
// Under a step, "@" gives the time, "=" a reply and "!" the events.
type episode struct {
	title string
	steps []step
}

func (e episode) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", e.title)
	for _, s := range e.steps {
		fmt.Fprintf(&text, "%s\n%s", s.script(), s.outcome)
	}
	return text.String()
}

func parseEpisodes(text string) (episodes []episode, err error) {
	var (
		e *episode
		s *step
	)
	for line := range strings.Lines(text) {
		mark, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch mark {
		case "":
		case "#":
			episodes = append(episodes, episode{title: rest})
			e = &episodes[len(episodes)-1]
		case "\t@":
			s.at, err = strconv.ParseInt(rest, 10, 64)
		case "\t=":
			s.answers = append(s.answers, rest)
		case "\t!":
			s.events = rest
		default:
			e.steps = append(e.steps, step{})
			s = &e.steps[len(e.steps)-1]
			s.commands, err = parseCommands(line)
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
	}
	return episodes, nil
}

func parseCommands(line string) (commands []command, err error) {
	commands = []command{nil}
	for _, word := range scriptWord.FindAllString(line, -1) {
		if word == ";" {
			commands = append(commands, nil)
			continue
		}
		if word[0] == '"' {
			if word, err = strconv.Unquote(word); err != nil {
				return nil, err
			}
		}
		commands[len(commands)-1] = append(commands[len(commands)-1], word)
	}
	return commands, nil
}
