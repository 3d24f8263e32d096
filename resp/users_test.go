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
