package differential

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type verdict int

const (
	faulty   verdict = iota
	harmless         // the episode goes on
	parted           // the two states may differ now, so the episode ends
)

func (v verdict) when(applies bool) verdict {
	if applies {
		return v
	}
	return faulty
}

// A difference is a row of docs/differences.md.
type difference struct {
	topic string
	// example is a script that shows it. There is none where Redis's answer is
	// itself a matter of chance, or cannot be had from commands.
	example string
	// excuse recognises it. There is none where random commands do not reach it.
	excuse func(*mismatch) verdict
}

var differences = []difference{
	{"Commands", "ARLEN k", nil},
	{"Order and chance", "", sortTies},
	{"Server details", "COMMAND GETKEYS SORT k LIMIT a b STORE d", malformedSort},
	{"String encodings", "SET k " + strings.Repeat("x", 44) + "\nOBJECT ENCODING k", stringEncoding},
	{"Other encodings", "ZADD z 1 1\nSORT z\nOBJECT ENCODING z", otherEncoding},
	{"Idle time", "SET k v\nOBJECT IDLETIME k", idleTime},
	{"Eviction", "", nil},
	{"Dead keys", "SET k v PX 1\nDEBUG SLEEP 0.002 ; TIME\nDBSIZE", deadKeys},
	{"Events", "CONFIG SET notify-keyspace-events Ez\nGEOADD g 1 1 a\nGEORADIUS g 1 1 1 km STORE k", events},
	{"Odd arguments", "RPUSH l a\nLSET l 4294967296 b", oddArguments},
	{"Floats", "CONFIG SET zset-max-listpack-entries 0\nZADD z -0 a\nZSCORE z a", floats},
	{"Ranges by member", "", mixedScores},
	{"Places", "GEOADD g 180 85.05112878 a\nGEORADIUS g -180 85.05112878 1 km", geography},
	{"HyperLogLogs", "PFADD p a\nAPPEND p a\nPFADD p b", damagedSketch},
	{"Top-k", "", nil},
	{"Count-min", "", nil},
	{"Bloom filters", "", nil},
	{"Cuckoo filters", "", nil},
	{"T-digests", "", nil},
	{"Dumps", "", dumps},
	{"Size limits", "SADD s a\nSRANDMEMBER s -1048577", nil},
}

// usualExcuses is about how often each topic is excused in 100,000 random commands.
var usualExcuses = map[string]int{
	"Order and chance": 40, "Server details": 1, "String encodings": 20, "Other encodings": 60, "Idle time": 10, "Dead keys": 70,
	"Events": 90, "Odd arguments": 10, "Floats": 10, "Ranges by member": 1, "Places": 50, "HyperLogLogs": 2, "Dumps": 5,
}

// mayDiffer holds the commands that stay out of scripts, where no excuse would know them.
var mayDiffer = wordSet(`object|encoding sort sort_ro geosearchstore dbsize lset zrangestore zrange zlexcount
	zrangebylex zrevrangebylex zremrangebylex lcs xread xreadgroup xinfo|groups xinfo|consumers`)

func excuse(rules []difference, m *mismatch) (string, verdict) {
	for _, d := range rules {
		if d.excuse != nil {
			if v := d.excuse(m); v != faulty {
				return d.topic, v
			}
		}
	}
	return "", faulty
}

// is reports whether the reply to one of these commands differs.
func (m *mismatch) is(names ...string) bool {
	return !m.inEvents && slices.Contains(names, m.cmd.name())
}

// bothWorked reports whether neither reply is an error.
func (m *mismatch) bothWorked() bool {
	return !strings.HasPrefix(m.want, "-") && !strings.HasPrefix(m.has, "-")
}

// among reports whether some steps hold one of these commands.
func among(steps []step, names ...string) bool {
	return anyCommand(steps, func(cmd command) bool {
		return slices.Contains(names, cmd.name()) || (strings.HasPrefix(cmd.name(), "eval") && cmd.has(names...))
	})
}

func anyCommand(steps []step, is func(command) bool) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return slices.ContainsFunc(s.commands, is) })
}

func sortTies(m *mismatch) verdict {
	if !m.is("sort", "sort_ro") || !m.bothWorked() {
		return faulty
	} else if !m.cmd.has("by") { // Redis compares up to a zero byte
		return harmless.when(m.cmd.has("alpha") && strings.Contains(m.store.ask("SORT", m.cmd[1], "ALPHA").String(), `\x00`))
	}
	words := func(answer string) []string { return slices.Sorted(strings.FieldsSeq(strings.Trim(answer, "*[]"))) }
	if !m.cmd.has("limit") && !slices.Equal(words(m.want), words(m.has)) {
		return faulty
	}
	return harmless.when(m.cmd.has("alpha") || m.store.ask("TYPE", m.cmd[1]).text == "set")
}

func malformedSort(m *mismatch) verdict {
	return harmless.when(m.is("command|getkeys") && m.cmd.has("sort") && m.cmd.has("limit") && m.cmd.has("store"))
}

func stringEncoding(m *mismatch) verdict {
	if !m.is("object|encoding") || m.want != `"raw"` || m.has != `"embstr"` {
		return faulty
	}
	n, _ := strconv.Atoi(m.store.ask("STRLEN", m.cmd[2]).text)
	return harmless.when(n <= 44 && (n+len(m.cmd[2]) > 40 || m.touched(m.cmd[2], "pfcount")))
}

func otherEncoding(m *mismatch) verdict {
	if m.is("zscan") { // a skip list's scores have more digits
		return harmless.when(m.touched(m.cmd.arg(1), "sort", "sort_ro") && nearlyEqual(unsignZeros(m.want), unsignZeros(m.has)))
	} else if !m.is("object|encoding") {
		return faulty
	}
	key := m.cmd.arg(2)
	switch m.want + m.has {
	case `"skiplist""listpack"`:
		return harmless.when(m.touched(key, "sort", "sort_ro"))
	case `"hashtable""listpack"`, `"hashtable""intset"`, `"listpackex""listpack"`:
		return harmless.when(m.touched(key, "restore", "sdiffstore", "sunionstore", "hsetex"))
	case `"hashtable""listpackex"`:
		return harmless.when(m.touched(key, "hsetex"))
	case `"listpack""hashtable"`, `"listpackex""hashtable"`, `"listpack""skiplist"`:
		return harmless.when(slices.ContainsFunc(m.touches(key, "restore"), m.hadLongElement))
	case `"quicklist""listpack"`, `"listpack""quicklist"`:
		return harmless.when(m.touched(key, "lset", "restore"))
	}
	return faulty
}

// hadLongElement reports whether a collection had an element over its threshold.
func (m *mismatch) hadLongElement(at touch) bool {
	s := m.storeAfter(at.index + 1)
	defer s.close()
	kind := s.ask("TYPE", at.key).text
	read := map[string]command{"hash": {"HGETALL", at.key}, "set": {"SMEMBERS", at.key}, "zset": {"ZRANGE", at.key, "0", "-1"}}[kind]
	if read == nil {
		return false
	}
	threshold, _ := strconv.Atoi(s.ask("CONFIG", "GET", kind+"-max-listpack-value").leaves()[1])
	return slices.ContainsFunc(s.ask(read...).leaves(), func(element string) bool { return len(element) > threshold })
}

func idleTime(m *mismatch) verdict {
	return harmless.when(m.is("object|idletime") && strings.HasPrefix(m.has, "-ERR An LRU maxmemory policy is not selected"))
}

func renameRadius(events string) string {
	return strings.ReplaceAll(events, "georadiusstore", "geosearchstore")
}

// sameEventsBut reports whether only events that match a pattern differ.
func (m *mismatch) sameEventsBut(pattern *regexp.Regexp) bool {
	rest := func(events string) []string {
		return slices.DeleteFunc(strings.Split(events, ", "), func(e string) bool { return e == "" || pattern.MatchString(e) })
	}
	return m.inEvents && slices.Equal(rest(renameRadius(m.want)), rest(m.has))
}

var (
	expiredEvent = regexp.MustCompile(`^(h?expired|keymiss) | h?expired$`)
	replaceEvent = regexp.MustCompile(`(^| )(expired|keymiss|del|new|overwritten|type_changed)( |$)`)
	missEvent    = regexp.MustCompile(`^keymiss |^expired `)
	setBitEvent  = regexp.MustCompile(`^(setbit|keymiss|expired) | setbit$`)
	plainReads   = wordSet("get mget strlen hget hgetall lrange llen smembers sismember zscore zrange exists touch type ttl pttl expiretime pexpiretime")
)

func deadKeys(m *mismatch) verdict {
	if !among(m.history, "debug|sleep", "msetex") {
		return faulty
	}
	// Redis replaces a destination without looking whether it is dead.
	replaces := func(cmd command) bool {
		text := strings.ToLower(cmd.String())
		return strings.Contains(text, "store") || strings.Contains(text, "bitop")
	}
	if anyCommand([]step{m.step}, replaces) && m.sameEventsBut(replaceEvent) {
		return harmless
	}
	walked := among(m.history, "watch", "keys", "scan", "randomkey", "dbsize", "hpexpire", "copy", "memory|usage")
	theirs, _ := strconv.Atoi(strings.TrimPrefix(m.want, ":"))
	ours, _ := strconv.Atoi(strings.TrimPrefix(m.has, ":"))
	leftOut := (m.is("dbsize") && m.bothWorked() && ours < theirs) || (m.is("memory|usage") && (m.has == "$-1" || m.has == "_"))
	return harmless.when(leftOut || (walked && m.sameEventsBut(expiredEvent)))
}

var newEvent = regexp.MustCompile(`(^|:)new | new$`)

func events(m *mismatch) verdict {
	if among([]step{m.step}, "swapdb") && m.sameEventsBut(newEvent) {
		return harmless
	}
	if m.inEvents && among([]step{m.step}, "move", "select", "swapdb", "copy") && strings.Contains(m.want, "@1__") {
		inOrder := func(events string) []string { return slices.Sorted(strings.SplitSeq(events, ", ")) }
		if slices.Equal(inOrder(m.want), inOrder(m.has)) {
			return harmless
		}
	}
	// Redis tells nobody when BITFIELD only pads a string, every write having failed.
	padded := slices.ContainsFunc(m.step.commands, func(cmd command) bool { return cmd.name() == "bitfield" && cmd.has("fail") })
	if (padded || m.cmd.has("fail")) && m.sameEventsBut(setBitEvent) {
		return harmless
	} else if padded && m.step.commands[0].name() == "watch" && len(m.got.answers) < len(m.step.answers) {
		return parted
	}
	if m.inEvents && renameRadius(m.want) == m.has {
		return harmless
	}
	plain := len(m.step.commands) == 1 && plainReads[m.cmd.name()] && !m.got.replies[0].isError()
	return harmless.when(!plain && strings.Contains(m.want+m.has, "keymiss") && m.sameEventsBut(missEvent))
}

var unknownLag = regexp.MustCompile(`"lag" (:-1\b|\$-1|_)`)

func oddArguments(m *mismatch) verdict {
	return max(
		parted.when(slices.ContainsFunc(m.step.commands, func(cmd command) bool { return misread(cmd, m) })),
		parted.when(strings.Contains(m.want, `"entries-added" :-`) && strings.Contains(m.has, `"entries-added" :9223372036854775807`)),
		harmless.when(among([]step{m.step}, "pubsub|shardchannels") && m.want == "*[]" && m.has == `*[""]`),
		harmless.when(m.is("xinfo|groups", "xinfo|stream") && unknownLag.ReplaceAllString(m.want, "") == unknownLag.ReplaceAllString(m.has, "")))
}

// misread reports whether Redis took a command, or one in a script, for another.
func misread(cmd command, m *mismatch) bool {
	n, _ := strconv.ParseInt(cmd.arg(2), 10, 64)
	hugeOffset := func(arg string) bool { return len(arg) > 18 && arg[0] == '#' }
	got := m.got.String()
	switch name := cmd.name(); {
	case name == "lset":
		return n != int64(int32(n)) && m.want == "+OK"
	case name == "restore":
		return n > math.MaxInt64/2 && strings.Contains(m.has, "invalid expire time")
	case isSearch(cmd):
		return strings.Count(strings.ToLower(cmd.String()), " frommember ") > 1
	case name == "xreadgroup":
		return cmd.has("18446744073709551615-18446744073709551615")
	case cmd.has("ifeq", "ifne") && cmd.has("nx", "xx"):
		return strings.Contains(got, "syntax error")
	}
	return slices.ContainsFunc(cmd, hugeOffset) && strings.Contains(got, "bit offset is not")
}

func mixedScores(m *mismatch) verdict {
	for _, cmd := range m.step.commands {
		key := cmd.arg(1)
		if cmd.name() == "zrangestore" {
			key = cmd.arg(2)
		}
		if (cmd.has("bylex") || strings.Contains(cmd.name(), "lex")) && m.bothWorked() {
			if zeros := m.store.ask("ZCOUNT", key, "0", "0"); zeros.text != m.store.ask("ZCARD", key).text {
				return parted
			}
		}
	}
	return faulty
}

func unsignZeros(answer string) string {
	return strings.NewReplacer(`"-0"`, `"0"`, ",-0 ", ",0 ", ",-0]", ",0]").Replace(answer + " ")
}

// refusesOwnDump reports whether Redis could not restore a stream that it had
// dumped, which happens if a block has no live entries.
func refusesOwnDump(s step) bool {
	const streamType = "\x1b" // which the Store never writes
	return strings.HasPrefix(s.commands[0].arg(3), streamType) && s.answers[0] == "-ERR Bad data format"
}

func dumps(m *mismatch) verdict {
	if refusesOwnDump(m.step) {
		return parted
	}
	isOurs := func(at touch) bool { return strings.Contains(m.history[at.index].commands[0].arg(3), "inred-active") }
	hide := func(answer string) string {
		return unknownLag.ReplaceAllString(activeField.ReplaceAllString(answer, ""), "")
	}
	return harmless.when(m.is("xinfo|consumers", "xinfo|stream") && slices.ContainsFunc(m.touches(m.cmd.arg(2), "restore"), isOurs) && hide(m.want) == hide(m.has))
}

var activeField = regexp.MustCompile(`"(inactive|active-time)" :-?\d+`)

func floats(m *mismatch) verdict {
	if strings.Contains(m.has, "timeout is not a float") {
		return parted.when(m.cmd.has("1e309", "1e4932", "1e-400"))
	}
	if m.inEvents && slices.ContainsFunc(m.step.commands, func(cmd command) bool { return cmd.name() == "eval" && cmd.has("1e-400") }) {
		// The script has swallowed that error.
		return parted
	}
	isZSet := strings.HasPrefix(strings.TrimPrefix(m.cmd.name(), "b"), "z") || m.is("eval", "eval_ro")
	return harmless.when(isZSet && m.want != m.has && unsignZeros(m.want) == unsignZeros(m.has))
}

var decimal = regexp.MustCompile(`\d+(\.\d+)?(e[+-]\d+)?`)

// nearlyEqual reports whether two answers differ only in the last digits of numbers.
func nearlyEqual(a, b string) bool {
	return decimal.ReplaceAllString(a, "") == decimal.ReplaceAllString(b, "") &&
		slices.EqualFunc(decimal.FindAllString(a, -1), decimal.FindAllString(b, -1), func(a, b string) bool {
			x, _ := strconv.ParseFloat(a, 64)
			y, _ := strconv.ParseFloat(b, 64)
			return math.Abs(x-y) <= 1e-9*x
		})
}

func isSearch(cmd command) bool {
	return strings.HasPrefix(cmd.name(), "geosearch") || strings.HasPrefix(cmd.name(), "georadius")
}

func stores(cmd command) bool {
	return isSearch(cmd) && (cmd.name() == "geosearchstore" || cmd.has("store", "storedist"))
}

// destination returns the key in which a search stores its result.
func destination(cmd command) string {
	key := cmd.arg(1)
	for i := 5; i < len(cmd) && cmd.name() != "geosearchstore"; i++ {
		if (command{"", cmd[i]}).has("store", "storedist") {
			i++
			key = cmd.arg(i)
		}
	}
	return key
}

func damagedSketch(m *mismatch) verdict {
	if m.inEvents || !strings.Contains(m.has, "INVALIDOBJ") {
		return faulty
	}
	for _, cmd := range calls(m.cmd) {
		for _, key := range cmd[1:] {
			if !strings.HasPrefix(cmd.name(), "pf") || !m.touched(key, "append", "setrange", "setbit", "bitfield", "bitop", "set", "restore") {
				continue
			}
			before := m.storeBefore(m.answer)
			// A script may have done the damage itself.
			damaged := isDamaged(before.ask("GET", key).text) || isDamaged(m.store.ask("GET", key).text)
			before.close()
			if damaged {
				return parted
			}
		}
	}
	return faulty
}

// isDamaged reports whether a HyperLogLog has a register that no hash could
// give, or runs that do not cover the registers exactly.
func isDamaged(sketch string) bool {
	const header, registers, highest = 16, 1 << 14, 51
	if len(sketch) < header || !strings.HasPrefix(sketch, "HYLL") {
		return false
	}
	body, covered := sketch[header:], 0
	if sketch[4] == 0 { // dense: four registers in three bytes
		for ; len(body) >= 3; body = body[3:] {
			four := int(body[0]) | int(body[1])<<8 | int(body[2])<<16
			if max(four&63, four>>6&63, four>>12&63, four>>18) > highest {
				return true
			}
		}
		return false
	}
	for ; body != ""; body = body[1:] {
		switch op := int(body[0]); {
		case op >= 0x80:
			covered += op&3 + 1
		case op < 0x40:
			covered += op + 1
		case len(body) == 1:
			return true
		default:
			body = body[1:]
			covered += op&63<<8 + int(body[0]) + 1
		}
	}
	return covered != registers
}
