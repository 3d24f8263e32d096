package command

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/inred-go/inred"
)

var countingScript = []string{
	"topk.reserve t 2 8 3 0.9; topk.add t a b c; topk.incrby t a 5 d 9; topk.query t a; topk.count t a; topk.list t withcount; topk.info t",
	"cms.initbydim a 20 3; cms.initbyprob b 0.1 0.2; cms.incrby a x 5 y 1; cms.merge b 2 a b weights 2 1; cms.query b x; cms.info b",
}

// The texts and shapes are RedisBloom's.
func TestTopKAndCountMin(t *testing.T) {
	const wrongType, badDecay = "-" + string(errWrongType), "-TopK: invalid decay value. must be '<= 1' & '> 0'"
	badIncrement := "-" + strings.Join(strings.Fields(string(errTopKIncrement)), " ")
	c, _ := newCall(t, inred.Options{})
	c.play("set text v")
	for _, step := range [][3]string{
		{"topk.reserve t 0", "-TopK: invalid k"},
		{"topk.reserve t 1 0 1 1", "-TopK: invalid width"},
		{"topk.reserve t 1 1 x 1", "-TopK: invalid depth"},
		{"topk.reserve t 1 1 1 0", badDecay},
		{"topk.reserve t 1 1 1 nan", badDecay},
		{"topk.reserve t 1 1", "-ERR wrong number of arguments for 'topk.reserve' command"},
		{"topk.reserve t 4294967295", "-ERR Insufficient memory to create topk data structure"},
		{"topk.reserve text 0", "-TopK: key already exists"},
		{"topk.add t a", "-TopK: key does not exist"},
		{"topk.incrby t a -1", "-TopK: key does not exist"},
		{"topk.incrby text a -1", wrongType},
		{"topk.list text", wrongType},
		{"topk.reserve t 3", "+OK"},
		{"topk.reserve t 3", "-TopK: key already exists"},
		{"topk.info t", "*8 +k :3 +width :8 +depth :7 +decay $3 0.9", "%4 +k :3 +width :8 +depth :7 +decay ,0.9"},
		{"topk.list t", "*0"},
		{"topk.incrby t bar 3 baz 6 42 2", "*3 $-1 $-1 $-1"},
		{"topk.incrby t 42 8 xyzzy 4", "*2 $-1 $3 bar"},
		{"topk.incrby t baz 1 baz 100001 baz 1", "*2 $-1 " + badIncrement},
		{"topk.incrby t baz -5", "*1 " + badIncrement},
		{"topk.add t bar", "*1 $5 xyzzy"},
		{"topk.count t bar baz 42 xyzzy none", "*5 :4 :7 :10 :4 :0"},
		{"topk.query t bar xyzzy", "*2 :1 :0", "*2 #t #f"},
		{"topk.list t", "*3 $2 42 $3 baz $3 bar"},
		{"topk.list t WithCount", "*6 $2 42 :10 $3 baz :7 $3 bar :4", "*6 $2 42 :10 $3 baz :7 $3 bar :4"},
		{"topk.list t counts", "-WITHCOUNT keyword expected"},
		{"scan 0 count 100000 type topk-type", "*2 $1 0 *1 $1 t"},

		{"cms.initbydim a 0 1", "-CMS: invalid width"},
		{"cms.initbydim a 1 x", "-CMS: invalid depth"},
		{"cms.initbydim a 8589934592 8589934592", "-CMS: invalid init arguments"},
		{"cms.initbyprob a 1 0.1", "-CMS: invalid overestimation value"},
		{"cms.initbyprob a 0.1 0", "-CMS: invalid prob value"},
		{"cms.initbyprob a 1e-19 0.9", "-CMS: invalid init arguments"},
		{"cms.initbydim text 1 1", "-CMS: key already exists"},
		{"cms.incrby a x y", "-CMS: key does not exist"},
		{"cms.query text x", wrongType},
		{"cms.initbyprob a 0.001 0.01; cms.initbydim weights 2000 7; cms.initbydim small 20 7", "+OK"},
		{"cms.incrby a x 5 y 2 x 1", "*3 :5 :2 :6"},
		{"cms.incrby a x 1 y z", "-CMS: Cannot parse number"},
		{"cms.incrby a x 1 y -1", "-CMS: Number cannot be negative"},
		{"cms.incrby a x 1 y 9223372036854775799", "-CMS: INCRBY overflow"},
		{"cms.incrby a x 1 y", "-ERR wrong number of arguments for 'cms.incrby' command"},
		{"cms.info a", "*6 +width :2000 +depth :7 +count :8", "%3 +width :2000 +depth :7 +count :8"},
		{"expire weights 100; cms.merge weights 2 a a; ttl weights", ":100"},
		{"cms.merge a 2 a weights weights -1 3; cms.query a x y z", "*3 :30 :10 :0"},
		{"cms.merge a 1 weights; cms.query a x", "*1 :12"},
		{"cms.merge a 1 a weights -1", "-CMS: MERGE overflow"},
		{"cms.merge a 1 small", "-CMS: width/depth is not equal"},
		{"cms.merge a 1 none", "-CMS: key does not exist"},
		{"cms.merge none x a", "-CMS: key does not exist"},
		{"cms.merge a 1 text", wrongType},
		{"cms.merge a x a", "-CMS: invalid numkeys"},
		{"cms.merge a 0 a", "-CMS: Number of keys must be positive"},
		{"cms.merge a 2 a", "-CMS: wrong number of keys"},
		{"cms.merge a 3 a weights 1 1", "-CMS: wrong number of keys/weights"},
		{"cms.merge a 1 a weights x", "-CMS: invalid weight value"},
	} {
		for i, want := range step[1:] {
			c.RESP3 = i == 1
			if want != "" {
				assert.Equal(t, want, strings.Join(strings.Fields(c.play(step[0])), " "), step[0])
			}
		}
	}
}
