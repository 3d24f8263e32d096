package resp

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/base/number"
	"github.com/inred-go/inred/internal/command"
)

var aclSpecs = []command.Spec{
	container("acl"),
	spec("acl|whoami", 2, sessionFlags, func(c *client, call *command.Call) error {
		call.Bulk(c.user.name)
		return nil
	}),
	spec("acl|users", 2, adminFlags, listUsers(func(u *user) string { return u.name })),
	spec("acl|list", 2, adminFlags, listUsers((*user).describe)),
	spec("acl|getuser", 3, adminFlags, (*client).getUser),
	spec("acl|setuser", -3, adminFlags, (*client).setUser),
	spec("acl|deluser", -3, adminFlags, (*client).deleteUsers),
	spec("acl|log", -2, adminFlags, (*client).listDenials),
	spec("acl|dryrun", -4, adminFlags, (*client).dryRun),
	{Name: "acl|genpass", Arity: -2, Flags: sessionFlags, Run: generatePassword},
	help("acl",
		"WHOAMI | USERS | LIST | GETUSER <name>", "    Describe users.",
		"SETUSER <name> [<rule> ...]", "    Create or change a user. Patterns and categories are refused.",
		"DELUSER <name> [<name> ...]", "    Delete users, and close their connections.",
		"LOG [<count> | RESET]", "    List or forget what has been refused.",
		"DRYRUN <name> <command> [<arg> ...]", "    Tell whether a user may run a command.",
		"GENPASS [<bits>]", "    Make a random password."),
}

func generatePassword(call *command.Call) error {
	bits, ok := int64(256), true
	if len(call.Args) == 3 {
		bits, ok = number.ParseInt(call.Args[2])
	}
	switch {
	case len(call.Args) > 3:
		return unknownSubcommand(call.Args)
	case !ok:
		return command.ErrNotInteger
	case bits < 1 || bits > 4096:
		return command.Error("ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to 4096")
	}
	random := make([]byte, (bits+7)/8)
	_, _ = rand.Read(random) // which never fails
	call.Bulk(hex.EncodeToString(random)[:(bits+3)/4])
	return nil
}

func listUsers(line func(*user) string) func(*client, *command.Call) error {
	return func(c *client, call *command.Call) error {
		all := c.server.users.sorted()
		call.Array(len(all))
		for _, u := range all {
			call.Bulk(line(u))
		}
		return nil
	}
}

func textIf(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func (r *rules) flags() []string {
	return strings.Fields(cmp.Or(textIf(r.on, "on"), "off") + textIf(r.noPassword, " nopass") + " sanitize-payload")
}

func (r *rules) commands() string {
	return strings.Join(append([]string{cmp.Or(textIf(r.allCommands, "+@all"), "-@all")}, r.exceptions...), " ")
}

func (u *user) describe() string {
	r := u.rules.Load()
	words := append([]string{"user", u.name}, r.flags()...)
	for _, digest := range r.digests {
		words = append(words, "#"+digest)
	}
	return strings.Join(append(words, textIf(r.allKeys, "~* ")+cmp.Or(textIf(r.allChannels, "&*"), "resetchannels"), r.commands()), " ")
}

func (c *client) getUser(call *command.Call) error {
	u := c.server.users.find(call.Args[2])
	if u == nil {
		call.Null()
		return nil
	}
	r := u.rules.Load()
	call.Map(6)
	call.Bulk("flags")
	call.Set(len(r.flags()))
	bulks(call, append(r.flags(), "passwords")...)
	call.Strings(r.digests)
	bulks(call, "commands", r.commands(), "keys", textIf(r.allKeys, "~*"), "channels", textIf(r.allChannels, "&*"), "selectors")
	call.Array(0)
	return nil
}

func (c *client) setUser(call *command.Call) error {
	if err := c.server.setUser(call.Args[2], call.Args[3:]); err != nil {
		return err
	}
	call.OK()
	return nil
}

// dismissSubscribers closes the subscriptions that a user may no longer have.
func (s *Server) dismissSubscribers(u *user) {
	for _, c := range s.connected() {
		if seen := c.sight(); seen.user == u && seen.subscribed() {
			c.kill()
		}
	}
}

func (c *client) deleteUsers(call *command.Call) error {
	users, names := &c.server.users, call.Args[2:]
	if slices.Contains(names, defaultUser) {
		return command.Error("ERR The 'default' user cannot be removed")
	}
	var gone []*user
	users.mu.Lock()
	for _, name := range names {
		if u := users.byName[name]; u != nil {
			delete(users.byName, name)
			u.rules.Store(new(rules)) // for a client that is logging in just now
			gone = append(gone, u)
		}
	}
	users.mu.Unlock()
	c.quitting = c.quitting || slices.Contains(gone, c.user)
	for _, other := range c.server.connected() {
		if other != c && slices.Contains(gone, other.sight().user) {
			other.kill()
		}
	}
	call.Int(int64(len(gone)))
	return nil
}
