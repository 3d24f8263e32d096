package replica

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/test/redistest"
)

func TestBadOptions(t *testing.T) {
	never := func(context.Context, string, string) (net.Conn, error) { return nil, errDown }
	for _, opts := range []Options{
		{},
		{Addr: "a:1", Sentinel: Sentinel{Addrs: []string{"b:1"}, Name: "n"}},
		{Sentinel: Sentinel{Addrs: []string{"b:1"}}},
		{Addr: "a:1", DB: -1},
		{Addr: "a:1", Timeout: -1},
		{Addr: "a:1", MaxStaleness: 5},
		{Addr: "a:1", Store: inred.Options{MaxKeys: -1}},
	} {
		opts.Dial = never
		_, err := tryOpen(t, opts)
		assert.ErrorIs(t, err, inred.ErrInvalid)
	}
	_, err := tryOpen(t, Options{Addr: "a:1", Dial: never})
	assert.ErrorIs(t, err, errDown)
}

func TestServersThatCannotBeFollowed(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		failure := func(opts Options) error {
			_, err := tryOpen(t, opts)
			return err
		}
		node := startPrimary(t, program, "--cluster-enabled", "yes", "--cluster-port", redistest.FreePort(t))
		assert.ErrorIs(t, failure(Options{Addr: node.Addr}), ErrCluster)

		hosted := startPrimary(t, program, "--rename-command", "PSYNC", "", "--rename-command", "AUTH", "")
		assert.ErrorIs(t, failure(Options{Addr: hosted.Addr}), ErrForbidden)
		assert.ErrorContains(t, failure(Options{Addr: hosted.Addr}), "nearcache")
		assert.ErrorContains(t, failure(Options{Addr: hosted.Addr, DB: 99}), "DB index is out of range")
		assert.NotContains(t, failure(Options{Addr: hosted.Addr, Password: "secret"}).Error(), "secret")

		guarded := startPrimary(t, program)
		write(t, guarded, script("ACL SETUSER app on >pw ~* +@all -@admin; CONFIG SET requirepass secret")...)
		assert.ErrorIs(t, failure(Options{Addr: guarded.Addr, Username: "app", Password: "pw"}), ErrForbidden)
		assert.ErrorContains(t, failure(Options{Addr: guarded.Addr, Password: "wrong"}), "WRONGPASS")
		assert.ErrorContains(t, failure(Options{Addr: guarded.Addr}), "NOAUTH")
		assert.NotErrorIs(t, failure(Options{Addr: guarded.Addr}), ErrForbidden)
		assert.NoError(t, failure(Options{Addr: guarded.Addr, Password: "secret"}))
	})
}

func TestOpenEndsWithItsContext(t *testing.T) {
	t.Parallel()
	primary := redistest.Redis.Listen(t, "--repl-diskless-sync-delay", "60")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := Open(ctx, Options{Addr: primary.Addr})
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

// certify writes a key and a certificate for loopback to one file.
func certify(t *testing.T) (file string, roots *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file, roots = filepath.Join(t.TempDir(), "server.pem"), x509.NewCertPool()
	require.NoError(t, os.WriteFile(file, text, 0o600))
	require.True(t, roots.AppendCertsFromPEM(text))
	return file, roots
}

func TestTLS(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary, port := startPrimary(t, program), redistest.FreePort(t)
		file, roots := certify(t)
		if reply := primary.Do("CONFIG", "SET", "tls-cert-file", file, "tls-key-file", file, "tls-auth-clients", "no", "tls-port", port); reply.Kind == redistest.Error {
			t.Skip("this server has no TLS: ", reply.Text)
		}
		write(t, primary, everyType...)
		opts := Options{Addr: "127.0.0.1:" + port, TLS: &tls.Config{RootCAs: roots}}
		r := open(t, opts)
		write(t, primary, script("SORT l ALPHA STORE sorted")...)
		requireEqual(t, primary, r)

		opts.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		_, err := tryOpen(t, opts)
		assert.ErrorContains(t, err, "certificate")
	})
}

func TestWaitCountsOnlyWhoAsks(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary := startPrimary(t, program)
		open(t, Options{Addr: primary.Addr})
		counted := open(t, Options{Addr: primary.Addr, CountInWait: true})
		for i := range 20 {
			write(t, primary, script("INCR n")...)
			require.EqualValues(t, 1, primary.Do("WAIT", "1", "30000").Int)
			require.Equal(t, strconv.Itoa(i+1), get(t, counted, "n"))
		}
		assert.EqualValues(t, 1, primary.Do("WAIT", "2", "200").Int)
	})
}

// sendAndLeave sends a command whose reply will not come.
func sendAndLeave(t *testing.T, server *redistest.Server, command string) {
	conn, err := net.Dial("unix", server.Socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = conn.Write([]byte(command + "\r\n"))
	require.NoError(t, err)
}

func TestAShutdownDoesNotWaitForUs(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary := startPrimary(t, program, "--shutdown-timeout", "3600")
		r := open(t, Options{Addr: primary.Addr, MaxStaleness: time.Second})
		write(t, primary, script("SET k v")...)
		sendAndLeave(t, primary, "SHUTDOWN")
		await(t, "the server to exit", func() bool {
			_, err := os.Stat(primary.Socket)
			return err != nil
		})
		assert.Positive(t, r.Status().Offset)
	})
}

func startSecondary(t testing.TB, program redistest.Program, primary *redistest.Server) *redistest.Server {
	secondary := startPrimary(t, program, "--replicaof", "127.0.0.1", primary.Port())
	await(t, "the server to follow", func() bool { return secondary.Info("master_link_status") == "up" })
	return secondary
}

func TestFollowingAReplica(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		primary := startPrimary(t, program)
		secondary := startSecondary(t, program, primary)
		write(t, primary, script("SELECT 2; INCR n; WAIT 1 30000")...)
		r := open(t, Options{Addr: secondary.Addr, DB: 2})
		write(t, primary, script("INCR n")...) // which comes without a SELECT
		await(t, "the write", func() bool { return get(t, r, "n") == "2" })
		require.ErrorIs(t, r.CatchUp(soon(t)), ErrNotPrimary)
	})
}

func TestSentinelFailovers(t *testing.T) {
	onEach(t, func(t *testing.T, program redistest.Program) {
		first := startPrimary(t, program, "--repl-ping-replica-period", "3600", "--repl-timeout", "7200")
		second := startSecondary(t, program, first)
		sentinel := program.Listen(t, "--sentinel")
		dead := program.Listen(t, "--sentinel")
		dead.Kill()
		write(t, sentinel, script("SENTINEL DEBUG INFO-PERIOD 100 PING-PERIOD 100; SENTINEL MONITOR main 127.0.0.1 "+first.Port()+` 1
			SENTINEL SET main down-after-milliseconds 500 failover-timeout 2000; ACL SETUSER watcher on >pw +sentinel`)...)
		opts := Options{Sentinel: Sentinel{Addrs: []string{dead.Addr, sentinel.Addr}, Name: "main", Username: "watcher", Password: "pw"}}
		r := open(t, opts)
		write(t, first, append(everyType, script("WAIT 1 30000")...)...)
		requireEqual(t, first, r)

		named := func(s *redistest.Server) func() bool {
			return func() bool {
				return sentinel.Do("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main").Strings()[1] == s.Port()
			}
		}
		// The old primary stays up, and goes on answering as one.
		await(t, "a failover to start", func() bool { return sentinel.Do("SENTINEL", "FAILOVER", "main").Text == "OK" })
		await(t, "the promotion", named(second))
		second = second.Another() // a promotion closes connections
		write(t, second, script("SET after 1")...)
		requireEqual(t, second, r)
		assert.Equal(t, second.Addr, r.Status().Primary)

		// With no other candidate, we are still not one.
		first.Kill()
		await(t, "a refusal", func() bool { return sentinel.Do("SENTINEL", "FAILOVER", "main").Text[:2] == "NO" })

		third := startSecondary(t, program, second)
		write(t, second, script("SET before 1; WAIT 1 30000")...)
		requireEqual(t, second, r)
		await(t, "the sentinel to know it", func() bool {
			return slices.ContainsFunc(sentinel.Do("SENTINEL", "REPLICAS", "main").Items, func(about redistest.Reply) bool {
				return slices.Contains(about.Strings(), third.Info("run_id"))
			})
		})
		sendAndLeave(t, second, "DEBUG SLEEP 3600") // it hangs, with its connections open
		await(t, "the promotion", named(third))
		third = third.Another()
		await(t, "the replica to move by itself", func() bool { return r.Status().Primary == third.Addr })
		write(t, third, script("SET after 2")...)
		requireEqual(t, third, r)
		assert.Positive(t, r.Status().Resumes)

		opts.Sentinel.Name = "other"
		_, err := tryOpen(t, opts)
		assert.ErrorContains(t, err, "No such master")
		_, err = tryOpen(t, Options{Addr: sentinel.Addr})
		assert.ErrorContains(t, err, "is a sentinel")
	})
}

func TestTheNewestAnswerWins(t *testing.T) {
	s := newSentinels(t.Context(), &Options{Sentinel: Sentinel{Addrs: []string{"a", "b", "c", "d"}}}, nil)
	s.each[0].latest.Store(&answer{location: location{"old", 1}})
	s.each[1].latest.Store(&answer{location: location{"new", 2}})
	s.each[3].latest.Store(&answer{location: location{"old", 1}})
	at, err := s.newest()
	require.NoError(t, err)
	assert.Equal(t, location{"new", 2}, at)
}
