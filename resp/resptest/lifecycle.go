package resptest

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"time"

	"github.com/inred-go/inred/resp"
)

// Dial is resp.Server.Dial for whichever server is running. It has no TLS.
func (s *Server) Dial(ctx context.Context, network, addr string) (net.Conn, error) {
	return s.running.Load().Dial(ctx, network, addr)
}

// Addr returns a TCP address on loopback. The first call starts listening.
func (s *Server) Addr() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.addr == "" {
		s.must(s.listen("127.0.0.1:0"))
	}
	return s.addr
}

// listen needs s.mu.
func (s *Server) listen(addr string) error {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	s.addr, s.listener = l.Addr().String(), l
	if s.tls != nil {
		l = tls.NewListener(l, s.tls)
	}
	go s.running.Load().Serve(l) //nolint:errcheck // ends with the server
	return nil
}

// Close stops the server: its connections end, and new ones are refused. The
// data stays, for Restart.
func (s *Server) Close() error {
	err := s.running.Load().Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listener != nil {
		_ = s.listener.Close() // Serve may not have begun
	}
	return err
}

// Restart stops the server if it runs, and starts another on the same address and
// data. That replaces the field Server, which nothing else may be using meanwhile.
// Users and settings that clients have changed are as at first.
func (s *Server) Restart() error {
	if err := s.Close(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.start(); err != nil || s.addr == "" {
		return err
	}
	return s.listen(s.addr)
}

func (s *Server) start() error {
	server, err := resp.NewServer(s.Store, s.opts)
	if err == nil {
		s.Server = server
		s.running.Store(server)
	}
	return err
}

// RequireAuth sets the password of the user "default", and closes the
// connections so that each must give it.
func (s *Server) RequireAuth(password string) { s.RequireUserAuth("default", password) }

// RequireUserAuth is RequireAuth for any user. From then on "default" is
// disabled, unless it has a password too.
func (s *Server) RequireUserAuth(user, password string) {
	server := s.running.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if user == "default" {
		s.opts.Password = password
	} else {
		s.opts.Users[user] = password
	}
	rule := ">" + password
	if password == "" && user == "default" {
		rule = "nopass"
	}
	s.must(server.SetUser(user, "reset", "on", rule, "~*", "&*", "+@all"))
	if s.opts.Password == "" && len(s.opts.Users) > 0 {
		s.must(server.SetUser("default", "off"))
	}
	server.CloseClientConnections()
}

// ClientTLS returns a configuration that trusts the server's certificate, or nil
// without Options.TLS.
func (s *Server) ClientTLS() *tls.Config {
	if s.tls == nil {
		return nil
	}
	roots := x509.NewCertPool()
	for _, chain := range s.tls.Certificates {
		certificate, err := x509.ParseCertificate(chain.Certificate[0])
		s.must(err)
		roots.AddCert(certificate)
	}
	return &tls.Config{RootCAs: roots}
}

// withCertificate returns a configuration that has one, if need be for loopback.
func withCertificate(config *tls.Config) (*tls.Config, error) {
	if config == nil || len(config.Certificates) > 0 || config.GetCertificate != nil {
		return config, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotAfter: time.Now().AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	config = config.Clone()
	config.Certificates = []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}
	return config, err
}
