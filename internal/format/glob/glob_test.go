package glob

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, s string
		want       bool
	}{
		{"user:*:name", "user:1:2:name", true},
		{"user:*:name", "user:1:names", false},
		{"?", "é", false},
		{"??", "é", true},
		{"[z-a]", "m", true},
		{"[^a-c]", "b", false},
		{"[]", "]", false},
		{"[ab", "b", true},
		{`\*`, "a", false},
		{`a\`, `a\`, true},
		{"*", "", true},
		{"**", "", false},
	} {
		require.Equal(t, c.want, Match(c.pattern, c.s), "%q on %q", c.pattern, c.s)
	}
}

func TestAgreesWithRedis(t *testing.T) {
	redis := redistest.Start(t)
	r := rand.New(rand.NewPCG(1, 2))
	letters := `aab***??[[[]]^--\` + "\x00"
	redis.Do("SET", "b", "")
	if signed := len(redis.Do("KEYS", "[a-\xff]").Items) == 0; signed {
		letters += "\xe9"
	}
	random := func(limit int) string {
		text := make([]byte, r.IntN(limit))
		for i := range text {
			text[i] = letters[r.IntN(len(letters))]
		}
		return string(text)
	}
	for range 500 {
		redis.Do("SET", random(5), "")
	}
	keys := redis.Do("KEYS", "*").Strings()
	for range 4000 {
		pattern := random(9)
		got := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !Match(pattern, key) })
		want := redis.Do("KEYS", pattern).Strings()
		slices.Sort(got)
		slices.Sort(want)
		require.Equal(t, want, got, "%q", pattern)
	}
}

// A matcher that retries every star would never finish this.
func TestManyStars(t *testing.T) {
	pattern, s := strings.Repeat("a*", 2000)+"[b]", strings.Repeat("a", 10_000)
	require.Zero(t, testing.AllocsPerRun(3, func() {
		if Match(pattern, s) {
			t.Error("matched without a b")
		}
	}))
	require.True(t, Match(pattern, s+"b"))
}

// tryAll follows every way to match each star.
func tryAll(pattern, s string) bool {
	switch {
	case pattern == "":
		return s == ""
	case pattern[0] == '*':
		return tryAll(pattern[1:], s) || (s != "" && tryAll(pattern, s[1:]))
	case s == "":
		return false
	}
	width, ok := matchToken(pattern, s[0])
	return ok && tryAll(pattern[width:], s[1:])
}

func FuzzMatch(f *testing.F) {
	f.Add(`*a?[^b-]\*`, `xa[]\*?`)
	f.Add("*ab*c", "aabbc")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		require.True(t, Match(Escape(s), s))
		require.Equal(t, pattern == s, Match(Escape(pattern), s))
		if s != "" && len(pattern)+len(s) < 24 {
			require.Equal(t, tryAll(pattern, s), Match(pattern, s))
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	for _, pattern := range []string{"user:*", "*:profile", "user:[0-9]*:p?ofile"} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				Match(pattern, "user:1234567:profile")
			}
		})
	}
}
