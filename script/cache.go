package script

import (
	"container/list"
	"crypto/sha1"
	"encoding/hex"
	"strings"
	"sync"

	"github.com/inred-go/inred/script/internal/lua"
)

const (
	maxRecent      = 500 // as in Redis
	maxRecentBytes = 8 << 20
	maxLoadedBytes = 64 << 20
	scriptOverhead = 1 << 10
)

// A compiled script never changes, apart from its place in the cache.
type compiled struct {
	source, digest string
	chunk          *lua.Chunk
	flags          flags
	recent         *list.Element // nil if it was loaded
}

func (s *compiled) weight() int { return len(s.source) + scriptOverhead }

// flags come from a first line such as "#!lua flags=no-writes".
type flags struct{ declared, noWrites, allowOOM bool }

type cache struct {
	mu                       sync.Mutex
	digests, sources         map[string]*compiled
	recent                   list.List // of *compiled, the latest first
	recentBytes, loadedBytes int
}

func digestOf(text string) string {
	sum := sha1.Sum([]byte(text))
	return hex.EncodeToString(sum[:])
}

// byDigest returns a script, or nil.
func (c *cache) byDigest(digest string, use bool) *compiled {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.digests[digest]
	if s == nil && len(digest) == 2*sha1.Size {
		s = c.digests[strings.ToLower(digest)]
	}
	if s != nil && use && s.recent != nil {
		c.recent.MoveToFront(s.recent)
	}
	return s
}

// bySource returns a script, which it compiles if it must. To load it is to keep it.
func (c *cache) bySource(source string, load bool) (*compiled, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.sources[source]
	if s == nil {
		c.mu.Unlock()
		fresh, err := compile(strings.Clone(source))
		if c.mu.Lock(); err != nil {
			return nil, err
		}
		s = c.add(fresh)
	}
	switch {
	case s.recent == nil:
	case !load:
		c.recent.MoveToFront(s.recent)
	case c.loadedBytes+s.weight() > maxLoadedBytes:
		return nil, refusal("ERR too many scripts are loaded, use SCRIPT FLUSH")
	default:
		c.unlist(s)
		c.loadedBytes += s.weight()
	}
	return s, nil
}

// add returns s, or its twin if another caller has compiled one meanwhile.
func (c *cache) add(s *compiled) *compiled {
	if twin := c.sources[s.source]; twin != nil {
		return twin
	}
	if c.sources == nil {
		c.sources, c.digests = map[string]*compiled{}, map[string]*compiled{}
	}
	for c.recent.Len() >= maxRecent || (c.recent.Len() > 0 && c.recentBytes+s.weight() > maxRecentBytes) {
		oldest := c.recent.Back().Value.(*compiled)
		c.unlist(oldest)
		delete(c.sources, oldest.source)
		delete(c.digests, oldest.digest)
	}
	c.sources[s.source], c.digests[s.digest] = s, s
	s.recent = c.recent.PushFront(s)
	c.recentBytes += s.weight()
	return s
}

func (c *cache) unlist(s *compiled) {
	c.recent.Remove(s.recent)
	s.recent = nil
	c.recentBytes -= s.weight()
}

func (c *cache) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sources, c.digests, c.recentBytes, c.loadedBytes = nil, nil, 0, 0
	c.recent.Init()
}

func compile(source string) (s *compiled, err error) {
	s = &compiled{source: source}
	body := source
	if strings.HasPrefix(source, "#!") {
		end := strings.IndexByte(source, '\n')
		if end < 0 {
			return nil, refusal("ERR Invalid script shebang")
		}
		if s.flags, err = parseShebang(source[:end]); err != nil {
			return nil, err
		}
		body = source[end:] // with the line break, so that lines keep their numbers
	}
	if s.chunk, err = environment().Compile(body, "user_script"); err != nil {
		return nil, refusal("ERR Error compiling script (new function): " + err.Error())
	}
	s.digest = digestOf(source)
	return s, nil
}

func parseShebang(line string) (flags, error) {
	f, words := flags{declared: true}, strings.Fields(line)
	if words[0] != "#!lua" {
		return f, refusal("ERR Unexpected engine in script shebang: " + lua.Clip(words[0]))
	}
	for _, word := range words[1:] {
		names, ok := strings.CutPrefix(word, "flags=")
		if !ok {
			return f, refusal("ERR Unknown lua shebang option: " + lua.Clip(word))
		}
		for name := range strings.SplitSeq(names, ",") {
			switch name {
			case "no-writes":
				f.noWrites = true
			case "allow-oom":
				f.allowOOM = true
			case "", "allow-stale", "no-cluster", "allow-cross-slot-keys": // for replicas and clusters
			default:
				return f, refusal("ERR Unexpected flag in script shebang: " + lua.Clip(name))
			}
		}
	}
	return f, nil
}
