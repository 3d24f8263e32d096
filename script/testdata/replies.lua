-- Results.
return
return nil
return true
return false
return 3.99
return -3.99
return {1e30, -1e30, 0/0, 2^53, 2^63, -2^63}
return 'a\r\n\0b'
return {1, 'a', {2, {true, false}}, nil, 5}
return {a=1}
return 1, 2
return function() end
return cjson.null
return {KEYS, ARGV, _G.KEYS, loadstring('return ARGV[2]')(), select('#', ...)}
return {ok='fine\r\nnow'}
return {ok=1}
return {err='foo'}
return {err=''}
return {err='-foo\r\n'}
return {err='A b\nc', ok='x'}
return {1, {err='E inner'}, {ok='inner'}}
return {double=1.5}
return {{double=1/0}, {double=3}, {double='1'}}
return {big_number='123\r\n4'}
return {verbatim_string={format='md', string='x'}}
return {verbatim_string={format='markdown', string='x'}}
return {verbatim_string={string='x'}}
return {map={a={set={b=true}}}}
return {map={10, 20}}
return setmetatable({}, {__index=function() return 1 end})
redis.setresp(3) return {true, false}
-- Replies.
return redis.call('set', KEYS[1], ARGV[1])
return {redis.call('set', 'a', 1).ok, redis.call('get', 'a'), redis.call('incr', 'a'), type(redis.call('get', 'none'))}
redis.call('rpush', 'l', 1, 2, 3) return redis.call('lrange', 'l', 0, -1)
redis.call('set', 'a', 1) return redis.call('mget', 'none', 'a', 'none')
return redis.call('incrby', 'a', '9007199254740993')
return {type(redis.call('blpop', 'none', 0)), type(redis.call('lpop', 'none', 2))}
return redis.call('xread', 'block', 0, 'streams', 's', '$')
return redis.call('ping')
return #redis.call('time')
return redis.call('publish', 'c', 'm')
redis.call('set', 'a', 1) return {redis.call('keys', '*'), redis.call('dbsize'), redis.call('flushall'), redis.call('scan', 0)}
redis.call('set', 'a', 1, 'px', 1) for i = 1, 5e4 do end return {redis.call('get', 'a'), redis.call('del', 'a')}
for _, n in ipairs{1e15, 1e21, 0.1, 2^62, 2^63, 1/0, -1/0, 1/3, -5, 1e-7} do redis.call('rpush', 'l', n) end return redis.call('lrange', 'l', 0, -1)
redis.call('hset', 'h', 'f', 'v') redis.setresp(3) local r = redis.call('hgetall', 'h') return {r, r.map.f}
redis.call('sadd', 's', 'm') redis.setresp(3) local r = redis.call('smembers', 's') return {r, r.set.m}
redis.call('zadd', 'z', 1.5, 'm') redis.setresp(3) return {redis.call('zscore', 'z', 'm').double * 2, redis.call('zrange', 'z', 0, -1, 'withscores')}
redis.call('set', 'a', 1) redis.setresp(3) return {type(redis.call('get', 'none')), redis.call('mget', 'a', 'none', 'a')}
-- Errors.
return redis.call('nope')
return redis.call('get')
return redis.call()
return redis.call('get', {})
return redis.pcall('get', true)
return redis.pcall()
return redis.call('multi')
return redis.call('eval', 'return 1', 0)
return redis.call('subscribe', 'c')
return redis.call('config', 'get', 'maxmemory')
return redis.call('object', 'nope')
redis.call('incrby', 'a', 'x')
redis.pcall('incrby', 'a', 'x') return 1
redis.call('set', 'a', 1) return redis.pcall('lpush', 'a', 1)
return redis.pcall('incrby', 'a', 'x').err
return {pcall(redis.call, 'incrby', 'a', 'x')}
return select(2, xpcall(function() redis.call('incrby', 'a', 'x') end, function(e) return e.err end))
error('boom')
error('boom', 0)
error({})
error({err='X y'})
error(redis.error_reply('MY fault'))
error()
error(1)
error(true)
local function f()⏎error('up', 2)⏎end⏎⏎f()
local a = 1⏎⏎redis.call('nope')
return {redis.error_reply('foo'), redis.error_reply('foo bar'), redis.error_reply('-foo bar'), redis.error_reply(''), redis.error_reply(1)}
return {redis.status_reply('a b'), redis.status_reply()}
return {redis.sha1hex(''), redis.sha1hex(12), redis.sha1hex({})}
return redis.sha1hex()
return redis.setresp(4)
return redis.setresp()
return redis.log(1)
return redis.log('a', 'b')
return redis.log(9, 'b')
return redis.log(redis.LOG_DEBUG, 'b', 1)
return redis.set_repl(9)
return redis.set_repl()
return {redis.replicate_commands(), redis.set_repl(redis.REPL_ALL)}
return {redis.REDIS_VERSION_NUM >= 0x080800, redis.breakpoint(), redis.debug()}
return redis.acl_check_cmd('get', 'a')
return redis.acl_check_cmd('get')
return redis.acl_check_cmd('nope')
return 1 +
-- The first line.
#!lua
#!foo⏎return 1
#!lua a=b⏎return 1
#!lua flags=x⏎return 1
#!lua flags=⏎error('here')
#!lua flags=no-writes,allow-stale⏎return redis.call('set', 'a', 1)
#!lua flags=allow-oom⏎return redis.call('set', 'a', 1)
-- Globals.
return x
x = 1
function f() end
KEYS = {}
KEYS[5] = 'x' return KEYS[5]
redis.x = 1
redis.call = nil
_G['a' .. 1] = 1
local a; a, string.len = 1, 2
function string:x() end
rawset(_G, 'a', 1)
rawset(math, 'a', 1)
setmetatable(_G, {})
setmetatable(cjson, {})
getmetatable('').x = 1
getmetatable(_G).__index = nil
setmetatable({}, {__newindex=redis}).x = 1
table.insert(redis, 1)
return {type(getmetatable(_G)), type(getmetatable(redis)), getmetatable('').__index == string}
return _G[1]
return _G[{}]
local r = {} for i, n in ipairs{'io', 'debug', 'require', 'package', 'dofile', 'loadfile', 'print', 'module', 'getfenv', 'setfenv', 'newproxy'} do r[i] = type(rawget(_G, n)) end return r
local r = {} for _, l in ipairs{'redis', 'cjson', 'bit', 'struct', 'os', 'math', 'table', 'string', 'coroutine'} do for k in pairs(_G[l]) do r[#r+1] = l .. '.' .. k end end table.sort(r) return r
