package aof

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPrefix  = "appendonly.aof"
	manifestSuffix = ".manifest"
	lockName       = "lock"
)

// A part is one file of the log.
type part struct {
	name string
	seq  int64
}

var partName = regexp.MustCompile(`^(.+)\.(\d+)\.(base|incr)\.(?:rdb|aof)$`)

// A manifest lists a base, which has no name if there is none, and the files of
// commands that follow it.
type manifest struct {
	prefix string // of the names of the log's files; Redis's appendfilename
	base   part
	incrs  []part
}

func (m manifest) name() string { return m.prefix + manifestSuffix }

func (m manifest) ringName() string { return m.prefix + ".ring" }

func (m manifest) basePart(seq int64) part {
	return part{fmt.Sprintf("%s.%d.base.rdb", m.prefix, seq), seq}
}

func (m manifest) incrPart(seq int64) part {
	return part{fmt.Sprintf("%s.%d.incr.aof", m.prefix, seq), seq}
}

// parseName returns the kind "base" or "incr" if a file is named as this log's are.
func (m manifest) parseName(name string) (seq int64, kind string) {
	match := partName.FindStringSubmatch(name)
	if match == nil || match[1] != m.prefix {
		return 0, ""
	}
	seq, _ = strconv.ParseInt(match[2], 10, 64) // saturates
	return seq, match[3]
}

func (m manifest) parts() []part {
	if m.base.name == "" {
		return m.incrs
	}
	return append([]part{m.base}, m.incrs...)
}

func (m manifest) lists(name string) bool {
	return slices.ContainsFunc(m.parts(), func(p part) bool { return p.name == name })
}

// lastIncr returns the number of the last file of commands, or zero.
func (m manifest) lastIncr() int64 {
	if len(m.incrs) == 0 {
		return 0
	}
	return m.incrs[len(m.incrs)-1].seq
}

// extended returns m with one more file of commands. Its number is free for a base too.
func (m manifest) extended() manifest {
	m.incrs = append(slices.Clip(m.incrs), m.incrPart(max(m.base.seq, m.lastIncr())+1))
	return m
}

func (m manifest) write(w io.Writer) error {
	var text []byte
	for _, p := range m.parts() {
		kind := 'i'
		if p == m.base {
			kind = 'b'
		}
		text = fmt.Appendf(text, "file %s seq %d type %c\n", quote(p.name), p.seq, kind)
	}
	_, err := w.Write(text)
	return err
}

var (
	oddByte = regexp.MustCompile(`[^!#-&(-\[\]-~]`) // any but printable ASCII, and quotes and backslash
	word    = regexp.MustCompile(`"(?:\\.|[^"\\])*"|\S+`)
)

// quote writes a name so that Redis reads it as one word.
func quote(name string) string {
	if !oddByte.MatchString(name) {
		return name
	}
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\x%02x`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

func parseManifest(path, text string) (m manifest, err error) {
	m.prefix = strings.TrimSuffix(filepath.Base(path), manifestSuffix)
	var offset int64
	for line := range strings.Lines(text) {
		if err := m.add(line); err != nil {
			return m, &DamageError{path, offset, err}
		}
		offset += int64(len(line))
	}
	if len(m.parts()) == 0 {
		return m, &DamageError{path, 0, errors.New("no file is listed")}
	}
	return m, nil
}

// add reads a line of names and values, of which Redis may write more than these.
func (m *manifest) add(line string) error {
	if line[0] == '#' {
		return nil
	}
	words, values := word.FindAllString(line, -1), map[string]string{}
	for i := 0; i+1 < len(words); i += 2 {
		values[words[i]] = words[i+1]
	}
	seq, err := strconv.ParseUint(values["seq"], 10, 62)
	p := part{values["file"], int64(seq)}
	if err == nil && strings.HasPrefix(p.name, `"`) {
		p.name, err = strconv.Unquote(p.name)
	}
	switch kind := values["type"]; {
	case err != nil || len(words)%2 != 0 || !strings.HasSuffix(line, "\n"):
		return errors.New("malformed line")
	case !filepath.IsLocal(p.name) || filepath.Base(p.name) != p.name || m.lists(p.name):
		return fmt.Errorf("file %.100q is outside the directory, or listed twice", p.name)
	case kind == "b" && m.base.name == "":
		m.base = p
	case kind == "i" && p.seq > m.lastIncr():
		m.incrs = append(m.incrs, p)
	case kind != "h": // history, which waits to be removed
		return errors.New("a file is of no known type, or out of order")
	}
	return nil
}
