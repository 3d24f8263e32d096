package resp_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/resp"
	"github.com/inred-go/inred/resp/resptest"
)

func TestARuleThatIsNotEnforcedIsRefused(t *testing.T) {
	s := resptest.NewServer(t)
	for _, rule := range []string{"~cache:*", "%R~*", "&news", "-@dangerous", "+@read", "(+get ~a)", "+select|1", "skip-sanitize-payload"} {
		require.ErrorIs(t, s.SetUser("ada", "on", "nopass", "+@all", rule), inred.ErrInvalid, rule)
	}
	inMemory(t, s).expect("ACL USERS", "*[default]")
}

func TestNamedUsersCloseTheDoorForDefault(t *testing.T) {
	s := resptest.NewServerWith(t, resptest.Options{Server: resp.Options{Users: map[string]string{"ada": "secret"}}})
	for _, p := range []*peer{inMemory(t, s), from(t, s, "192.0.2.1")} {
		require.Contains(t, p.do("GET k"), "NOAUTH")
		require.Contains(t, p.do("AUTH default secret"), "WRONGPASS")
		p.expect("AUTH ada secret", "+OK")
		require.Contains(t, p.do("CLIENT INFO"), " user=ada ")
	}
	require.NoError(t, s.SetUser("guest", "on", "nopass"))
	require.Contains(t, from(t, s, "192.0.2.1").do("AUTH guest any"), "DENIED")
}

func TestDenialsAreLoggedWithoutPasswords(t *testing.T) {
	s := resptest.NewServer(t)
	require.NoError(t, s.SetUser("ada", "on", ">secret", "+get", "+eval"))
	p, admin := inMemory(t, s), inMemory(t, s)
	for _, line := range []string{"AUTH secret ada", "AUTH ada secret", "DEL k", "GET k", `EVAL "redis.call('DEL','k')" 0`, "DEL j"} {
		p.do(line)
	}
	log := admin.do("ACL LOG")
	require.Regexp(t, "count :2 reason command context toplevel object del username ada .* entry-id :1 .*"+
		"count :1 reason command context lua object del .*"+
		"count :1 reason key context toplevel object k .*"+
		"count :1 reason auth ", log)
	require.NotContains(t, log, "secret")
	require.NotContains(t, admin.do("ACL LOG 1"), "lua")
	admin.expect("ACL LOG RESET", "+OK")
	admin.expect("ACL LOG", "*[]")
}

func TestGeneratedPasswordsDiffer(t *testing.T) {
	p := inMemory(t, resptest.NewServer(t))
	require.Regexp(t, "^[0-9a-f]{64}$", p.do("ACL GENPASS"))
	require.Len(t, p.do("ACL GENPASS 9"), 3)
	require.NotEqual(t, p.do("ACL GENPASS 128"), p.do("ACL GENPASS 128"))
}
