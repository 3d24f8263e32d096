package hash

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/inred-go/inred/internal/engine/value"
	"github.com/inred-go/inred/internal/types"
	"github.com/inred-go/inred/internal/types/internal/typetest"
)

func zeroOrOne(b bool) int { return map[bool]int{true: 1}[b] }

func answerOrError[T any](answer T, err error) string {
	if err != nil {
		return "ERR " + err.Error()
	}
	return fmt.Sprint(answer)
}

func TestHashAgainstRedis(t *testing.T) {
	for _, lim := range []*value.Limits{{}, {HashEntries: 3, HashValue: 19}, {HashEntries: 9, HashValue: 64}} {
		server := typetest.StartWithLimits(t, lim)
		for seed := range uint64(150) {
			var script typetest.Transcript
			random, h := rand.New(rand.NewPCG(seed, 2)), new(Hash)
			for range 25 {
				if hashCommand(&script, random, h, lim); h.Len() == 0 {
					h = new(Hash)
					continue
				}
				script.Expect(h.Encoding(), typetest.Words("OBJECT", "ENCODING", "h"))
			}
			script.Expect(slices.Sorted(slices.Values(h.Fields())), typetest.Words("HKEYS", "h"))
			script.Verify(t, server)
		}
	}
}

// hashCommand runs a random command on h, and adds it to the script.
func hashCommand(script *typetest.Transcript, random *rand.Rand, h *Hash, lim *value.Limits) {
	fields := typetest.DrawTexts(random, 10, 1)
	var pairs []string
	for _, field := range fields {
		pairs = append(pairs, field, typetest.EdgeTexts[random.IntN(25)])
	}
	list := typetest.Words("FIELDS", strconv.Itoa(len(fields)))
	now := time.Now().UnixMilli()
	at := []int64{1, 4e12, 5e12, MaxFieldDeadline}[random.IntN(4)]
	atText, codes := strconv.FormatInt(at, 10), make([]int64, len(fields))
	switch random.IntN(11) {
	case 0:
		script.Expect(h.SetPairs(pairs, lim), typetest.Words("HSET", "h"), pairs)
	case 1:
		script.Expect(zeroOrOne(h.Add(pairs[0], pairs[1], lim)), typetest.Words("HSETNX", "h"), pairs[:2])
	case 2:
		script.Expect(answerOrError(h.IncrBy(fields[0], -5, lim)), typetest.Words("HINCRBY", "h", fields[0], "-5"))
	case 3:
		delta := typetest.Words("0.1", "1e30", "inf", "x")[random.IntN(4)]
		script.Expect(answerOrError(h.IncrByFloat(fields[0], delta, lim)), typetest.Words("HINCRBYFLOAT", "h", fields[0], delta))
	case 4:
		values, _ := h.GetDelete(fields)
		script.Expect(values, typetest.Words("HGETDEL", "h"), list, fields)
	case 5, 6:
		cond := random.IntN(5)
		for i, field := range fields {
			codes[i] = int64(h.SetDeadline(field, at, now, types.Condition(1<<cond>>1)))
		}
		script.Expect(codes, typetest.Words("HPEXPIREAT", "h", atText), [][]string{nil, {"NX"}, {"XX"}, {"GT"}, {"LT"}}[cond], list, fields)
	case 7:
		for i, field := range fields {
			codes[i] = int64(h.Persist(field))
		}
		script.Expect(codes, typetest.Words("HPERSIST", "h"), list, fields)
	case 8:
		k := random.IntN(3)
		values, _ := h.GetEx(fields, []FieldTTL{{}, PersistFields(), ExpireFieldsAt(at, now)}[k])
		script.Expect(values, typetest.Words("HGETEX", "h"), [][]string{nil, {"PERSIST"}, {"PXAT", atText}}[k], list, fields)
	default:
		k, cond := random.IntN(3), types.Condition(random.IntN(3))
		done := h.SetEx(pairs, cond, []FieldTTL{{}, PersistFields(), ExpireFieldsAt(at, now)}[k], lim)
		script.Expect(zeroOrOne(done), typetest.Words("HSETEX", "h"), [][]string{nil, {"FNX"}, {"FXX"}}[cond],
			[][]string{{"KEEPTTL"}, nil, {"PXAT", atText}}[k], list, pairs)
	}
	for i, field := range fields {
		codes[i] = h.Deadline(field)
	}
	script.Expect(codes, typetest.Words("HPEXPIRETIME", "h"), list, fields)
}
