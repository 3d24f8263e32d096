package commands

// A case is a command, with others that run untimed before and after it so that
// the data stays as it was: "before > COMMAND < after". Words in braces stand
// for parts of one random element; see dataset.word.
var families = []struct {
	name  string
	cases []string
}{
	{"string", []string{
		"GET {key}", "SET {key} {value}", "SETEX {key} 9999 {value} < PERSIST {key}", "PSETEX {key} 9999999 {value} < PERSIST {key}",
		"SETNX {temp} {value} < DEL {temp}", "GETSET {key} {value}", "GETEX {timed} EX 9999", "GETDEL {key} < SET {key} {value}",
		"DELEX {key} IFEQ {value} < SET {key} {value}", "MGET {key} {key2} {timed} {counter}", "MSET {key} {value} {key2} {value}",
		"MSETNX {temp} {value} < DEL {temp}", "MSETEX 1 {timed} {value} EX 9999", "INCR {counter}", "DECR {counter}",
		"INCRBY {counter} 7", "DECRBY {counter} 7", "INCRBYFLOAT {counter} 1.5 < SET {counter} 1", "STRLEN {key}",
		"DIGEST {key}", "INCREX {counter} BYINT 7",
		"APPEND {key} abc < SET {key} {value}", "SETRANGE bits {index} abc", "GETRANGE bits {index} {index9}",
		"SUBSTR bits {index} {index9}", "LCS text1 text2",
	}},
	{"key", []string{
		"DEL {key} < SET {key} {value}", "UNLINK {key} < SET {key} {value}", "EXISTS {key}", "TOUCH {key}", "TYPE {key}",
		"RENAME {key} {temp} < RENAMENX {temp} {key}", "RENAMENX {key} {temp} < RENAME {temp} {key}", "COPY hash {temp} < DEL {temp}",
		"EXPIRE {timed} 9999", "PEXPIRE {timed} 9999999", "EXPIREAT {timed} 9999999999", "PEXPIREAT {timed} 9999999999000",
		"PERSIST {timed} < EXPIRE {timed} 9999", "TTL {timed}", "PTTL {timed}", "EXPIRETIME {timed}", "PEXPIRETIME {timed}",
		"RANDOMKEY", "DBSIZE", "KEYS *77", "SCAN 0 COUNT 100", "OBJECT ENCODING {key}", "MEMORY USAGE {key}",
		"DUMP hash", "RESTORE {temp} 0 {dump} < DEL {temp}", "SORT list ALPHA LIMIT 0 10", "SORT_RO set ALPHA",
	}},
	{"hash", []string{
		"HGET hash {member}", "HSET hash {member} {value}", "HMSET hash {member} {value} {member2} {value}",
		"HSETNX hash {new} {value} < HDEL hash {new}", "HDEL hash {member} < HSET hash {member} {value}", "HEXISTS hash {member}",
		"HMGET hash {member} {member2} {new}", "HSTRLEN hash {member}", "HLEN hash", "HGETALL hash", "HKEYS hash", "HVALS hash",
		"HINCRBY counts {member} 1", "HINCRBYFLOAT counts {member} 1.5 < HSET counts {member} 1", "HRANDFIELD hash", "HSCAN hash 0",
		"HEXPIRE fields 9999 FIELDS 1 {member}", "HPEXPIRE fields 9999999 FIELDS 1 {member}",
		"HEXPIREAT fields 9999999999 FIELDS 1 {member}", "HPEXPIREAT fields 9999999999000 FIELDS 1 {member}",
		"HPERSIST fields FIELDS 1 {member} < HEXPIRE fields 9999 FIELDS 1 {member}", "HTTL fields FIELDS 1 {member}",
		"HPTTL fields FIELDS 1 {member}", "HEXPIRETIME fields FIELDS 1 {member}", "HPEXPIRETIME fields FIELDS 1 {member}",
		"HGETEX fields EX 9999 FIELDS 1 {member}", "HSETEX fields EX 9999 FIELDS 1 {member} 1",
		"HGETDEL hash FIELDS 1 {member} < HSET hash {member} {value}",
	}},
	{"list", []string{
		"LPUSH list {new} < LPOP list", "RPUSH list {new} < RPOP list", "LPUSHX list {new} < LPOP list", "RPUSHX list {new} < RPOP list",
		"LPUSH list {new} > LPOP list", "RPUSH list {new} > RPOP list", "LPUSH list {new} > BLPOP list 0", "RPUSH list {new} > BRPOP list 0",
		"LPUSH list {new} > LMPOP 1 list LEFT", "LPUSH list {new} > BLMPOP 0 1 list LEFT",
		"LMOVE list {temp} LEFT RIGHT < BLMOVE {temp} list LEFT RIGHT 0", "BLMOVE list list LEFT RIGHT 0", "RPOPLPUSH list list",
		"BRPOPLPUSH list list 0", "LLEN list", "LINDEX list {index}", "LRANGE list {index} {index9}", "LPOS list {member}",
		"LINSERT list BEFORE {member} {new} < LREM list 1 {new}", "LREM list 1 {member} < RPUSH list {member}",
		"LPUSH list {new} > LTRIM list 1 -1", "LSET list {index} {member}",
	}},
	{"set", []string{
		"SADD set {new} < SREM set {new}", "SREM set {member} < SADD set {member}", "SISMEMBER set {member}",
		"SMISMEMBER set {member} {member2} {new}", "SCARD set", "SMEMBERS set", "SRANDMEMBER set", "SSCAN set 0",
		"SMOVE set {temp} {member} < SADD set {member} < DEL {temp}", "SINTER set set2", "SUNION set set2", "SDIFF set set2",
		"SINTERCARD 2 set set2", "SINTERSTORE {temp} set set2 < DEL {temp}", "SUNIONSTORE {temp} set set2 < DEL {temp}",
		"SDIFFSTORE {temp} set set2 < DEL {temp}", "SPOP set2 < SADD set2 {member} {new}",
	}},
	{"sortedset", []string{
		"ZADD zset {score} {new} < ZREM zset {new}", "ZREM zset {member} < ZADD zset {score} {member}",
		"ZINCRBY zset 7 {member} < ZADD zset {score} {member}", "ZSCORE zset {member}", "ZMSCORE zset {member} {member2} {new}",
		"ZRANK zset {member}", "ZREVRANK zset {member}", "ZCARD zset", "ZCOUNT zset {score} +inf", "ZLEXCOUNT lex [{member} +",
		"ZRANGE zset {index} {index9} WITHSCORES", "ZREVRANGE zset {index} {index9}", "ZRANGEBYSCORE zset {score} +inf LIMIT 0 10",
		"ZREVRANGEBYSCORE zset {score} -inf LIMIT 0 10", "ZRANGEBYLEX lex [{member} + LIMIT 0 10", "ZREVRANGEBYLEX lex [{member} - LIMIT 0 10",
		"ZRANGESTORE {temp} zset {index} {index9} < DEL {temp}", "ZRANDMEMBER zset", "ZSCAN zset 0",
		"ZADD zset -1 {new} > ZPOPMIN zset", "ZADD zset 1e9 {new} > ZPOPMAX zset", "ZADD zset -1 {new} > BZPOPMIN zset 0",
		"ZADD zset 1e9 {new} > BZPOPMAX zset 0", "ZADD zset -1 {new} > ZMPOP 1 zset MIN", "ZADD zset -1 {new} > BZMPOP 0 1 zset MIN",
		"ZADD zset -1 {new} > ZREMRANGEBYRANK zset 0 0", "ZADD zset {index}.5 {new} > ZREMRANGEBYSCORE zset {index}.5 {index}.5",
		"ZREMRANGEBYLEX lex [{member} [{member} < ZADD lex 0 {member}",
		"ZUNION 2 zset zset2", "ZINTER 2 zset zset2", "ZDIFF 2 zset zset2", "ZINTERCARD 2 zset zset2",
		"ZUNIONSTORE {temp} 2 zset zset2 < DEL {temp}", "ZINTERSTORE {temp} 2 zset zset2 < DEL {temp}", "ZDIFFSTORE {temp} 2 zset zset2 < DEL {temp}",
	}},
	{"bitmap", []string{
		"SETBIT bits {bit} 1", "GETBIT bits {bit}", "BITCOUNT bits", "BITPOS zeros 1", "BITOP AND {temp} bits zeros < DEL {temp}",
		"BITFIELD bits INCRBY u12 {bit} 1", "BITFIELD_RO bits GET u12 {bit}",
	}},
	{"hyperloglog", []string{"PFADD hll {new}", "PFCOUNT hll hll2", "PFMERGE {temp} hll hll2 < DEL {temp}"}},
	{"geo", []string{
		"GEOADD places {lon} {lat} {new} < ZREM places {new}", "GEOPOS places {member}", "GEOHASH places {member}",
		"GEODIST places {member} {member2}", "GEOSEARCH places FROMMEMBER {member} BYRADIUS 5 km ASC",
		"GEOSEARCHSTORE {temp} places FROMLONLAT {lon} {lat} BYBOX 9 9 km < DEL {temp}", "GEORADIUS places {lon} {lat} 5 km WITHDIST",
		"GEORADIUS_RO places {lon} {lat} 5 km", "GEORADIUSBYMEMBER places {member} 5 km COUNT 3", "GEORADIUSBYMEMBER_RO places {member} 5 km",
	}},
	{"stream", []string{
		"XLEN stream", "XRANGE stream {id} + COUNT 100", "XREVRANGE stream {id} - COUNT 10", "XREAD COUNT 10 STREAMS stream {id}",
		"XINFO STREAM stream", "XPENDING stream held {id} + 10", "XCLAIM stream held two 0 {id}", "XAUTOCLAIM stream held two 0 {id} COUNT 10",
		"XGROUP CREATECONSUMER stream held {new} < XGROUP DELCONSUMER stream held {new}",
		"XACK stream held {id} < XCLAIM stream held one 0 {id} FORCE", "XADD log MAXLEN ~ 1000 * name {value} other {member}",
		"XADD log * name {value} > XREADGROUP GROUP readers one COUNT 1 STREAMS log >", "XADD log * name {value} > XTRIM log MAXLEN 10",
		"XADD {temp} 1 name {value} > XDEL {temp} 1 < DEL {temp}", "XSETID stream 9999999999999",
		"XADD {temp} 1 name {value} > XDELEX {temp} IDS 1 1 < DEL {temp}",
		"XACKDEL stream held ACKED IDS 1 {id} < XCLAIM stream held one 0 {id} FORCE",
		"XCFGSET stream IDMP-MAXSIZE 100",
		"XNACK stream held FAIL IDS 1 {id} < XCLAIM stream held one 0 {id} FORCE",
	}},
	{"pubsub", []string{"PUBLISH {key} {value}", "SPUBLISH {key} {value}", "PUBSUB NUMSUB {key}"}},
}

// untimed are the commands that do nothing with data, that have no Go method, or that this Redis lacks.
var untimed = []string{"config", "echo", "flushall", "flushdb", "move", "ping", "select", "swapdb", "time", "xidmprecord", "bf.", "cf.", "cms.", "topk.", "sparse.", "tdigest."}
