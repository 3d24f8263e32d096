-- cjson.
return cjson.encode({1, 2.5, {a='/\0\127é"\\\n\t\31'}, {}, 1e15, 1e100, true, cjson.null, 1/3})
return {cjson.encode(nil), cjson.encode('a'), cjson.encode({[1]=1, [4]=2}), cjson.encode({[1.5]=1}), cjson.encode({[0]=1})}
return cjson.encode({[1]=1, [100]=2})
return cjson.encode({[{}]=1})
return cjson.encode(function() end)
return cjson.encode(0/0)
local a = {} a[1] = a return cjson.encode(a)
return cjson.encode()
local v = cjson.decode(' {"a": [1, -2.5e1, "x", true, false, null, {}], "b": {"c": "d"}} ') return {v.a, v.b.c, v.a[6] == cjson.null, tostring(cjson.null), type(cjson.null), #v.a}
return cjson.decode('"\\u00e9\\ud83d\\ude00\\n\\/\\u0000\\"z"')
local r = {} for i, s in ipairs{'', '{"a":}', '[1 2', '[1,]', '{"a":1,}', '{1:2}', '{"a" 1}', '{"a":1]', '"\\x"', '"abc', '"\\ud800x"', '"\\u12"', 'nul', 'tru', '1 2', '-', '+', '.5', '1.', '1e', '1e+', '01', '+1', '0x1F', 'Infinity', '-inf', 'NaN', '1-2', '1.2.3', 'x', '1\0', '[1]\0x', ']', '-.5', '"a\nb"'} do local ok, v = pcall(function() return cjson.decode(s) end) r[i] = type(v) == 'table' and v or tostring(v) end return r
return cjson.decode(string.rep('[', 1001))
return cjson.decode({})
local j = cjson.new() j.encode_sparse_array(true) j.encode_number_precision(3) j.encode_invalid_numbers('null') return {j.encode({[100]=1/3}), j.encode(1/0), {j.encode_sparse_array()}, cjson.encode(1/3), j.encode_max_depth(), j.encode_keep_buffer()}
local j = cjson.new() j.encode_invalid_numbers(true) return j.encode({1/0, -1/0})
local j = cjson.new() j.decode_invalid_numbers(false) local r = {} for i, s in ipairs{'01', '0x1', '+1', 'inf', '-inf', '0', '0.5', '0e1'} do r[i] = tostring(select(2, pcall(function() return j.decode(s) end))) end return r
local j = cjson.new() j.decode_max_depth(1) return j.decode('[[1]]')
local j = cjson.new() j.decode_array_with_array_mt(true) return {j.encode(j.decode('{"a":[]}')), cjson.encode(cjson.decode('[]'))}
return cjson.encode_max_depth(0)
-- cmsgpack.
return cmsgpack.pack(0, 127, 128, 255, 256, 65535, 65536, 2^32 - 1, 2^32, 2^53, 2^63, -1, -32, -33, -128, -129, -32768, -32769, -2^31, -2^31 - 1, -2^63, 0.5, 0.1, 1/0)
return cmsgpack.pack(nil, true, false, '', 'a', ('x'):rep(31), ('x'):rep(32), ('x'):rep(256), {}, {1, {2}}, {a=1}, {[2]=1}, type, cjson.null)
local t = {} for i = 1, 7e4 do t[i] = i end return {redis.sha1hex(cmsgpack.pack(t, {unpack(t, 1, 16)}, ('x'):rep(7e4))), #cmsgpack.unpack(cmsgpack.pack(t))}
local a = {} a[1] = a return cmsgpack.pack(a)
local r = {cmsgpack.unpack(cmsgpack.pack(200, -200, 7e4, -7e4, 2^40, -2^40, 0.5, 0.1, -5, ('x'):rep(40), true))} for i, v in ipairs(r) do r[i] = tostring(v) end return r
return cmsgpack.unpack(cmsgpack.pack({a={1, 2}})).a
return {{cmsgpack.unpack_one('\1\2\3')}, {cmsgpack.unpack_one('\1\2\3', 2)}, {cmsgpack.unpack_limit('\1\2\3', 2)}, {cmsgpack.unpack_limit('\1\2\3', 0)}, {cmsgpack.unpack_limit('\1\2\3', 0, 1)}, {cmsgpack.unpack('')}}
return cmsgpack.pack()
return cmsgpack.unpack('\146\1')
return cmsgpack.unpack('\221\127\255\255\255')
return cmsgpack.unpack('\219\255\255\255\255')
return cmsgpack.unpack('\193')
return cmsgpack.unpack('\196\1a')
return cmsgpack.unpack_one('\1', 5)
return cmsgpack.unpack_one('\1', -1)
-- struct.
return struct.pack('>bBhHiIlLT<hi3I16fd', -1, 255, -2, 65535, -3, 2^32 - 1, -4, 2^63, 5, 258, -5, 7, 1.5, 0.1)
return struct.pack('!4 b i b d x c2 c0 s !2 b i', 1, 2, 3, 4, 'abc', 'def', 'gh', 5, 6)
local f = '>bBhHiIl<i3fd' local r = {struct.unpack(f, struct.pack(f, -1, 255, -2, 65535, -3, 2^32 - 1, -4, -5, 1.5, 0.1))} return table.concat(r, ' ')
return {struct.unpack('Bc0sxc2', '\3abcde\0-fg')}
return {struct.unpack('!b i', '\1\0\0\0\2\0\0\0')}
return {struct.unpack('b', 'abc', 3)}
return {struct.size('bi'), struct.size('!bi'), struct.size('!bd c3 x'), struct.size('')}
return struct.pack('y', 1)
return struct.pack('i')
return struct.unpack('i', 'a')
return struct.unpack('b', 'a', 9)
return struct.unpack('Bc0', '\9a')
return struct.pack('c5', 'a')
return struct.size('s')
return struct.size('c0')
return struct.pack('i40', 1)
return struct.pack('c99999999999', 'a')
return struct.pack('!3i', 1)
return struct.unpack('c0', 'a')
return struct.unpack('s', 'a')
return struct.unpack('b', 'a', 0)
-- bit.
return {bit.tobit(2^32 + 5), bit.tobit(2^31), bit.tobit(1.5), bit.tobit(-1), bit.bnot(0), bit.band(15, 6, '3'), bit.bor(1, 2, 4), bit.bxor(5, 1), bit.lshift(1, 31), bit.lshift(1, 33), bit.rshift(-1, 28), bit.arshift(-256, 4), bit.rol(0x80000001, 1), bit.ror(1, 1), bit.bswap(0x01020304)}
return {bit.tohex(255), bit.tohex(255, -4), bit.tohex(-1, 2), bit.tohex(1, 99), bit.tohex(1, 0), bit.tohex(65535, -2147483648)}
return bit.band()
