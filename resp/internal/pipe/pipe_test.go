package pipe

import (
	"bytes"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBytesOutliveTheWriter(t *testing.T) {
	a, b := New()
	want := bytes.Repeat([]byte("0123456"), Capacity)
	go func() {
		_, err := a.Write(want)
		assert.NoError(t, err)
		assert.NoError(t, a.Close())
	}()
	got, err := io.ReadAll(b)
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got))

	_, err = b.Write(want[:1])
	require.NoError(t, err)
	_, err = b.Write(want[:1])
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.Zero(t, b.TryWrite(want))
	_, err = a.Read(got)
	require.ErrorIs(t, err, net.ErrClosed)
}

func TestDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := New()
		defer a.Close()
		start, buf := time.Now(), make([]byte, Capacity+1)

		require.NoError(t, a.SetDeadline(start.Add(time.Second)))
		n, err := a.Write(buf)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		require.Equal(t, Capacity, n)
		require.Zero(t, a.TryWrite(buf))

		// A deadline may move either way during a wait.
		for _, moved := range []time.Duration{5 * time.Second, 2 * time.Second} {
			start = time.Now()
			require.NoError(t, a.SetReadDeadline(start.Add(3*time.Second)))
			time.AfterFunc(time.Second, func() { assert.NoError(t, a.SetReadDeadline(start.Add(moved))) })
			_, err = a.Read(buf)
			require.ErrorIs(t, err, os.ErrDeadlineExceeded)
			require.Equal(t, moved, time.Since(start))
		}

		require.NoError(t, a.SetDeadline(time.Time{}))
		time.AfterFunc(time.Hour, func() { assert.NoError(t, b.Close()) })
		_, err = a.Read(buf)
		require.Equal(t, io.EOF, err)
	})
}
