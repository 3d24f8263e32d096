-- Numbers and their text.
return {1/3 .. '', 1e15 .. '', 1e14 .. '', 2^53 .. '', 0.1 + 0.2 .. '', 1e100 .. '', 1e-5 .. '', 100 .. 200, 1/0 .. -1/0, 99999999999999 .. '', 123456.789e3 .. ''}
return {010, 0x10, 1e2, .5 * 2, 3. * 2, '010' + 0, '0x1F' * 1, ' 5 ' - 1, '1e2' / '4', -'010', '7' % '-3', '2' ^ 3, 1e999 .. ''}
return '1_0' + 1
local r = {} for i, s in ipairs{'1e3', '0x', '', ' ', '1 2', '010', '0b1', '1_0', '+5', '.5', '5.', '1e', 'inf', '0x1p4', '-0x10', '1e999', '\t1\n', '12345678901234567890'} do r[i] = tostring(tonumber(s)) end return r
return {tonumber('ff', 16), tonumber('0xff', 16), tonumber('z', 36), tostring(tonumber('8', 8)), tonumber(' 11 ', 2), tostring(tonumber(false)), tonumber(11, 2)}
return tonumber()
return tonumber('1', 99)
return {5 % 3, -5 % 3, 5 % -3, 5.5 % 2 .. '', 2 ^ 0.5 .. '', 7 / 2 .. ''}
local n = 0 for i = '1', '010', '3' do n = n + i end return n
for i = 1, {} do end
-- Variables.
local a, b, c = 1, 2, 3 a, b, c = c, a, b return {a, b, c}
local t, i = {1, 2}, 1 t[1], t[2] = t[2], t[1] i, t[i] = 2, 9 return {t, i}
local t = {} t.a, t.b, t.c = unpack{1, 2} return {t.a, t.b, type(t.c)}
local a, b a, b = 1 return {a, type(b)}
local a a = 1, redis.call('incr', 'n') return {a, redis.call('get', 'n')}
local function f(a) local b = 5 a = math.max(a, b, 1) a = a .. b return {a, b} end return f(2)
local function f(s) local n = 1 s = s:upper() return s .. n end return f('a')
local tostring = function(v) return '<' .. tostring(v) .. '>' end return tostring(1)
local redis = {call=function() return 'mine' end} return redis.call('get')
local n = 0 local function bump() n = n + 1 end pcall(error, 'x') bump() pcall(function() bump() error('y') end) bump() return n
local f pcall(function() local kept = 'kept' f = function() return kept end error('x') end) pcall(function() local a, b = 1, 2 end) return f()
local fs = {} for i = 1, 3 do local j = i fs[i] = function() j = j + 1 return j end end return {fs[1](), fs[1](), fs[3]()}
local n = 0 repeat local done = n > 2 n = n + 1 until done return n
local function f(...) return {select('#', ...), select(-1, ...), (select(2, ...)), 'x' .. ...} end return f('a', 'b', 'c')
local function f(...) return arg.n end return f(1, 2)
local o = {n=1} function o:add(d) self.n = self.n + d return self end function o.get(s) return s.n end return o:add(2):get()
local function f(n) if n == 0 then return 0 end return 1 + f(n - 1) end return f(15000)
local function f(n) if n == 0 then return 'end' end return f(n - 1) end return f(1e5)
local function f() return 1 + f() end return f()
local function f() return 1 + f() end return {pcall(f)}
-- Tables.
local t = {} t[6e7] = 1 t[2^40] = 2 t[5] = 3 return {#t, t[6e7], t[2^40], t[5], rawget(t, 5), table.maxn(t)}
local t = {} for i = 200, 1, -1 do t[i] = i end return {#t, t[200], #table.concat(t)}
local t = {[3]='c', [2]='b', [1]='a', [1e7]='z'} return {#t, t, t[1e7]}
local k = 2 return {[k]='keyed', 'a', 'b', 'c'}
local function f() return 1, 2, 3 end return {{f()}, {f(), f()}, {(f())}, {1, x=f()}, {[9]=1, f()}}
local f = loadstring('return {' .. string.rep('7,', 50) .. 'x=1, ...}') return f(1, 2)
local f = loadstring('return {' .. string.rep('7,', 100) .. '...}') return f(1, 2)
local t = {1, 2, 3, a=1, b=2, [9]=1, [20]=1, [0]=1, [-1]=1, [1.5]=1} local n = 0 for k in pairs(t) do t[k] = nil n = n + 1 end return {n, type(next(t))}
local t = {1, 2, 3} t[2] = nil t[3] = nil t[#t+1] = 'x' return t
local t = {} t[2] = 'x' t[2] = nil t[1] = 1 t[2] = 2 t[3] = 3 local n = 0 for _ in pairs(t) do n = n + 1 end return {n, t}
local t = {} t[nil] = 1
local t = {} t[0/0] = 1
return {[nil]=1}
local t = {} table.insert(t, 'a') table.insert(t, 1, 'b') table.insert(t, 9, 'c') return {t, t[9]}
local t = {1, 2, 3} return {table.remove(t), table.remove(t, 1), select('#', table.remove(t, 5)), t, table.getn(t)}
return table.insert({}, 1, 2, 3)
return {table.concat({1, 2.5, 'a'}, ', '), table.concat({}, 'x'), table.concat({1, 2, 3}, '', 2), table.concat({1, 2, 3}, '-', 3, 2)}
return table.concat({1, {}})
return table.concat({1}, '', 1, 2)
local t = {} for i = 1, 2e4 do t[i] = i end return #table.concat(t, ',')
local t = {3, 1, 2} table.sort(t) local u = {'b', 'a', 'B'} table.sort(u, function(a, b) return a > b end) return {t, u}
local r = {} table.foreachi({'a'}, function(i, v) r[i] = v end) return {r, table.foreach({x=1}, function(k) return k end)}
return {unpack({1, 2, 3}, 2)}
return unpack({}, 1, 1e5)
return select('#', unpack({}, 1, 7997))
return select('#', unpack({}, 1, 7998))
return select(0)
-- Metatables.
local t = setmetatable({}, {__index=setmetatable({[7]='seven'}, {__index=function(_, k) return k end})}) return {t[7], t[8], t.x}
local log = {} local t = setmetatable({a=1}, {__newindex=function(_, k, v) log[#log+1] = k .. v end}) t.a = 2 t.b = 3 t[9] = 4 return {log, t.a}
local t = setmetatable({}, {__concat=function(a, b) return type(a) .. type(b) end, __add=function() return 7 end, __call=function(_, x) return x end, __tostring=function() return 'T' end}) return {1 .. t, t .. 'a' .. 'b', 'a' .. 'b' .. t, '1' + t, t(5), tostring(t)}
local m = {__eq=function() return true end, __lt=function() return true end} local a, b = setmetatable({}, m), setmetatable({}, m) return {a == b, a < b, rawequal(a, b)}
local t = setmetatable({}, {__metatable='no'}) return {getmetatable(t), pcall(setmetatable, t, {}) or 0}
local t = {} setmetatable(t, {__index=t}) return t[2]
return setmetatable('', {})
-- Faults.
local a; return a.b
local a; return a[2]
local a; a.b = 1
local a; return a + 1
local a = {} return a.b .. 'x'
return 'x' .. true
return 1 < 'a'
return {} < {}
return string.rep()
return assert(false)
return assert(nil, 'why %d')
return {assert(1, 2)}
return {select(2, xpcall(function() error('a') end, function(e) return e .. '!' end)), xpcall(function() return 1, 2 end, error)}
return select(2, pcall(loadstring('error("a")')))
local n = 0 return load(function() n = n + 1 return ({'return ', 4, 2})[n] end)()
return type(loadstring('\27Lua'))
return collectgarbage('count') > 0
-- Coroutines.
local co = coroutine.create(function(a) local b = coroutine.yield(a + 1) return b * 2 end) return {{coroutine.resume(co, 1)}, coroutine.status(co), {coroutine.resume(co, 5)}, coroutine.status(co), select(2, coroutine.resume(co)), type(co)}
local r = {} for v in coroutine.wrap(function() for i = 1, 3 do coroutine.yield(redis.call('incr', 'n')) end end) do r[#r+1] = v end return r
return select(2, coroutine.resume(coroutine.create(function() error('inside') end)))
coroutine.wrap(function() error('inside') end)()
local a a = coroutine.create(function() return coroutine.wrap(function() return coroutine.status(a), select(2, coroutine.resume(a)) end)() end) return {coroutine.resume(a)}
coroutine.wrap(function() coroutine.yield() end)() return type(coroutine.running())
coroutine.yield()
-- Mathematics.
return {math.floor(-1.5), math.ceil(1.2), math.max(1, '5', 3), math.min(2, 1), math.fmod(-5, 3), math.mod(-5, 3), tostring(math.huge), tostring(math.pi), math.log10(1e15), math.log10(1000), math.ldexp(1, 4), math.sqrt(16), math.deg(math.pi), math.abs(-2), math.pow(2, 10)}
return {table.concat({math.modf(-3.25)}, ' '), table.concat({math.frexp(10)}, ' '), tostring(math.exp(1)), tostring(math.sin(1)), tostring(math.log(10))}
math.randomseed(1) return {math.random(1e6), math.random(-5, 5), tostring(math.random())}
return math.random(0)
return math.max()
-- Strings.
local s = 'hello' return {s:sub(2, -2), s:sub(-100, 100), s:sub(4, 2), s:sub(0), s:len(), s:upper(), ('É\255A'):lower(), s:reverse(), s:rep(2), s:rep(-1), {s:byte(2, 3)}, {s:byte(9)}, {s:byte(0)}, s:byte(-1), string.char(104, 0, 255), string.len(123)}
return string.char(256)
return string.format('%d|%5d|%-5d|%05d|%+d|%.3d|%i|%x|%X|%#x|%o|%u|%c|%%', 3.9, 1, 2, -3, 4, 5, '6', 255, 255, 255, 8, 7, 65)
return string.format('%x|%d|%x', -1, 2^53, 2^63)
return string.format('%f|%.2f|%10.3f|%-10.1f|%e|%.0E|%g|%g|%g|%.17g|%G|%.0f|%f|%5.1f|%+g', 1/3, 2.675, 3.14159, 1, 12345.678, 15000, 1e5, 1e6, 1e-5, 0.1, 1e-10, 2.5, 1/0, -1/0, 1234567)
return string.format('%s|%5s|%-5s|%.2s|%s|%q', 'a', 'é', 'b', 'abc', 1.5, 'a"\\\n\r\0z')
return string.format('%s', {})
return string.format('%d')
return string.format('%d', 'x')
return string.format('%y', 1)
return string.format('%100d', 1)
return {{('a.b'):find('.', 1, true)}, {('abc'):find('b', -2)}, {('abc'):find('', 10)}, {('abc'):find('(b)()')}, type(('abc'):find('^b')), {('a+b'):find('+', 1, 1)}}
return {('key=val'):match('^(%w+)=(%w*)$')}
return {('  x y  '):match('^%s*(.-)%s*$'), ('f(a(b)c)d'):match('%b()'), ('THE (quick) fox'):match('%f[%a]%l+'), ('abab'):match('(ab)%1'), ('a]-b'):match('[]-]+'), ('x^y'):match('[%^y]+'), ('a$b'):match('a$b'), ('ab'):match('a?c?b'), ('0x1F!'):match('[^%X]+%p')}
local r = {} for k, v in ('a=1, b=2'):gmatch('(%w+)=(%w+)') do r[#r+1] = k .. v end for w in ('ab c'):gmatch('%a*') do r[#r+1] = w end return r
return {{('hello'):gsub('l', 'L')}, {('hello'):gsub('', '-')}, {('abc'):gsub('%w', '%0%0', 2)}, {('a b'):gsub('(%w) (%w)', '%2 %1 %%')}, {('abc'):gsub('^.', 1)}, {('abc'):gsub('.', {a=1, b=false})}, {('abc'):gsub('()b', function(p) return p end)}, {('a b'):gsub('%w*', 'x')}, {('abc'):gsub('b', '%1')}}
return ('a'):gsub('a', '%2')
return ('a'):gsub('a', function() return {} end)
return string.gsub('a', 'a')
return ('a'):find('[a')
return ('a'):find('a%')
return ('a'):find('(a')
return ('a'):match('a)')
return ('a'):find('%f')
return ('a'):find('%b(')
return ('a'):find('%1')
return ('a'):find(('(a?)'):rep(33))
return #(('a'):rep(1e5)):match('.-$')
-- Programs that other compilers get wrong.
local n=0 local t={10,20,30} for k,v in next,t do n=n+v end return n
local banned, allowed = true, true allowed = not banned and allowed return tostring(allowed)
local a = 1 local function f() a = 10 return 1 end return {a + f(), (a) .. f()}
local a, b = 0, -0 return {tostring(a), tostring(b), tostring(-a), (function() return tostring(-0) end)()}
local r = {} for i = 1, 0, 0 do r[#r+1] = i if #r > 3 then break end end for i = 0, 1, 0 do r[#r+1] = 'x' end return r
local goto = 1 return goto
local function f(...) local x = ... return type(arg) end return f(1)
local t = {} return {select('#', pcall(error, t)), select(3, pcall(error, {err=true}))}
return {#{1, nil, 3}, #{1, nil, 3, nil}, #{nil, nil, 3}, #{1, 2, nil, 4, nil, nil}, select('#', unpack{1, nil, 3}), #setmetatable({}, {__len=type})}
local q, n = {}, 0 for i = 1, 1000 do q[i] = i q[i - 3] = nil end for k, v in pairs(q) do n = n + k + v end return {n, q[1000], q[998]}
local t, n = {}, 0 for i = 1, 100 do t['k' .. i] = i end for k, v in function(_, k) return next(t, k) end do t[k] = nil n = n + v end return n
local t, n = {1, 2, 3, x=4}, 0 local k = next(t) while k do n = n + t[k] t[k] = nil k = next(t, k) end return n
return next({}, 1)
local r = {} for i, v in ipairs{0/0, -(0/0), 1%0, (-1)^0.5, math.sqrt(-1), math.log(-1), math.fmod(1, 0), tonumber('nan'), tonumber('-nan'), math.acos(2), math.log10(-1), math.sin(1/0), math.modf(1/0)} do r[i] = tostring(v) end return r
local r = {} for i, v in ipairs{1.1^10, 10^-5, 10^-300, 10^308, 3^100, 7^0.3, (-1.5)^7, 0.999^1e5, math.exp(10), math.exp(-700), math.log(3), math.log(1e-310), math.log(1.0000001), math.log10(2)} do r[i] = ('%.17g'):format(v) end return r
return {tostring(tonumber('1\0')), tostring(tonumber('-1', 16)), tonumber('+7', 8), tostring(tonumber('0x1.8')), {('abc'):byte(-9)}}
return {coroutine.wrap(function() return pcall(coroutine.yield, 1) end)()}
return {coroutine.resume(coroutine.create(function() for k in function() coroutine.yield(1) end do end end))}
local f coroutine.wrap(function() local v = 1 f = function() v = v + 1 return v end coroutine.yield() end)() return {f(), f()}
local function f() error('a', 2) end local function g() return f() end g()
return {xpcall(error, nil)}
return {xpcall(function() error({}) end, function(e) return 'x' .. e end)}
local r = string.rep r()
('x'):rep({})
local t = {rep=string.rep} t:rep(1)
return {pcall(string.rep)}
for k in next, 1 do end
for k in 1 do end
return #KEYS.x
return math.pi.x
return string.nope()
-- Syntax.
return {[[ a [[ b ]], [=[⏎x]]⏎]=], 'a\qb\0491\⏎', 0xA, 1e+1} --[==[ ]] ]==]
return 'a\300'
return 1..2
return 0x
return 'abc
return 'abc⏎'
x = =
f⏎(1)
break
for a b
for a, b = 1
return 1;;
return 1 x()
local function f() return ... end
local function f(a, ..., b) end
local function f(1) end
if x then⏎⏎y()
x = {1,⏎2
a.b
a:b
a.1
(a) = 1
f() = 1
a, f() = 1
return [==
return [[x
x = 1 --[[ x
x = 1 ~ 2
x 'a' "b" = [[c]]
local 'a'
return select(2, loadstring('x = \1'))
return select(2, loadstring('local a' .. (', a'):rep(200), '=many'))
return select(2, loadstring('x = 1\r\n\n\r\r+'))
return {bit.tobit(math.fmod(1, 0)), bit.tobit(math.log(-1)), bit.tobit('nan'), bit.tobit((-1)^0.5)}
local a, b, c = 1, true, 2 return (a and b or c).x
local a, b = 1, true return (a and b).x
local a local b = (a or -0) and 0 return tostring(b)
local m = 0/0 local p = -m return table.concat({m + p, p + m, m * p, p * m, m - p, p / m, m % p, p % m, 'nan' * m}, ' ')
return {pcall(error, setmetatable({}, {__index=function(_, k) return k end}))}
