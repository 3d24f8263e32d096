package resp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
)

func TestAClusterOfOneNode(t *testing.T) {
	s := resptest.NewServer(t)
	p := overTCP(t, s)
	require.Contains(t, p.do("CLUSTER NODES"), fmt.Sprint(p.do("CLUSTER MYID"), " ", s.Addr(), "@"))
	// 0x31C3 is the check value of CRC-16/XMODEM.
	for _, key := range []string{"123456789", "a{123456789}b", "{123456789}{b}"} {
		p.expect("CLUSTER KEYSLOT "+key, fmt.Sprint(":", 0x31C3))
	}
	require.NotEqual(t, p.do("CLUSTER KEYSLOT {}a"), p.do("CLUSTER KEYSLOT {}b"))
}
