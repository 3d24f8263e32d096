package differential

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each script has what would excuse a difference elsewhere, and then an answer
// that the Store is made to get wrong.
func TestExcusesCoverNoOtherFault(t *testing.T) {
	const (
		invalid = "-INVALIDOBJ Corrupted HLL object detected"
		tie     = "GEOADD g 1 1 a 1 1 b 2 2 c 3 3 d 179.9 0 e\n"
		search  = "GEOSEARCH g FROMLONLAT 0 0 BYRADIUS 400 km ASC"
	)
	r := startRedis(t)
	r.transcribe([]step{newStep(command{"HSET", "h", "f", "v"})})
	restore := command{"RESTORE", "h", "0", r.client.do("DUMP", "h").text}.String() + "\n"
	for name, c := range map[string]struct{ script, command, answer string }{
		"a sound sketch":                  {"PFADD p a\nPFCOUNT p", "pfcount", invalid},
		"another sketch is damaged":       {"PFADD p a\nPFADD q a\nAPPEND q a\nPFCOUNT p", "pfcount", invalid},
		"an edit that does no damage":     {"PFADD p a\nSETRANGE p 0 H\nPFCOUNT p", "pfcount", invalid},
		"a place is missing":              {tie + search, "geosearch", `*["a" "b"]`},
		"a place is too far":              {tie + search, "geosearch", `*["a" "b" "c" "d"]`},
		"a place comes twice":             {tie + search, "geosearch", `*["a" "a" "c"]`},
		"places out of order":             {tie + search, "geosearch", `*["c" "a" "b"]`},
		"a wrong distance":                {tie + search + " COUNT 1 WITHDIST", "geosearch", `*[*["b" "157.0000"]]`},
		"a search in a transaction":       {tie + "MULTI ; " + search + " ; EXEC", "geosearch", "*[]"},
		"another key was restored":        {restore + "HSET k f v\nOBJECT ENCODING k", "object|encoding", `"hashtable"`},
		"restored with short elements":    {restore + "OBJECT ENCODING h", "object|encoding", `"hashtable"`},
		"another key was sorted":          {"RPUSH l 1\nSORT l\nZADD z 1 " + strings.Repeat("x", 65) + "\nOBJECT ENCODING z", "object|encoding", `"listpack"`},
		"another sketch has been counted": {"PFADD p a\nPFCOUNT p\nSET k a\nAPPEND k b\nOBJECT ENCODING k", "object|encoding", `"embstr"`},
	} {
		t.Run(name, func(t *testing.T) {
			episodes, err := parseEpisodes("# example\n" + c.script)
			require.NoError(t, err)
			transcript := r.transcribe(episodes[0].steps)
			_, fault := judge(t, transcript, differences, newTally())
			require.Nil(t, fault)
			_, fault = judge(t, transcript, differences, newTally(), func(o *outcome) {
				for i, cmd := range o.asked {
					if cmd.name() == c.command {
						o.answers[i] = c.answer
					}
				}
			})
			assert.NotNil(t, fault)
		})
	}
}

func TestAnExcuseThatIsUsedTooOftenFails(t *testing.T) {
	n := newTally()
	n.commands = 50_000
	require.Empty(t, n.overused())
	n.excused["Places"] = 500
	assert.Equal(t, []string{"Places"}, n.overused())
}
