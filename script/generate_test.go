package script_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// prelude is the start of every program. Its function "out" keeps values for the
// reply, as text that shows each bit of a number and no address.
const prelude = `local trace, fuel = {}, 300
local function out(...)
  for i = 1, select('#', ...) do
    local v = select(i, ...)
    local kind = type(v)
    trace[#trace+1] = kind == 'number' and ('%.17g'):format(v) or kind == 'string' and '"' .. v:sub(1, 200) or kind == 'boolean' and tostring(v) or kind
  end
  return ...
end
local function spent(n) fuel = fuel - (n or 1) return fuel < 0 end
local function upto(n, i) if i < n then return i + 1, i * 2 end end
local meta = {}
local function box(n) return setmetatable({n = n}, meta) end
local function unbox(v) if type(v) == 'table' then return rawget(v, 'n') end return v end
for i, event in ipairs{'add', 'sub', 'mul', 'div', 'mod', 'pow', 'concat'} do
  meta['__' .. event] = function(a, b) out(event, unbox(a), unbox(b)) return box(i) end
end
function meta.__unm(a) return box(-a.n) end
function meta.__eq(a, b) return out(a.n == b.n) and 1 or nil end
function meta.__lt(a, b) out('lt') return a.n < b.n end
function meta.__call(self, ...) return self.n, ... end
function meta.__index(self, key) out('get', key) return self.n end
function meta.__newindex(self, key, v) out('set', key, v) end
`

// A grammar lists the forms of each kind of text, with "|" between them. In a form,
//
//	$kind   is another form, and #kind a variable of that kind which is in scope
//	@kind   declares a variable, which comes into scope at the next ‹ or line break
//	‹ ›     enclose a scope, and « » a function's
//	3*      at the start makes a form three times as likely
//
// Programs stay clear of what Lua leaves open: the order of named fields, the
// length of a table with holes, and addresses. A list has three numbers or more.
var grammar = map[string]string{
	"numeral": `6*$digit|0|1|-1|-0|0.5|-2.5|0.1|255|256|1e15|1e100|1e308|5e-324|0x10|0xff|3.|.25|1e-7|010|9007199254740993|2147483648|-2147483649|1E+2`,
	"digit":   `0|2*1|2*2|3|4|5|7|10`,
	"text":    `'a'|"b"|''|'10'|' 0x1F '|'1e1'|'-3'|'a\0b'|"\65\t\\\""|[[x]]|[==[]]y]==]|'Zebra'|'\255'`,
	"literal": `2*nil|2*true|2*false|$numeral|$text`,
	"arith":   `2*+|2*-|2**|/|%`,
	"order":   `<|<=|>|>=|==|~=`,
	"same":    `==|~=`,
	"logic":   `and|or`,
	"place":   `1|2|3`,
	"field":   `x|y`,

	"num": `5*#num|3*$numeral|6*$num $arith $num|3*($num $arith $num)|- $num|($num)|#num ^ $digit|2 ^ -$digit|($num) ^ 2|#count|` +
		`($cond and $num or $num)|2*#list[$place]|2*#rec.$field|#rec['$field']|# #list|#($str)|2*#fn($num, $args)|#rec:add($num)|` +
		`select('#', $values)|(out($num))|('10' $arith $num)|(#box + $num).n|#box[$num]|(#box())|(1/0)|(0/0)|` +
		`math.floor($num)|math.max($num, $num)|math.abs($num)|math.fmod($num, $num)|bit.band($num, 255)|(tonumber($str) or $num)`,
	"str": `4*#str|3*$text|3*($str .. $str):sub(1, 30)|($str .. $num .. $str):sub(-30)|($num .. ''):upper()|type($any)|tostring($num)|` +
		`($cond and $str or $str)|('%d %5.2f %s'):format($digit, $num, $str):sub(1, 30)|($str):rep(2):sub($digit, 30)|` +
		`(($str):gsub('%a', function«(c) return $cond and '' or nil» end))|table.concat(#list, ',', 1, 3)`,
	"cond": `4*#any|3*$literal|3*$num $order $num|$str $order $str|2*($any) $same ($any)|3*not #any|2*not ($cond)|` +
		`6*$cond $logic $cond|3*($cond $logic $cond)|#box $order #box|(out($any))|not not #any`,
	"any": `3*#any|2*$literal|5*$cond|2*$num|$str|#list|#box|#fn|#rec.other|(#many($args))|$any $logic $any|#list[$num]`,
	"rec": `#rec|{x = $num, y = $num; add = #rec.add}|{['x'] = $num, $any, y = $num, add = function(self, d) return self.y + d end,}`,
	"box": `3*#box|2*box($num)|(#box $arith $num)|($num $arith #box)|(#box ^ #box)|(-#box)|($str .. $num .. #box)|(#box .. $str .. $str)`,
	"list": `#list|2*{$element, $element, $element}|{$element; $element, unpack(#list, 1, 3)}|{[1] = 8, [3] = $element, [2] = 9}|` +
		`{[2] = 0, $element, $element, $element, [4] = 4}|{1, 2, 3, ` + strings.Repeat("4, ", 46) + `$element, [2] = 7, $element, [51] = 0}`,
	"element": `$numeral|0 + $num`,
	"fn":      `#fn|3*function«(@num, @any) if spent(6) then return 1 end ‹$block return $num›» end`,
	"many": `#many|2*function«(@any, ...) if spent(6) then return end ‹$block return $values›» end|` +
		`function«(...) if spent(6) then return end ‹out(arg and arg.n, arg and arg[1]) $block return #many($args)›» end|` +
		`coroutine.wrap(function«(...) ‹while true do out(coroutine.yield($values)) end›» end)`,
	"several": `3*#many($args)|2*$dots|($dots)|select($place, 1, 2, $values)|unpack(#list, $place, 3)|out($args)|#box($args)|pcall(#many, $args)`,
	"values":  `2*$any|2*$several|2*$any, $values|$several, $values`,
	"args":    `nil|3*$values`,

	"block": `$line|2*$line $line|$line $line $line`,
	"line":  "$statement\n|$statement;\n|$statement -- note\n|--[[ a\nb ]] $statement\r\n",
	"statement": `5*$declaration|7*$assignment|4*out($values)|3*$branch|3*$loop|do ‹$block› end|#fn($num)|#many{$values}|#many'text'|` +
		`2*out(pcall(function«(...) ‹$block $failure›» end, $args))|out(xpcall(function«() ‹$block $failure›» end, out))|` +
		`table.insert(#list, $element)|do local l = #list if # l > 3 then out(table.remove(l)) end end|` +
		`do local t = {$values} out(t[1], t[2], t[3], t[4]) end|` +
		`do local co = coroutine.create(function«(@any) ‹$block out(coroutine.yield($values)) $block $failure›» end) ` +
		`out(coroutine.resume(co, $args)) ‹$block› out(coroutine.resume(co, $args)) out(coroutine.status(co)) end`,
	"declaration": `3*local @num = $num|local @str = $str|3*local @any = $any|local @any|local @any, @any, @any = $values|local @num, @str = $num, $str, $any|` +
		`local @list = $list|local @rec = $rec|local @box = $box|2*local @fn = $fn|local @many = $many|` +
		`local function self«(@num) if spent(6) then return 2 end ‹$block return $cond and self($num) or $num›» end local @fn = self`,
	"assignment": `4*#num = $num|2*#str = $str|6*#any = $cond|2*#any = $any|#fn = $fn|#list = $list|#box = $box|#rec = $rec|#rec.$field = $num|#rec.other = $any|` +
		`#list[$place] = $element|#box[$num] = $any|#num, #num = #num, #num|#num, #any, #str = $num, $any, $str|2*#any, #any, #any = $values|#any = $any, $values|` +
		`#rec.$field, #rec, #rec.$field = $num, $rec, $num|#box[#num], #num, #box[#num] = $any, $num, $any|#box.a, #box.b, #any = $values|` +
		`function #rec:add«(@num) ‹self.x = self.x + 1 return $digit›» end`,
	"branch": `2*if $cond then ‹$block› end|2*if $cond then ‹$block› else ‹$block› end|if $cond then else ‹$block› end|` +
		`if $cond then ‹$block› elseif $cond then ‹$block› elseif $cond then end|if $cond then if $cond then ‹$block› end end`,
	"loop": `2*for @count = $place, $digit do ‹$body› end|for @num = $num, $num, $num do ‹$body› end|for @count = '3', 1, -$place / 2 do ‹$body› end|` +
		`for @count, @num in ipairs(#list) do ‹$body› end|for @count, @num in next, {$element, $element} do ‹$body› end|` +
		`for @count in pairs({$element, 2, 3}) do ‹$body› end|for @count, @num, @any in next, {4, 5, 6}, $place do ‹$body› end|` +
		`for @count, @num in upto, $digit, 0 do ‹$body› end|for @str in ($str):gmatch('%w') do ‹$body› end|for @any, @any in #many, $args do ‹$body› end|` +
		`2*while $cond do ‹$body› end|2*repeat ‹$body local @any = $any` + "\n" + `until $cond›`,
	"body": `if spent() then break end $block|if spent() then break end $block if $cond then break end $block|` +
		`if spent() then break end local @num = $num` + "\n" + `#fn = function«() ‹#num = #num + 1 return #num›» end if $cond then do break end end`,
	"failure": `3*return $values|error($str)|error($str, $place - 1)|error({})|assert($cond, $str)|return #any + #any|return #any.x.y|#any.x = 1|return #any()|` +
		`return #any .. #any .. #str|return #any < #any|return -#any|return # #num|for i = 1, #any do break end|return ('x'):rep(#rec)|#rec[#any] = nil|` +
		`return missing|missing = $any|return #rec:missing()`,
}

var (
	weighted = regexp.MustCompile(`(?s)^(\d)\*(.+)`)
	pieces   = regexp.MustCompile(`(?s)[$#@][a-z]+|[‹›«»\n]|[^$#@‹›«»\n]+|.`)
	// forms holds the grammar cut into pieces, each form as often as its weight.
	forms = func() map[string][][]string {
		all := map[string][][]string{}
		for kind, list := range grammar {
			for form := range strings.SplitSeq(list, "|") {
				weight := 1
				if m := weighted.FindStringSubmatch(form); m != nil {
					weight, form = int(m[1][0]-'0'), m[2]
				}
				all[kind] = append(all[kind], slices.Repeat([][]string{pieces.FindAllString(form, -1)}, weight)...)
			}
		}
		return all
	}()
	// simplest ends the recursion of each kind that has any.
	simplest = map[string]string{
		"num": "#num", "str": "#str", "cond": "#any", "any": "#any", "values": "#any", "several": "$dots", "box": "#box",
		"fn": "#fn", "many": "#many", "list": "#list", "rec": "#rec", "statement": "#any",
	}
)

type luaVariable struct{ name, kind string }

// A programmer writes a random program that ends.
type programmer struct {
	*rand.Rand
	text    strings.Builder
	scope   []luaVariable
	hasDots bool
	names   int
}

func program(seed uint64) string {
	p := programmer{Rand: rand.New(rand.NewPCG(seed, 0)), hasDots: true}
	p.text.WriteString(prelude)
	p.write(pieces.FindAllString(`local @num, @num, @count, @str, @any, @any, @any = $numeral, $digit, 2, $text, $literal, $literal, $literal
local @list, @box, @rec = {10, 20, 30}, box(1), {x = 1, y = 2, add = function(self, d) return self.x + d end}
local @fn, @many = function(n) return n end, out
$block $block $block`, -1), 0)
	for _, v := range p.scope {
		fmt.Fprintf(&p.text, "out(%s) ", v.name)
	}
	return p.text.String() + "return table.concat(trace, '|')"
}

func (p *programmer) write(form []string, depth int) {
	var scopes []int
	hadDots, declared := p.hasDots, []luaVariable(nil)
	for i, piece := range form {
		switch kind := piece[1:]; {
		case piece == "«":
			p.hasDots = strings.Contains(form[i+1], "...") || (form[i+1] == "(" && strings.HasPrefix(form[i+3], ", ..."))
		case piece == "»":
			p.hasDots = hadDots
		case piece == "‹":
			scopes = append(scopes, len(p.scope))
			p.scope, declared = append(p.scope, declared...), nil
		case piece == "›":
			p.scope, scopes = p.scope[:scopes[len(scopes)-1]], scopes[:len(scopes)-1]
		case piece == "\n":
			p.scope, declared = append(p.scope, declared...), nil
			p.text.WriteString(piece)
		case piece[0] == '@':
			declared = append(declared, p.declare(kind))
		case piece[0] == '#' && kind != "":
			p.text.WriteString(p.variable(kind))
		case piece[0] == '$':
			p.expand(kind, depth)
		default:
			p.text.WriteString(piece)
		}
	}
	p.scope = append(p.scope, declared...)
}

// declare sometimes takes a name again, to hide the earlier variable.
func (p *programmer) declare(kind string) luaVariable {
	p.names++
	v := luaVariable{fmt.Sprint(kind, p.names), kind}
	if p.names > 20 && p.IntN(5) == 0 {
		v.name = p.variable(kind)
	}
	p.text.WriteString(v.name)
	return v
}

func (p *programmer) variable(kind string) string {
	var names []string
	for _, v := range p.scope {
		if v.kind == kind {
			names = append(names, v.name)
		}
	}
	return names[max(p.IntN(len(names)), p.IntN(len(names)))]
}

func (p *programmer) expand(kind string, depth int) {
	const longest = 4000
	switch simple := simplest[kind]; {
	case kind == "dots" && p.hasDots:
		p.text.WriteString("...")
	case kind == "dots":
		p.text.WriteString("out(1, nil)")
	case simple == "":
		p.write(forms[kind][p.IntN(len(forms[kind]))], depth)
	case depth <= 1+p.IntN(6) && p.text.Len() < longest:
		p.write(forms[kind][p.IntN(len(forms[kind]))], depth+1)
	case kind == "statement":
		p.write([]string{"#any", " = out(", "#num", ", ", "#any", ")"}, depth)
	default:
		p.write([]string{simple}, depth)
	}
}
