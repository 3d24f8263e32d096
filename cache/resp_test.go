package cache_test

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/cache"
	"github.com/inred-go/inred/resp/resptest"
)

func TestGETShowsAValueThatHasACodec(t *testing.T) {
	server := resptest.NewServer(t)
	coded := newKeyed(t, server.Store, cache.KeyedOptions[int, []string]{Namespace: "names", Codec: cache.JSON[[]string]{}})
	require.NoError(t, coded.Set(42, []string{"ada"}))
	require.NoError(t, newCache(t, server.Store, cache.Options[int]{Namespace: "bare"}).Set("k", 1))
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Addr())
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))

	_, err = io.WriteString(conn, "GET names:42\r\nMULTI\r\nGET names:42\r\nEXEC\r\nGET bare:k\r\n")
	require.NoError(t, err)
	const want = "$7\r\n[\"ada\"]\r\n+OK\r\n+QUEUED\r\n*1\r\n$7\r\n[\"ada\"]\r\n-WRONGTYPE"
	got := make([]byte, len(want))
	_, err = io.ReadFull(conn, got)
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
}
