package inspect

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/aof"
	"github.com/inred-go/inred/cache"
)

var (
	screenshots = flag.String("browser", "", "test the page in the chromium on the PATH, and leave screenshots in this `directory`")
	warmUp      = flag.Duration("warm", 5*time.Second, "how long the load runs before -browser looks")
)

// A browser speaks the DevTools protocol over a pipe.
type browser struct {
	t       *testing.T
	to      io.Writer
	from    *bufio.Reader
	session string
	id      int
	origin  string
}

type object = map[string]any

func newBrowser(t *testing.T, origin string) *browser {
	args := []string{
		"--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	commands, to, err := os.Pipe()
	require.NoError(t, err)
	from, replies, err := os.Pipe()
	require.NoError(t, err)
	cmd := exec.Command("chromium", args...)
	cmd.ExtraFiles = []*os.File{commands, replies}
	require.NoError(t, cmd.Start())
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		to.Close() // which makes it quit
		_, _ = io.Copy(io.Discard, from)
		assert.NoError(t, cmd.Wait())
	})
	b := &browser{t: t, to: to, from: bufio.NewReader(from), origin: origin}
	target := b.call("Target.createTarget", object{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true}).SessionID
	for _, domain := range []string{"Log", "Runtime", "Network"} {
		b.call(domain+".enable", nil)
	}
	return b
}

type result struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value any }
}

// call also fails the test for any complaint of the page, and any request elsewhere.
func (b *browser) call(method string, params object) result {
	b.id++
	message := object{"id": b.id, "method": method, "params": params}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	must(b.to.Write(append(must(json.Marshal(message)), 0)))
	for {
		text := must(b.from.ReadBytes(0))
		var reply struct {
			ID     int
			Method string
			Error  any
			Result result
			Params struct{ Request struct{ URL string } }
		}
		require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &reply))
		switch url := reply.Params.Request.URL; {
		case reply.ID == b.id:
			require.Nil(b.t, reply.Error, method)
			return reply.Result
		case reply.Method == "Log.entryAdded" || reply.Method == "Runtime.exceptionThrown":
			b.t.Errorf("%s", text)
		case url != "" && !strings.HasPrefix(url, b.origin) && !strings.HasPrefix(url, "data:"):
			b.t.Errorf("a request for %s", url)
		}
	}
}

func (b *browser) eval(script string) any {
	return b.call("Runtime.evaluate", object{"expression": script, "returnByValue": true}).Result.Value
}

func (b *browser) await(condition string) {
	b.t.Helper()
	for start := time.Now(); b.eval("document.readyState == 'complete' && !!("+condition+")") != true; time.Sleep(50 * time.Millisecond) {
		require.Less(b.t, time.Since(start), 30*time.Second, condition)
	}
}

func (b *browser) open(path string) {
	b.call("Page.navigate", object{"url": b.origin + path})
	b.await("location.href == " + strconv.Quote(b.origin+path))
}

// shoot takes the whole page, wide and narrow, light and dark.
func (b *browser) shoot(name string) {
	for size, width := range map[string]int{"wide": 1440, "narrow": 390} {
		b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 500, "deviceScaleFactor": 1, "mobile": false})
		assert.EqualValues(b.t, width, b.eval("document.documentElement.scrollWidth"), "%s overflows", name)
		for _, scheme := range []string{"light", "dark"} {
			b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
			png := b.call("Page.captureScreenshot", object{"captureBeyondViewport": true}).Data
			require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+size+"-"+scheme+".png"), png, 0o644))
		}
	}
}

// shop keeps a store busy in the way of a small web shop.
func shop(t *testing.T) *Inspector {
	logged := must(aof.Open(t.TempDir(), aof.Options{Store: inred.Options{MaxMemory: 24 << 20, CountHits: true, Policy: inred.Adaptive}}))
	s := logged.Store
	in := New(s, Options{Title: "shop", ShowValues: true, SlowerThan: 5 * time.Millisecond})
	load := func(size int) func(context.Context, string) (string, time.Duration, error) {
		return func(context.Context, string) (string, time.Duration, error) { return strings.Repeat("x", size), 0, nil }
	}
	products := must(cache.New(s, cache.Options[string]{Namespace: "product", TTL: time.Hour, Load: load(600)}))
	users := must(cache.New(s, cache.Options[string]{Namespace: "user", TTL: 5 * time.Minute, MaxKeys: 5000, Load: load(200)}))
	ctx, stop := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		random := rand.New(rand.NewPCG(1, 2))
		popular := rand.NewZipf(random, 1.1, 2, 1e6)
		for round := 0; ctx.Err() == nil; round++ {
			for range 20 + round/50%40 {
				product, user := strconv.FormatUint(1000+popular.Uint64(), 10), strconv.Itoa(random.IntN(8000))
				must(products.Get(context.Background(), product))
				must(users.Get(context.Background(), user))
				use(s, "config:flags")
				switch random.IntN(12) {
				case 0:
					must(s.ZIncrBy("rank:views", 1, product))
				case 1:
					must(s.HSet("cart:"+user, product, "1"))
					must(s.Expire("cart:"+user, 48*time.Hour))
				case 2:
					must(s.XAdd("orders", "user", user, "product", product))
				case 3:
					must(s.SAdd("seen:today", user))
				case 4:
					must(s.RPush(fmt.Sprint("queue:mail:", random.IntN(3)), user))
				default:
					must(0, s.SetEx("session:"+user, strings.Repeat("s", 120), 4*time.Second))
				}
			}
			if round%200 == 0 {
				checkOut(s, round)
			}
			time.Sleep(5 * time.Millisecond)
		}
	})
	require.NoError(t, s.Set("config:flags", `{"checkout": "new"}`))
	time.Sleep(*warmUp)
	must(s.Save(io.Discard))
	t.Cleanup(func() {
		stop()
		wg.Wait()
		assert.NoError(t, s.Close())
	})
	return in
}

func checkOut(s *inred.Store, n int) {
	must(0, s.Atomic([]string{fmt.Sprint("cart:", n)}, func(*inred.Tx) error {
		time.Sleep(12 * time.Millisecond)
		return nil
	}))
}

func TestInABrowser(t *testing.T) {
	if *screenshots == "" {
		t.Skip("needs -browser")
	}
	require.NoError(t, os.MkdirAll(*screenshots, 0o755))
	empty := newStore(t, inred.Options{})
	odd, oddPage := oddStore(t)
	mux := http.NewServeMux()
	mux.Handle("/empty", Handler(empty, Options{}))
	mux.Handle("/odd/", http.StripPrefix("/odd/", oddPage))
	mux.Handle("/debug/inred/", shop(t))
	server := httptest.NewServer(mux)
	defer server.Close()
	b := newBrowser(t, server.URL)

	b.open("/debug/inred/")
	b.shoot("shop")
	b.eval("window.before = document.querySelector('main'); document.querySelector('#hot summary').click()")
	b.await("document.querySelector('main') != before")
	assert.Equal(t, true, b.eval("document.querySelector('#hot .fold').checkVisibility()"), "a refresh leaves a table unfolded")
	b.eval("document.querySelector('input').value = 'cart:*'; document.querySelector('form button').click()")
	b.await("document.querySelector('#matches')")
	b.shoot("search")
	b.eval("document.querySelector('#matches a').click()")
	b.await("document.querySelector('#key')?.textContent.includes('listpack')")
	b.shoot("key")

	b.open("/empty")
	b.shoot("empty")
	require.NoError(t, empty.Set("first", "v"))
	b.await("document.querySelector('#biggest a')?.textContent == 'first'")
	b.eval("document.querySelector('#live').click(); window.before = document.querySelector('main')")
	time.Sleep(2500 * time.Millisecond)
	assert.Equal(t, true, b.eval("document.querySelector('main') == before"), "paused")

	require.NoError(t, odd.SetPolicy(inred.NoEviction))
	require.NoError(t, odd.SetMaxKeys(len(oddKeys)))
	require.ErrorIs(t, odd.Set("one more", ""), inred.ErrOutOfMemory)
	b.open("/odd/")
	b.shoot("odd")
	for i := range oddKeys {
		b.open("/odd/")
		name := b.eval(fmt.Sprintf("{ const a = document.querySelectorAll('#biggest a')[%d]; a.click(); a.textContent }", i))
		b.await("document.querySelector('#key')")
		assert.Equal(t, name, b.eval("document.querySelector('#key h2').textContent"))
		assert.Equal(t, true, b.eval("document.title != 'run' && document.images.length == 0 && document.scripts.length == 1"))
		if i == 0 {
			b.shoot("long")
		}
	}
}
