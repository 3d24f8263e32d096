package stream

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/test/redistest"
)

// A script makes random commands, each with the answer of a Stream. Answers
// are flattened to words, without the times, which differ between the two.
type script struct {
	*rand.Rand
	s        *Stream
	commands [][]string
	answers  []string
}

var epoch = time.UnixMilli(1_700_000_000_000)

func words(parts ...any) string {
	return strings.Join(strings.Fields(fmt.Sprintln(parts...)), " ")
}

var redisErrors = map[error]string{
	ErrIDTooSmall: "equal or smaller", ErrNoGroup: "NOGROUP", ErrGroupExists: "BUSYGROUP",
	ErrIDBelowTop: "XSETID is smaller than the target stream top", ErrIDBelowDeleted: "current max_deleted",
	ErrIDBelowGivenDeleted: "provided max_deleted", ErrEntriesAdded: "entries_added specified",
	ErrInvalidID: "Invalid stream ID", ErrRangeStart: "invalid start ID", ErrRangeEnd: "invalid end ID",
	ErrZeroID: "greater than 0-0", ErrIDsExhausted: "exhausted",
}

func (sc *script) expect(command string, err error, answer ...any) {
	if err != nil {
		answer = []any{err}
	}
	sc.commands = append(sc.commands, strings.Fields(command))
	sc.answers = append(sc.answers, words(answer...))
}

func flatten(r redistest.Reply) string {
	switch r.Kind {
	case redistest.Array:
		var parts []any
		for i := 0; i < len(r.Items); i++ {
			switch name := r.Items[i].Text; name {
			case "radix-tree-nodes", "idle", "idmp-duration", "idmp-maxsize", "pids-tracked",
				"iids-tracked", "iids-added", "iids-duplicates":
				i++
			case "lag": // XSETID can make it -1, which is also Unknown
				if parts = append(parts, name); r.Items[i+1].Int == Unknown {
					i++
				}
			case "inactive":
				i++
				parts = append(parts, r.Items[i].Int >= 0)
			default:
				parts = append(parts, flatten(r.Items[i]))
			}
		}
		return words(parts...)
	case redistest.Error:
		for err, text := range redisErrors {
			if strings.Contains(r.Text, text) {
				return err.Error()
			}
		}
	}
	return r.Text
}

func entryWords(entries ...Entry) (text string) {
	for _, e := range entries {
		if !e.ID.IsZero() {
			text += words(e.ID, strings.Join(e.Fields, " ")) + " "
		}
	}
	return text
}

func known(n int64) string {
	if n == Unknown {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (sc *script) one(options ...string) string { return options[sc.IntN(len(options))] }

// id favours the recent past.
func (sc *script) id() ID {
	if entries := sc.s.Range(ID{}, MaxID(), 0); len(entries) > 0 && sc.IntN(3) > 0 {
		return entries[sc.IntN(len(entries))].ID
	}
	return ID{uint64(max(0, int(sc.s.last.Ms)+2-sc.IntN(12))), sc.Uint64N(3)}
}

func (sc *script) trim() (t Trim, text string) {
	mode := sc.one("=", "~")
	if t.Approx = mode == "~"; sc.IntN(2) == 0 {
		t.MaxLen = sc.IntN(sc.s.Len() + 3)
		t.All = t.MaxLen == 0
		text = words("MAXLEN", mode, t.MaxLen)
	} else {
		t.MinID = sc.id()
		text = words("MINID", mode, t.MinID)
	}
	if t.Approx && sc.IntN(2) == 0 {
		n := sc.IntN(12)
		t.Limit, text = cmp.Or(n, -1), words(text, "LIMIT", n)
	}
	return t, text
}

func (sc *script) add() {
	ms := sc.s.last.Ms + sc.Uint64N(2)
	spelled := sc.one(fmt.Sprint(ms, "-*"), fmt.Sprint(ms+1, "-", sc.IntN(300)), fmt.Sprint(ms, "-1"))
	o, _ := ParseAddID(spelled)
	var trim string
	if sc.IntN(25) == 0 {
		o.Trim, trim = sc.trim()
	}
	value := sc.one("v", "7", "-4000", "007", "9223372036854775807", strings.Repeat("x", 1+sc.IntN(140)))
	fields := strings.Fields(sc.one("a "+value, "a "+value, "1 "+value, "a 1 b "+value))
	id, _, err := sc.s.AddWith(epoch, o, fields...)
	sc.expect(words("XADD s", trim, spelled, strings.Join(fields, " ")), err, id)
}

func (sc *script) position() (p Position, text string) {
	p.After, p.End = sc.id(), sc.IntN(4) == 0
	if sc.IntN(3) == 0 {
		p.After = ID{}
	}
	if text = p.After.String(); p.End {
		text = "$"
	}
	if n := sc.Int64N(sc.s.added+3) - 1; sc.IntN(3) == 0 {
		p.EntriesRead, text = &n, words(text, "ENTRIESREAD", n)
	}
	return p, text
}

func (sc *script) entryCommand() {
	s, a, b, count := sc.s, sc.id(), sc.id(), 1+sc.IntN(20)
	switch sc.IntN(7) {
	case 0:
		sc.expect(words("XRANGE s", a, b, "COUNT", count), nil, entryWords(s.Range(a, b, count)...))
	case 1:
		sc.expect(words("XREVRANGE s", a, b, "COUNT", count), nil, entryWords(s.RevRange(a, b, count)...))
	case 2:
		sc.expect(words("XREAD COUNT", count, "STREAMS s", a), nil, keyed(s.Read(a, count), false))
	case 3, 4:
		sc.expect(words("XDEL s", a, b), nil, s.Delete(a, b))
	case 5:
		t, text := sc.trim()
		n, err := s.Trim(t)
		sc.expect("XTRIM s "+text, err, n)
	case 6:
		// Going back would reuse IDs, which Redis's blocks do not survive.
		if a.less(s.last) && s.Clone().SetID(a, SetIDOptions{}) == nil {
			a = s.last
		}
		added := sc.Int64N(s.added + 5)
		err := s.SetID(a, SetIDOptions{&added, b})
		sc.expect(words("XSETID s", a, "ENTRIESADDED", added, "MAXDELETEDID", b), err, "OK")
	}
}

func keyed(entries []Entry, always bool) string {
	if len(entries) == 0 && !always {
		return ""
	}
	return "s " + entryWords(entries...)
}

func (sc *script) groupCommand() {
	s, g, c := sc.s, sc.one("g", "h"), sc.one("x", "y", "z")
	switch sc.IntN(20) {
	case 0, 1, 2:
		p, text := sc.position()
		sc.expect(words("XGROUP CREATE s", g, text), s.CreateGroup(g, p), "OK")
	case 3:
		p, text := sc.position()
		sc.expect(words("XGROUP SETID s", g, text), s.SetGroupID(g, p), "OK")
	case 4:
		if sc.IntN(3) == 0 {
			sc.expect(words("XGROUP DESTROY s", g), nil, oneIf(s.DeleteGroup(g)))
		}
	case 5:
		created, err := s.CreateConsumer(epoch, g, c)
		sc.expect(words("XGROUP CREATECONSUMER s", g, c), err, oneIf(created))
	case 6:
		n, _, err := s.DeleteConsumer(g, c)
		sc.expect(words("XGROUP DELCONSUMER s", g, c), err, n)
	case 7, 8:
		a, b := sc.id(), sc.id()
		sc.expect(words("XACK s", g, a, b), nil, s.Ack(g, a, b))
	case 9, 10, 11:
		sc.claim(g, c)
	case 12, 13:
		sc.autoClaim(g, c)
	default:
		noAck := sc.one("", "", "NOACK")
		o, from := ReadGroupOptions{Count: sc.IntN(5), NoAck: noAck != ""}, ">"
		if sc.IntN(4) == 0 {
			o.History, o.After = true, sc.id()
			from = o.After.String()
		}
		d, err := s.ReadGroup(epoch, g, c, o)
		sc.expect(words("XREADGROUP GROUP", g, c, "COUNT", o.Count, noAck, "STREAMS s", from), err, keyed(d.Entries, o.History))
	}
	sc.inspectGroup(g, c)
}

func (sc *script) claim(g, c string) {
	force, justID, a, b := sc.one("", "FORCE"), sc.one("", "JUSTID"), sc.id(), sc.id()
	o := ClaimOptions{Force: force != "", JustID: justID != ""}
	o.MinIdle, o.Idle = time.Duration(sc.IntN(2))*time.Hour, time.Duration(sc.IntN(3)-1)*2*time.Hour
	text := words("XCLAIM s", g, c, o.MinIdle.Milliseconds(), a, b, force, justID, "IDLE", o.Idle.Milliseconds())
	if n := sc.Int64N(5) - 1; sc.IntN(3) == 0 {
		o.RetryCount, o.LastID = &n, sc.id()
		text = words(text, "RETRYCOUNT", n, "LASTID", o.LastID)
	}
	d, err := sc.s.Claim(epoch, g, c, o, a, b)
	sc.expect(text, err, entryWords(d.Entries...))
}

func (sc *script) autoClaim(g, c string) {
	justID := sc.one("", "JUSTID")
	o := AutoClaimOptions{time.Duration(sc.IntN(2)) * time.Hour, sc.id(), 1 + sc.IntN(3), justID != ""}
	if sc.IntN(2) == 0 {
		o.Start = ID{}
	}
	d, err := sc.s.AutoClaim(epoch, g, c, o)
	sc.expect(words("XAUTOCLAIM s", g, c, o.MinIdle.Milliseconds(), o.Start, "COUNT", o.Count, justID),
		err, d.Next, entryWords(d.Entries...), strings.Trim(fmt.Sprint(d.Deleted), "[]"))
}

func (sc *script) inspectGroup(g, c string) {
	sum, err := sc.s.PendingSummary(g)
	answer := []any{sum.Count}
	if sum.Count > 0 {
		answer = append(answer, sum.First, sum.Last)
	}
	for _, c := range sum.Consumers {
		answer = append(answer, c.Consumer, c.Count)
	}
	sc.expect(words("XPENDING s", g), err, answer...)

	o := PendingOptions{Count: 1 + sc.IntN(30), Consumer: sc.one("", "", c), MinIdle: time.Duration(sc.IntN(2)) * time.Hour}
	list, err := sc.s.Pending(epoch, g, o)
	answer = nil
	for _, p := range list {
		answer = append(answer, p.ID, p.Consumer, int64(p.Idle/time.Hour), p.Deliveries)
	}
	sc.expect(words("XPENDING s", g, "IDLE", o.MinIdle.Milliseconds(), "- +", o.Count, o.Consumer), err, answer...)

	consumers, err := sc.s.Consumers(epoch, g)
	answer = nil
	for _, c := range consumers {
		answer = append(answer, "name", c.Name, "pending", c.Pending, c.Inactive >= 0)
	}
	sc.expect(words("XINFO CONSUMERS s", g), err, answer...)
}

func (sc *script) inspect() {
	i := sc.s.Info()
	sc.expect("XINFO STREAM s", nil, "length", i.Length, "radix-tree-keys", i.Blocks, "last-generated-id", i.LastID,
		"max-deleted-entry-id", i.MaxDeletedID, "entries-added", i.EntriesAdded, "recorded-first-entry-id", i.FirstID,
		"groups", i.Groups, "first-entry", entryWords(i.First), "last-entry", entryWords(i.Last))
	var answer []any
	for _, g := range sc.s.Groups() {
		answer = append(answer, "name", g.Name, "consumers", g.Consumers, "pending", g.Pending,
			"last-delivered-id", g.LastDeliveredID, "entries-read", known(g.EntriesRead), "lag", known(g.Lag))
	}
	sc.expect("XINFO GROUPS s", nil, answer...)
}

func (sc *script) compare(t *testing.T, redis *redistest.Server, name string) {
	t.Helper()
	for i, reply := range redis.Pipeline(sc.commands) {
		if command := sc.commands[i]; command[0] == "XPENDING" && len(command) > 3 {
			for _, p := range reply.Items {
				p.Items[2].Text = fmt.Sprint(p.Items[2].Int / time.Hour.Milliseconds())
			}
		}
		if want := flatten(reply); want != sc.answers[i] {
			require.Equal(t, want, sc.answers[i], "%s, after %v", name, sc.commands[max(0, i-6):i+1])
		}
	}
}

func TestAgainstRedis(t *testing.T) {
	redis := redistest.Start(t)
	seeds := uint64(12)
	if *long {
		seeds = 400
	}
	for seed := range seeds {
		limits := []Limits{{3, -1}, {-1, 200}, {}, {-1, -1}}[seed%4]
		sc := script{Rand: rand.New(rand.NewPCG(seed, 0)), s: &Stream{Limits: limits}}
		sc.expect(words("CONFIG SET stream-node-max-entries", max(0, cmp.Or(limits.Entries, 100)),
			"stream-node-max-bytes", max(0, cmp.Or(limits.Bytes, 4096))), nil, "OK")
		sc.expect("FLUSHALL", nil, "OK")
		sc.expect("XGROUP CREATE s g 0 MKSTREAM", sc.s.CreateGroup("g", Position{}), "OK")
		for range seed % 3 * 100 {
			sc.add()
		}
		for step := range 400 {
			[]func(){sc.add, sc.add, sc.groupCommand, sc.groupCommand, sc.entryCommand}[sc.IntN(5)]()
			sc.inspect()
			require.NoError(t, sc.s.check(), "seed %d", seed)
			switch step % 100 {
			case 49:
				sc.s = sc.s.Clone()
			case 99:
				if snap := sc.s.Snapshot(); len(snap.Blocks) == snap.Counters.Blocks {
					require.NoError(t, sc.s.Restore(snap))
				}
			}
		}
		sc.compare(t, redis, words("seed", seed))
	}
}

func TestIDsAgainstRedis(t *testing.T) {
	const top = "18446744073709551615"
	redis := redistest.Start(t)
	sc := script{s: new(Stream)}
	spellings := []string{
		"0", "0-0", "0-*", "0-*", "5", "5-*", "05-007", "+6-+1", "6--1", "-7", "7-", "-", "+", "(", "(5", "(5-1", "(-", "(+",
		"(0-0", "x", "1e3", "8-1-1", "8-1-*", "*-1", "9-" + top, "9-*", strings.Repeat("0", 127) + "9", top + "0",
		"(" + top, top + "-" + top, "(" + top + "-" + top, "*",
	}
	for _, text := range spellings {
		var id ID
		o, err := ParseAddID(text)
		if err == nil {
			id, _, err = sc.s.AddWith(epoch, o, "a", "b")
		}
		sc.expect(words("XADD s", text, "a b"), err, id)
	}
	for _, text := range spellings {
		start, err := ParseStart(text)
		sc.expect(words("XRANGE s", text, "+"), err, entryWords(sc.s.Range(start, MaxID(), 0)...))
		end, err := ParseEnd(text)
		sc.expect(words("XREVRANGE s", text, "-"), err, entryWords(sc.s.RevRange(end, ID{}, 0)...))
	}
	sc.compare(t, redis, "spellings")
}
