package command

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred"
)

// A dialogue is lines of commands, each with its last reply on one line. A line
// that starts with "3 " is in RESP3.
type dialogue [][2]string

func (d dialogue) check(t *testing.T, opts inred.Options) {
	c, _ := newCall(t, opts)
	for _, step := range d {
		var line string
		line, c.RESP3 = strings.CutPrefix(step[0], "3 ")
		assert.Equal(t, step[1], strings.Join(strings.Fields(c.play(line)), " "), step[0])
	}
}

var tdigestScript = []string{
	"tdigest.create t compression 1; tdigest.add t 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18; tdigest.merge u 2 t t compression 5 override",
	"tdigest.create t; tdigest.add t 1 2; tdigest.quantile t 0.5; tdigest.cdf t 1; tdigest.rank t 1; tdigest.revrank t 1; tdigest.min t",
	"tdigest.create t; tdigest.add t 1; tdigest.byrank t 0; tdigest.byrevrank t 0; tdigest.trimmed_mean t 0 1; tdigest.max t; tdigest.reset t; tdigest.info t",
}

func TestTDigests(t *testing.T) {
	const bad, wrongType = "-ERR T-Digest: ", "-" + string(errWrongType)
	dialogue{
		{"tdigest.add t 1", bad + "key does not exist"},
		{"tdigest.quantile t x", bad + "key does not exist"},
		{"tdigest.create t compression", "-ERR wrong number of arguments for 'tdigest.create' command"},
		{"tdigest.create t size 1", bad + "wrong keyword"},
		{"tdigest.create t compression 1.5", bad + "error parsing compression parameter"},
		{"tdigest.create t compression 0", bad + "compression parameter needs to be a positive integer"},
		{"tdigest.create t compression 100000000000", bad + "allocation failed"},
		{"tdigest.create t", "+OK"},
		{"tdigest.create t", bad + "key already exists"},
		{"tdigest.create t size 1", bad + "key already exists"},
		{"type t", "+TDIS-TYPE"},
		{"set text v; tdigest.create text", wrongType},
		{"tdigest.cdf text x", wrongType},

		{"tdigest.min t", "$3 nan"},
		{"3 tdigest.quantile t 0.5", "*1 ,nan"},
		{"tdigest.rank t 1", "*1 :-2"},
		{"tdigest.add t 1 nan", bad + "error parsing val parameter"},
		{"tdigest.add t 1 -inf", bad + "val parameter needs to be a finite number"},
		{"tdigest.add t 10 20 30 40 50", "+OK"},
		{"tdigest.quantile t 1 0 0.5", "*3 $2 50 $2 10 $2 30"},
		{"tdigest.quantile t 1.1", bad + "quantile should be in [0,1]"},
		{"tdigest.quantile t x", bad + "error parsing quantile"},
		{"3 tdigest.cdf t -inf 30 31", "*3 ,0 ,0.5 ,0.6"},
		{"tdigest.rank t 0 10 50 60", "*4 :-1 :0 :4 :5"},
		{"tdigest.revrank t 0 10 50 60", "*4 :5 :4 :0 :-1"},
		{"tdigest.rank t nan", bad + "error parsing value"},
		{"3 tdigest.byrank t 0 4 5", "*3 ,10 ,50 ,inf"},
		{"tdigest.byrevrank t 1 5", "*2 $2 40 $4 -inf"},
		{"tdigest.byrank t -1", bad + "rank needs to be non negative"},
		{"tdigest.byrank t 0.5", bad + "error parsing rank"},
		{"3 tdigest.max t", ",50"},
		{"tdigest.trimmed_mean t 0.2 1", "$2 35"},
		{"tdigest.trimmed_mean t 0 2", bad + "low_cut_percentile and high_cut_percentile should be in [0,1]"},
		{"tdigest.trimmed_mean t 0.5 0.5", bad + "low_cut_percentile should be lower than high_cut_percentile"},

		{"tdigest.merge u x t", bad + "error parsing numkeys"},
		{"tdigest.merge u 0 t", bad + "numkeys needs to be a positive integer"},
		{"tdigest.merge u 2 t", "-ERR wrong number of arguments for 'tdigest.merge' command"},
		{"tdigest.merge u 1 t compression", "-ERR wrong number of arguments for 'tdigest.merge' command"},
		{"tdigest.merge u 1 t now", bad + "wrong keyword"},
		{"tdigest.merge u 2 t u", bad + "key does not exist"},
		{"tdigest.merge u 1 text", wrongType},
		{"tdigest.merge text 1 t", wrongType},
		{"exists u", ":0"},
		{"tdigest.merge u 2 t t; tdigest.merge u 1 u; tdigest.rank u inf", "*1 :20"},
		{"tdigest.merge u 1 t override; tdigest.rank u inf", "*1 :5"},
		{strings.Repeat("tdigest.merge u 3 u u u; ", 40) + "tdigest.merge u 3 u u u", bad + "overflow detected"},
		{"3 tdigest.merge u 1 t compression 7 override; tdigest.merge u 1 t; tdigest.reset u; tdigest.info u",
			"%9 +Compression :7 +Capacity :52 +Merged nodes :0 +Unmerged nodes :0 +Merged weight :0 +Unmerged weight :0 " +
				"+Observations :0 +Total compressions :0 +Memory usage :0"},
	}.check(t, inred.Options{})
}

func TestDigestStaysWithinTheBound(t *testing.T) {
	dialogue{
		{"tdigest.create t compression 10000; tdigest.add t 1", "+OK"},
		{"tdigest.add t" + strings.Repeat(" 2", 50_000), "-OOM command not allowed when used memory > 'maxmemory'."},
		{"tdigest.max t", "$1 1"},
	}.check(t, inred.Options{MaxMemory: 256 << 10})
}
