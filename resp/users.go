package resp

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
)

const defaultUser = "default"

// A user is a name, and the rules that hold for it at the moment.
type user struct {
	name  string
	rules atomic.Pointer[rules]
}

// rules are replaced, never changed.
type rules struct {
	on, noPassword       bool
	digests              []string // SHA-256 of the passwords, in hex
	allKeys, allChannels bool
	allCommands          bool
	exceptions           []string // to that, such as "+get" or "-config|set"; the last that applies decides
}

// open reports whether no password is needed.
func (r *rules) open() bool { return r.on && r.noPassword }

func (r *rules) unrestricted() bool {
	return r.allCommands && r.allKeys && r.allChannels && len(r.exceptions) == 0
}

type users struct {
	standard *user                  // the one called default
	password atomic.Pointer[string] // as CONFIG GET requirepass tells it

	mu     sync.Mutex
	byName map[string]*user
}

func (u *users) find(name string) *user {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.byName[name]
}

func (u *users) sorted() []*user {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.SortedFunc(maps.Values(u.byName), func(a, b *user) int { return strings.Compare(a.name, b.name) })
}

func (s *Server) initUsers() error {
	s.users.byName = map[string]*user{}
	_ = s.SetUser(defaultUser, "on", "nopass", "~*", "&*", "+@all") // sound rules
	s.users.standard = s.users.find(defaultUser)
	s.setPassword(s.opts.Password)
	if s.opts.Password == "" && len(s.opts.Users) > 0 {
		_ = s.SetUser(defaultUser, "off")
	}
	for name, password := range s.opts.Users {
		if password == "" {
			return fmt.Errorf("%w: user %q has no password", inred.ErrInvalid, name)
		}
		if err := s.SetUser(name, "reset", "on", ">"+password, "~*", "&*", "+@all"); err != nil {
			return err
		}
	}
	return nil
}

// setPassword is CONFIG SET requirepass.
func (s *Server) setPassword(password string) {
	rule := ">" + password
	if password == "" {
		rule = "nopass"
	}
	s.users.password.Store(&password)
	_ = s.SetUser(defaultUser, "resetpass", rule) // sound rules
}

// SetUser creates or changes a user with the rules of ACL SETUSER, such as "on",
// ">password", "~*" and "+@all". It refuses all of them if one is a rule that the
// server does not enforce.
func (s *Server) SetUser(name string, changes ...string) error {
	if err := s.setUser(name, changes); err != nil {
		return fmt.Errorf("%w: %w", inred.ErrInvalid, err)
	}
	return nil
}

func (s *Server) setUser(name string, changes []string) error {
	if name == "" || strings.ContainsAny(name, " \t\r\n\v\f\x00") {
		return command.Error("ERR Usernames can't contain spaces or null characters")
	}
	s.users.mu.Lock()
	defer s.users.mu.Unlock()
	var r rules
	u := s.users.byName[name]
	if u == nil {
		u = &user{name: strings.Clone(name)}
	} else {
		r = *u.rules.Load()
		r.digests, r.exceptions = slices.Clone(r.digests), slices.Clone(r.exceptions)
	}
	for _, rule := range changes {
		if err := r.apply(rule, s.table); err != nil {
			if strings.HasPrefix(rule, "<") {
				rule = "<(redacted)"
			}
			return command.Errorf("ERR Error in ACL SETUSER modifier '%.128s': %v", rule, err)
		}
	}
	u.rules.Store(&r)
	s.users.byName[u.name] = u
	if !r.allChannels {
		s.dismissSubscribers(u)
	}
	return nil
}

func digestOf(password string) string {
	sum := sha256.Sum256([]byte(password))
	return hex.EncodeToString(sum[:])
}

//nolint:staticcheck // Redis's texts
var (
	errRuleSyntax  = errors.New("Syntax error")
	errNoPassword  = errors.New("The password you are trying to remove from the user does not exist")
	errBadDigest   = errors.New("The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters")
	errRuleCommand = errors.New("Unknown command or category name in ACL")
	errNotEnforced = errors.New("This server does not enforce patterns, selectors, or categories other than @all")
)

func (r *rules) apply(rule string, table *command.Table) error {
	switch word := strings.ToLower(rule); word {
	case "": // as in Redis
	case "on", "off":
		r.on = word == "on"
	case "nopass", "resetpass":
		r.noPassword, r.digests = word == "nopass", nil
	case "allkeys", "~*", "resetkeys":
		r.allKeys = word != "resetkeys"
	case "allchannels", "&*", "resetchannels":
		r.allChannels = word != "resetchannels"
	case "allcommands", "+@all", "nocommands", "-@all":
		r.allCommands, r.exceptions = word == "allcommands" || word == "+@all", nil
	case "sanitize-payload", "clearselectors": // which is always so
	case "reset":
		*r = rules{}
	default:
		return r.applyPrefixed(rule[0], rule[1:], table)
	}
	return nil
}

func (r *rules) applyPrefixed(sign byte, text string, table *command.Table) error {
	switch {
	case sign == '>' || sign == '<':
		return r.setDigest(digestOf(text), sign == '>')
	case sign == '#' || sign == '!':
		if len(text) != 2*sha256.Size || strings.Trim(text, "0123456789abcdef") != "" {
			return errBadDigest
		}
		return r.setDigest(strings.Clone(text), sign == '#')
	case strings.IndexByte("~%&(", sign) >= 0 || strings.HasPrefix(text, "@"):
		return errNotEnforced
	case sign != '+' && sign != '-':
		return errRuleSyntax
	}
	cmd := table.Lookup(text)
	if cmd == nil {
		return errRuleCommand
	}
	r.exceptions = slices.DeleteFunc(r.exceptions, func(old string) bool { return covers(cmd.Name, old[1:]) })
	r.exceptions = append(r.exceptions, string(sign)+cmd.Name)
	return nil
}

func (r *rules) setDigest(digest string, valid bool) error {
	switch i := slices.Index(r.digests, digest); {
	case valid && i < 0:
		r.digests, r.noPassword = append(r.digests, digest), false
	case !valid && i < 0:
		return errNoPassword
	case !valid:
		r.digests = slices.Delete(r.digests, i, i+1)
	}
	return nil
}

// covers reports whether a command is the one named, or a subcommand of it.
func covers(named, name string) bool {
	rest, ok := strings.CutPrefix(name, named)
	return ok && (rest == "" || rest[0] == '|')
}

func (r *rules) admits(password string) bool {
	digest, matches := []byte(digestOf(password)), 0
	for _, known := range r.digests {
		matches |= subtle.ConstantTimeCompare(digest, []byte(known))
	}
	return r.on && (r.noPassword || matches == 1)
}

// forbids says why a user may not run a command, if so.
func (u *user) forbids(cmd *command.Command, args []string) error {
	r := u.rules.Load()
	if r.unrestricted() || cmd.Flags&command.NoAuth != 0 {
		return nil
	}
	allowed := r.allCommands
	for _, exception := range r.exceptions {
		if covers(exception[1:], cmd.Name) {
			allowed = exception[0] == '+'
		}
	}
	usesChannel := strings.HasSuffix(cmd.Name, "publish") || (strings.HasSuffix(cmd.Name, "subscribe") && !strings.Contains(cmd.Name, "unsub"))
	switch {
	case !allowed:
		return denial{u.name, "command", cmd.Name}
	case !r.allKeys && len(cmd.Keys(args)) > 0:
		return denial{u.name, "key", cmd.Keys(args)[0]}
	case !r.allKeys && cmd.Family == "search": // whose answers are keys and their values
		return denial{u.name, "key", "*"}
	case !r.allChannels && usesChannel:
		return denial{u.name, "channel", args[1]}
	}
	return nil
}
