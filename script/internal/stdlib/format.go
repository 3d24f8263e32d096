package stdlib

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/inred-go/inred/script/internal/cmath"
	"github.com/inred-go/inred/script/internal/lua"
)

// A directive is one conversion of C's printf.
type directive struct {
	flags            string
	width, precision int // the precision is negative if absent
	verb             byte
}

func format(t *lua.Thread) int {
	template, b := t.Str(1), t.NewBuffer()
	for arg := 2; ; {
		literal, rest, found := strings.Cut(template, "%")
		switch b.Add(literal); {
		case !found:
			return t.Return(b.Finish())
		case strings.HasPrefix(rest, "%"):
			b.Add("%")
			template = rest[1:]
			continue
		case arg > t.Top():
			t.BadArg(arg, "no value")
		}
		var d directive
		template = d.parse(t, rest)
		d.apply(t, &b, arg)
		arg++
	}
}

func (d *directive) parse(t *lua.Thread, s string) (rest string) {
	rest = strings.TrimLeft(s, "-+ #0")
	if d.flags = s[:len(s)-len(rest)]; len(d.flags) > 5 {
		t.Errorf("invalid format (repeated flags)")
	}
	twoDigits := func() (n int) {
		for i := 0; rest != "" && isDigit(rest[0]); i++ {
			if i == 2 {
				t.Errorf("invalid format (width or precision too long)")
			}
			n, rest = n*10+int(rest[0]-'0'), rest[1:]
		}
		return n
	}
	d.width, d.precision = twoDigits(), -1
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		d.precision = twoDigits()
	}
	if rest == "" {
		t.Errorf("invalid option '%%' to 'format'")
	}
	d.verb = rest[0]
	return rest[1:]
}

func (d *directive) apply(t *lua.Thread, b *lua.Buffer, arg int) {
	switch d.verb {
	case 'd', 'i':
		n := cmath.Truncate(t.Num(arg))
		if d.flags == "" && d.precision < 0 {
			d.pad(b, strconv.FormatInt(n, 10))
		} else {
			b.Add(fmt.Sprintf(d.inGo(d.flags, 'd'), n))
		}
	case 'u', 'o', 'x', 'X':
		flags := strings.NewReplacer("+", "", " ", "").Replace(d.flags)
		verb := d.verb
		if verb == 'u' {
			verb = 'd'
		}
		b.Add(fmt.Sprintf(d.inGo(flags, verb), cmath.Unsigned(t.Num(arg))))
	case 'e', 'E', 'f', 'g', 'G':
		d.float(b, t.Num(arg))
	case 'c':
		d.pad(b, lua.Clip(string([]byte{byte(t.Int(arg))})))
	case 's':
		const wholeFrom = 100 // Lua hands C only the shorter ones
		s := t.Str(arg)
		if d.precision >= 0 {
			s = lua.Clip(s[:min(len(s), d.precision)])
		} else if len(s) < wholeFrom {
			s = lua.Clip(s)
		}
		d.pad(b, s)
	case 'q':
		quote(b, t.Str(arg))
	default:
		t.Errorf("invalid option '%%%c' to 'format'", d.verb)
	}
}

// inGo spells the directive for package fmt.
func (d *directive) inGo(flags string, verb byte) string {
	s := "%" + flags
	if d.width > 0 {
		s += strconv.Itoa(d.width)
	}
	if d.precision >= 0 {
		s += "." + strconv.Itoa(d.precision)
	}
	return s + string(rune(verb))
}

func (d *directive) float(b *lua.Buffer, f float64) {
	name := cmath.NonFinite(f)
	if name == "" {
		if d.precision < 0 {
			d.precision = 6
		}
		b.Add(fmt.Sprintf(d.inGo(d.flags, d.verb), f))
		return
	}
	if d.verb < 'a' {
		name = strings.ToUpper(name)
	}
	if math.Signbit(f) {
		name = "-" + name
	} else if strings.Contains(d.flags, "+") {
		name = "+" + name
	}
	d.pad(b, name)
}

// pad counts bytes, where package fmt would count characters.
func (d *directive) pad(b *lua.Buffer, s string) {
	before, after := strings.Repeat(" ", max(d.width-len(s), 0)), s
	if strings.Contains(d.flags, "-") {
		before, after = after, before
	}
	b.Add(before)
	b.Add(after)
}

func quote(b *lua.Buffer, s string) {
	b.Add(`"`)
	for i := range len(s) {
		switch s[i] {
		case '"', '\\', '\n':
			b.Add(`\`)
			b.Add(s[i : i+1])
		case '\r':
			b.Add(`\r`)
		case 0:
			b.Add(`\000`)
		default:
			b.Add(s[i : i+1])
		}
	}
	b.Add(`"`)
}
