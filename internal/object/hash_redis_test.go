package object

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

// A transcript is commands beside our answers, for Redis to check in one go.
type transcript struct {
	commands [][]string
	answers  []string
}

func (s *transcript) expect(answer any, command ...[]string) {
	s.commands = append(s.commands, slices.Concat(command...))
	s.answers = append(s.answers, fmt.Sprint(answer))
}

func (s *transcript) verify(t *testing.T, server *redistest.Server) {
	server.Do("FLUSHALL")
	for i, reply := range server.Pipeline(s.commands) {
		want := reply.Text
		if texts := reply.Strings(); reply.Kind == redistest.Array {
			if name := s.commands[i][0]; name[0] == 'S' || name == "HKEYS" {
				slices.Sort(texts)
			}
			want = fmt.Sprint(texts)
		}
		require.Equal(t, want, s.answers[i], "%q", s.commands[max(i-8, 0):i+1])
	}
}

func startWithLimits(t *testing.T, lim *Limits) *redistest.Server {
	return redistest.Start(t,
		"--hash-max-listpack-entries", strconv.Itoa(lim.HashEntries), "--hash-max-listpack-value", strconv.Itoa(lim.HashValue),
		"--set-max-listpack-entries", strconv.Itoa(lim.SetEntries), "--set-max-listpack-value", strconv.Itoa(lim.SetValue),
		"--set-max-intset-entries", strconv.Itoa(lim.SetIntegers))
}

func words(texts ...string) []string { return texts }

func zeroOrOne(b bool) int { return map[bool]int{true: 1}[b] }

func answerOrError[T any](answer T, err error) string {
	if err != nil {
		return "ERR " + err.Error()
	}
	return fmt.Sprint(answer)
}

func TestHashAgainstRedis(t *testing.T) {
	for _, lim := range []*Limits{{}, {HashEntries: 3, HashValue: 19}, {HashEntries: 9, HashValue: 64}} {
		server := startWithLimits(t, lim)
		for seed := range uint64(150) {
			var script transcript
			random, h := rand.New(rand.NewPCG(seed, 2)), new(Hash)
			for range 25 {
				if hashCommand(&script, random, h, lim); h.Len() == 0 {
					h = new(Hash)
					continue
				}
				script.expect(h.Encoding(), words("OBJECT", "ENCODING", "h"))
			}
			script.expect(slices.Sorted(slices.Values(h.Fields())), words("HKEYS", "h"))
			script.verify(t, server)
		}
	}
}

// hashCommand runs a random command on h, and adds it to the script.
func hashCommand(script *transcript, random *rand.Rand, h *Hash, lim *Limits) {
	fields := drawTexts(random, 10, 1)
	var pairs []string
	for _, field := range fields {
		pairs = append(pairs, field, edgeTexts[random.IntN(25)])
	}
	list := words("FIELDS", strconv.Itoa(len(fields)))
	now := time.Now().UnixMilli()
	at := []int64{1, 4e12, 5e12, MaxFieldDeadline}[random.IntN(4)]
	atText, codes := strconv.FormatInt(at, 10), make([]int64, len(fields))
	switch random.IntN(11) {
	case 0:
		script.expect(h.SetPairs(pairs, lim), words("HSET", "h"), pairs)
	case 1:
		script.expect(zeroOrOne(h.Add(pairs[0], pairs[1], lim)), words("HSETNX", "h"), pairs[:2])
	case 2:
		script.expect(answerOrError(h.IncrBy(fields[0], -5, lim)), words("HINCRBY", "h", fields[0], "-5"))
	case 3:
		delta := words("0.1", "1e30", "inf", "x")[random.IntN(4)]
		script.expect(answerOrError(h.IncrByFloat(fields[0], delta, lim)), words("HINCRBYFLOAT", "h", fields[0], delta))
	case 4:
		values, _ := h.GetDelete(fields)
		script.expect(values, words("HGETDEL", "h"), list, fields)
	case 5, 6:
		cond := DeadlineIf(random.IntN(5))
		for i, field := range fields {
			codes[i] = int64(h.SetDeadline(field, at, now, cond))
		}
		script.expect(codes, words("HPEXPIREAT", "h", atText), [][]string{nil, {"NX"}, {"XX"}, {"GT"}, {"LT"}}[cond], list, fields)
	case 7:
		for i, field := range fields {
			codes[i] = int64(h.Persist(field))
		}
		script.expect(codes, words("HPERSIST", "h"), list, fields)
	case 8:
		k := random.IntN(3)
		values, _ := h.GetEx(fields, []FieldTTL{{}, PersistFields(), ExpireFieldsAt(at, now)}[k])
		script.expect(values, words("HGETEX", "h"), [][]string{nil, {"PERSIST"}, {"PXAT", atText}}[k], list, fields)
	default:
		k, cond := random.IntN(3), FieldsIf(random.IntN(3))
		done := h.SetEx(pairs, cond, []FieldTTL{{}, PersistFields(), ExpireFieldsAt(at, now)}[k], lim)
		script.expect(zeroOrOne(done), words("HSETEX", "h"), [][]string{nil, {"FNX"}, {"FXX"}}[cond],
			[][]string{{"KEEPTTL"}, nil, {"PXAT", atText}}[k], list, pairs)
	}
	for i, field := range fields {
		codes[i] = h.Deadline(field)
	}
	script.expect(codes, words("HPEXPIRETIME", "h"), list, fields)
}

func TestSetAgainstRedis(t *testing.T) {
	for _, lim := range []*Limits{
		{}, {SetEntries: 5, SetValue: 64}, {SetIntegers: 3, SetEntries: 2, SetValue: 64},
		{SetIntegers: 9, SetEntries: 6, SetValue: 5}, {SetIntegers: 512, SetEntries: 128, SetValue: 64},
	} {
		server := startWithLimits(t, lim)
		for seed := range uint64(120) {
			var script transcript
			random, sets, keys := rand.New(rand.NewPCG(seed, 3)), make(Sets, 3), words("a", "b", "c")
			for range 12 {
				i, members := random.IntN(3), drawTexts(random, []int{5, 14, 17, 26}[seed%4], 1)
				if sets[i] == nil {
					sets[i] = new(Set)
				}
				if random.IntN(4) > 0 {
					script.expect(sets[i].AddAll(members, lim), words("SADD", keys[i]), members)
				} else {
					script.expect(sets[i].Remove(members...), words("SREM", keys[i]), members)
				}
				if sets[i].Len() == 0 {
					sets[i] = nil
					continue
				}
				script.expect(sets[i].Encoding(), words("OBJECT", "ENCODING", keys[i]))
			}
			n := 1 + random.IntN(3)
			sets, keys = sets[:n], keys[:n]
			script.expect(sets.IntersectionLen(2), words("SINTERCARD", strconv.Itoa(n)), keys, words("LIMIT", "2"))
			for name, result := range map[string]*Set{"SUNION": sets.Union(lim), "SINTER": sets.Intersection(lim), "SDIFF": sets.Difference(lim)} {
				script.expect(slices.Sorted(result.All()), words(name), keys)
				script.expect(result.Len(), words(name+"STORE", "out"), keys)
				if result.Len() > 0 && lim.SetIntegers == 512 && name != "SDIFF" {
					script.expect(result.Encoding(), words("OBJECT", "ENCODING", "out"))
				}
			}
			script.verify(t, server)
		}
	}
}
