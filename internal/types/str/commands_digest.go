package str

import (
	"fmt"
	"strings"

	"github.com/inred-go/inred/internal/base/xxh3"
	"github.com/inred-go/inred/internal/engine/keyspace"
	"github.com/inred-go/inred/internal/types"
)

// IfDEq and IfDNe are IfEq and IfNe for a string's digest.
const (
	IfDEq = types.IfEq << 2
	IfDNe = types.IfNe << 2
)

const digestLen = 16

// ErrDigest means that a digest to compare with has the wrong length.
var ErrDigest = types.Invalid("a digest has 16 hexadecimal digits")

func digestOf(text string) string { return fmt.Sprintf("%0*x", digestLen, xxh3.String(text)) }

// Digest returns the hash of a key's string.
func Digest(s *keyspace.Scope, key string) (string, error) {
	return s.View(key, func(e *keyspace.Entry) (string, error) {
		text, err := e.View()
		if err != nil {
			return "", err
		} else if e == nil {
			return "", keyspace.ErrNotFound
		}
		return digestOf(text), nil
	})
}

// digestAllows is allows for IfDEq and IfDNe.
func digestAllows(c types.Condition, e *keyspace.Entry, digest string) (bool, error) {
	text, err := e.View()
	switch {
	case err != nil:
		return false, err
	case e == nil:
		return c == IfDNe, nil
	case len(digest) != digestLen:
		return false, ErrDigest
	}
	return strings.EqualFold(digestOf(text), digest) == (c == IfDEq), nil
}
