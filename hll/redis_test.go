package hll

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

// elements returns n random strings of 0 to 40 bytes.
func elements(rng *rand.Rand, n int) []string {
	out := make([]string, n)
	for i := range out {
		b := make([]byte, rng.IntN(41))
		for j := range b {
			b[j] = byte(rng.Uint32())
		}
		out[i] = string(b)
	}
	return out
}

func marshal(s *Sketch) Bytes {
	b, _ := s.MarshalBinary()
	return b
}

func setLimit(t *testing.T, redis *redistest.Server, limit int) {
	require.Equal(t, "OK", redis.Do("CONFIG", "SET", "hll-sparse-max-bytes", strconv.Itoa(max(limit, 0))).Text)
}

func TestAddAgainstRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{-1, 20, 100, DefaultSparseLimit, 20000} {
		setLimit(t, redis, limit)
		key := fmt.Sprint(limit)
		var s Sketch
		s.SetSparseLimit(limit)
		b := Empty()
		redis.Do("PFADD", key)
		require.Equal(t, redis.Do("GET", key).Text, string(b))

		for step := range 300 {
			batch := elements(rng, 1+step*step/400)
			var changed, changedBytes bool
			for _, e := range batch {
				changed = s.AddString(e) || changed
			}
			require.Equal(t, !changed, b.Covers(batch...))
			b, changedBytes, _ = b.Add(limit, batch...)
			require.True(t, b.Covers(batch...))
			want := redis.Do(append([]string{"PFADD", key}, batch...)...).Int == 1
			require.Equal(t, []bool{want, want}, []bool{changed, changedBytes})
			if step%3 == 0 {
				n, err := b.CacheCount()
				require.NoError(t, err)
				want := uint64(redis.Do("PFCOUNT", key).Int)
				require.Equal(t, []uint64{want, want}, []uint64{n, s.CacheCount()})
			}
			held := redis.Do("GET", key).Text
			require.Equal(t, held, string(b), "limit %d, step %d", limit, step)
			require.Equal(t, held, string(marshal(&s)), "limit %d, step %d", limit, step)
		}
	}
}

func TestTurnsDenseWithTheSameElementAsRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(3, 4))
	for key := range 10 {
		var s Sketch
		var last string
		before := []string{"PFADD", fmt.Sprint(key)}
		for ; !s.Dense(); s.AddString(last) {
			before, last = append(before, last), fmt.Sprint(rng.Uint64())
		}
		redis.Do(append(before[:2:2], before[3:]...)...)
		require.LessOrEqual(t, redis.Do("STRLEN", before[1]).Int, int64(DefaultSparseLimit))
		redis.Do("PFADD", before[1], last)
		require.Equal(t, string(marshal(&s)), redis.Do("GET", before[1]).Text)
	}
}

func TestMergeAgainstRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(5, 6))
	for round := range 150 {
		limit := []int{DefaultSparseLimit, 300, 20000}[round%3]
		setLimit(t, redis, limit)
		var keys []string
		var sketches []*Sketch
		var forms []Bytes
		for i := range 1 + rng.IntN(4) {
			s := new(Sketch)
			s.SetSparseLimit(limit)
			for range rng.IntN(2 << rng.IntN(13)) {
				s.AddString(strconv.Itoa(rng.IntN(20000)))
			}
			if rng.IntN(2) == 0 {
				s.CacheCount()
			}
			keys, sketches, forms = append(keys, fmt.Sprint(i)), append(sketches, s), append(forms, marshal(s))
			redis.Do("SET", keys[i], string(forms[i]))
		}

		want := uint64(redis.Do(append([]string{"PFCOUNT", "missing"}, keys...)...).Int)
		n, err := CountUnion(forms...)
		require.NoError(t, err)
		require.Equal(t, []uint64{want, want}, []uint64{n, sketches[0].CountUnion(sketches[1:]...)})

		redis.Do(append([]string{"PFMERGE"}, keys...)...)
		held := redis.Do("GET", keys[0]).Text
		merged, err := forms[0].Merge(limit, forms[round%2:]...)
		require.NoError(t, err)
		require.Equal(t, held, string(merged), "round %d", round)

		for _, other := range sketches {
			sketches[0].Merge(other)
		}
		require.Equal(t, want, sketches[0].Count())
		if len(sketches) <= 2 {
			require.Equal(t, held, string(marshal(sketches[0])), "round %d", round)
		}
	}
}

func TestGoesOnCountingAfterAMove(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(7, 8))
	for _, n := range []int{10, 1000, 20000} {
		key, first, second := fmt.Sprint(n), elements(rng, n), elements(rng, n)
		redis.Do(append([]string{"PFADD", key}, first...)...)
		var s Sketch
		require.NoError(t, s.UnmarshalBinary([]byte(redis.Do("GET", key).Text)))
		require.EqualValues(t, redis.Do("PFCOUNT", key).Int, s.Count())
		for i := range first {
			require.False(t, s.AddString(first[i]))
			s.AddString(second[i])
		}
		redis.Do("SET", key, string(marshal(&s)))
		require.Zero(t, redis.Do(append([]string{"PFADD", key}, append(first, second...)...)...).Int)
		require.EqualValues(t, s.Count(), redis.Do("PFCOUNT", key).Int)
	}
}

func TestHugeCountsAgainstRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(9, 10))
	for floor := range 47 {
		r := new(ranks)
		for i := range r {
			for r[i] = uint8(floor); r[i] < maxRank && rng.IntN(2) == 0; {
				r[i]++
			}
		}
		s := Sketch{dense: r.packInto(new(dense))}
		redis.Do("SET", "k", string(marshal(&s)))
		require.EqualValues(t, redis.Do("PFCOUNT", "k").Int, s.Count(), "ranks from %d", floor)
	}
}

// Crowded registers make runs split and fuse, which hashed elements seldom do.
func TestCrowdedRunsAgainstRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(11, 12))
	var crowd []string
	for i := 0; len(crowd) < 400; i++ {
		if index, _ := locate([]byte(strconv.Itoa(i))); (index+20)%registers < 40 {
			crowd = append(crowd, strconv.Itoa(i))
		}
	}
	for range 200 {
		command := []string{"PFADD", "k"}
		for range rng.IntN(150) {
			command = append(command, crowd[rng.IntN(len(crowd))])
		}
		b, _, err := Empty().Add(0, command[2:]...)
		require.NoError(t, err)
		require.Equal(t, redis.Pipeline([][]string{{"DEL", "k"}, command, {"GET", "k"}})[2].Text, string(b))
	}
}

func TestErrorsAgainstRedis(t *testing.T) {
	redis := redistest.Start(t)
	for name, c := range damaged() {
		redis.Do("SET", "k", string(c.bytes))
		if reply := redis.Do("PFCOUNT", "k"); c.want == errRank { //nolint:errorlint // the very value
			require.Equal(t, redistest.Integer, reply.Kind, "Redis leaves such a register out of the count")
		} else {
			code, _, _ := strings.Cut(reply.Text, " ")
			require.Equal(t, map[error]string{ErrNotSketch: "WRONGTYPE", ErrCorrupt: "INVALIDOBJ"}[c.want], code, name)
		}
	}
}
