package commands

import (
	"context"
	"math"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/bitmap"
	"github.com/inred-go/inred/geo"
	"github.com/inred-go/inred/stream"
)

const ttl = 9999 * time.Second

var (
	ctx      = context.Background()
	inf      = math.Inf(1)
	deadline = time.Unix(9999999999, 0)
	expiry   = inred.Expiry{TTL: ttl}
	both     = inred.ZCombine{Keys: []string{"zset", "zset2"}}
	capped   = inred.XAddArgs{AddOptions: stream.AddOptions{Trim: stream.Trim{MaxLen: 1000, Approx: true}}}
)

func errOf[T any](_ T, err error) error { return err }

func errOf3[T, U any](_ T, _ U, err error) error { return err }

type (
	tx = *inred.Tx
	el = *element
)

// methods do in Go what the cases do. A name with spaces stands for several commands.
var methods = map[string]func(s tx, e el) error{
	"get":                    func(s tx, e el) error { return errOf(s.Get(e.key)) },
	"set":                    func(s tx, e el) error { return s.Set(e.key, e.value) },
	"setex psetex":           func(s tx, e el) error { return s.SetEx(e.key, e.value, ttl) },
	"setnx":                  func(s tx, e el) error { return errOf(s.SetNX(e.temp, e.value, 0)) },
	"getset":                 func(s tx, e el) error { return errOf(s.GetSet(e.key, e.value)) },
	"getex":                  func(s tx, e el) error { return errOf(s.GetEx(e.timed, expiry)) },
	"getdel":                 func(s tx, e el) error { return errOf(s.GetDel(e.key)) },
	"delex":                  func(s tx, e el) error { return errOf(s.DelEx(e.key, inred.IfEq, e.value)) },
	"mget":                   func(s tx, e el) error { return errOf(s.MGet(e.key, e.key2, e.timed, e.counter)) },
	"mset":                   func(s tx, e el) error { return s.MSet(e.key, e.value, e.key2, e.value) },
	"msetnx":                 func(s tx, e el) error { return errOf(s.MSetNX(e.temp, e.value)) },
	"msetex":                 func(s tx, e el) error { return errOf(s.MSetEx(0, expiry, e.timed, e.value)) },
	"incr":                   func(s tx, e el) error { return errOf(s.Incr(e.counter)) },
	"decr":                   func(s tx, e el) error { return errOf(s.Decr(e.counter)) },
	"incrby":                 func(s tx, e el) error { return errOf(s.IncrBy(e.counter, 7)) },
	"decrby":                 func(s tx, e el) error { return errOf(s.DecrBy(e.counter, 7)) },
	"incrbyfloat":            func(s tx, e el) error { return errOf(s.IncrByFloat(e.counter, 1.5)) },
	"digest":                 func(s tx, e el) error { return errOf(s.Digest(e.key)) },
	"increx":                 func(s tx, e el) error { return errOf(s.IncrEXInt(e.counter, inred.IncrEXArgs[int64]{By: 7})) },
	"strlen":                 func(s tx, e el) error { return errOf(s.StrLen(e.key)) },
	"append":                 func(s tx, e el) error { return errOf(s.Append(e.key, "abc")) },
	"setrange":               func(s tx, e el) error { return errOf(s.SetRange("bits", int64(e.index), "abc")) },
	"getrange substr":        func(s tx, e el) error { return errOf(s.GetRange("bits", int64(e.index), int64(e.index+9))) },
	"lcs":                    func(s tx, _ el) error { return errOf3(s.LCS("text1", "text2", 0)) },
	"del unlink":             func(s tx, e el) error { return errOf(s.Del(e.key)) },
	"exists":                 func(s tx, e el) error { return errOf(s.Exists(e.key)) },
	"touch":                  func(s tx, e el) error { return errOf(s.Touch(e.key)) },
	"type":                   func(s tx, e el) error { return errOf(s.Type(e.key)) },
	"rename":                 func(s tx, e el) error { return s.Rename(e.key, e.temp) },
	"renamenx":               func(s tx, e el) error { return errOf(s.RenameNX(e.key, e.temp)) },
	"copy":                   func(s tx, e el) error { return errOf(s.Copy("hash", e.temp, false)) },
	"expire pexpire":         func(s tx, e el) error { return errOf(s.Expire(e.timed, ttl)) },
	"expireat pexpireat":     func(s tx, e el) error { return errOf(s.ExpireAt(e.timed, deadline)) },
	"persist":                func(s tx, e el) error { return errOf(s.Persist(e.timed)) },
	"ttl pttl":               func(s tx, e el) error { return errOf(s.TTL(e.timed)) },
	"expiretime pexpiretime": func(s tx, e el) error { return errOf(s.ExpireTime(e.timed)) },
	"randomkey":              func(s tx, _ el) error { return errOf(s.RandomKey()) },
	"dbsize":                 func(s tx, _ el) error { return errOf(s.DBSize()) },
	"keys":                   func(s tx, _ el) error { return errOf(s.Keys("*77")) },
	"scan":                   func(s tx, _ el) error { return errOf3(s.Scan(0, inred.ScanArgs{Count: 100})) },
	"object":                 func(s tx, e el) error { return errOf(s.ObjectEncoding(e.key)) },
	"memory":                 func(s tx, e el) error { return errOf(s.MemoryUsage(e.key)) },
	"dump":                   func(s tx, _ el) error { return errOf(s.Dump("hash")) },
	"restore":                func(s tx, e el) error { return s.Restore(e.temp, e.dump, inred.RestoreArgs{}) },
	"sort": func(s tx, _ el) error {
		return errOf(s.Sort("list", inred.SortArgs{Alpha: true, Limit: true, Count: 10}))
	},
	"sort_ro":                  func(s tx, _ el) error { return errOf(s.Sort("set", inred.SortArgs{Alpha: true})) },
	"hget":                     func(s tx, e el) error { return errOf(s.HGet("hash", e.member)) },
	"hset":                     func(s tx, e el) error { return errOf(s.HSet("hash", e.member, e.value)) },
	"hmset":                    func(s tx, e el) error { return errOf(s.HSet("hash", e.member, e.value, e.member2, e.value)) },
	"hsetnx":                   func(s tx, e el) error { return errOf(s.HSetNX("hash", e.fresh, e.value)) },
	"hdel":                     func(s tx, e el) error { return errOf(s.HDel("hash", e.member)) },
	"hexists":                  func(s tx, e el) error { return errOf(s.HExists("hash", e.member)) },
	"hmget":                    func(s tx, e el) error { return errOf(s.HMGet("hash", e.member, e.member2, e.fresh)) },
	"hstrlen":                  func(s tx, e el) error { return errOf(s.HStrLen("hash", e.member)) },
	"hlen":                     func(s tx, _ el) error { return errOf(s.HLen("hash")) },
	"hgetall":                  func(s tx, _ el) error { return errOf(s.HPairs("hash")) },
	"hkeys":                    func(s tx, _ el) error { return errOf(s.HKeys("hash")) },
	"hvals":                    func(s tx, _ el) error { return errOf(s.HVals("hash")) },
	"hincrby":                  func(s tx, e el) error { return errOf(s.HIncrBy("counts", e.member, 1)) },
	"hincrbyfloat":             func(s tx, e el) error { return errOf(s.HIncrByFloat("counts", e.member, 1.5)) },
	"hrandfield":               func(s tx, _ el) error { return errOf(s.HRandField("hash", 1)) },
	"hscan":                    func(s tx, _ el) error { return errOf3(s.HScan("hash", 0, inred.ScanArgs{})) },
	"hexpire hpexpire":         func(s tx, e el) error { return errOf(s.HExpire("fields", ttl, 0, e.member)) },
	"hexpireat hpexpireat":     func(s tx, e el) error { return errOf(s.HExpireAt("fields", deadline, 0, e.member)) },
	"hpersist":                 func(s tx, e el) error { return errOf(s.HPersist("fields", e.member)) },
	"httl hpttl":               func(s tx, e el) error { return errOf(s.HTTL("fields", e.member)) },
	"hexpiretime hpexpiretime": func(s tx, e el) error { return errOf(s.HExpireTime("fields", e.member)) },
	"hgetex":                   func(s tx, e el) error { return errOf(s.HGetEx("fields", expiry, e.member)) },
	"hsetex":                   func(s tx, e el) error { return errOf(s.HSetEx("fields", 0, expiry, e.member, "1")) },
	"hgetdel":                  func(s tx, e el) error { return errOf(s.HGetDel("hash", e.member)) },
	"lpush":                    func(s tx, e el) error { return errOf(s.LPush("list", e.fresh)) },
	"rpush":                    func(s tx, e el) error { return errOf(s.RPush("list", e.fresh)) },
	"lpushx":                   func(s tx, e el) error { return errOf(s.LPushX("list", e.fresh)) },
	"rpushx":                   func(s tx, e el) error { return errOf(s.RPushX("list", e.fresh)) },
	"lpop":                     func(s tx, _ el) error { return errOf(s.LPop("list")) },
	"rpop":                     func(s tx, _ el) error { return errOf(s.RPop("list")) },
	"blpop":                    func(s tx, _ el) error { return errOf3(s.BLPop(ctx, "list")) },
	"brpop":                    func(s tx, _ el) error { return errOf3(s.BRPop(ctx, "list")) },
	"lmpop":                    func(s tx, _ el) error { return errOf3(s.LMPop(inred.Left, 1, "list")) },
	"blmpop":                   func(s tx, _ el) error { return errOf3(s.BLMPop(ctx, inred.Left, 1, "list")) },
	"lmove":                    func(s tx, e el) error { return errOf(s.LMove("list", e.temp, inred.Left, inred.Right)) },
	"blmove":                   func(s tx, _ el) error { return errOf(s.BLMove(ctx, "list", "list", inred.Left, inred.Right)) },
	"rpoplpush":                func(s tx, _ el) error { return errOf(s.LMove("list", "list", inred.Right, inred.Left)) },
	"brpoplpush":               func(s tx, _ el) error { return errOf(s.BLMove(ctx, "list", "list", inred.Right, inred.Left)) },
	"llen":                     func(s tx, _ el) error { return errOf(s.LLen("list")) },
	"lindex":                   func(s tx, e el) error { return errOf(s.LIndex("list", e.index)) },
	"lrange":                   func(s tx, e el) error { return errOf(s.LRange("list", e.index, e.index+9)) },
	"lpos":                     func(s tx, e el) error { return errOf(s.LPos("list", e.member, inred.LPosArgs{})) },
	"linsert":                  func(s tx, e el) error { return errOf(s.LInsert("list", inred.Left, e.member, e.fresh)) },
	"lrem":                     func(s tx, e el) error { return errOf(s.LRem("list", 1, e.member)) },
	"ltrim":                    func(s tx, _ el) error { return s.LTrim("list", 1, -1) },
	"lset":                     func(s tx, e el) error { return s.LSet("list", e.index, e.member) },
	"sadd":                     func(s tx, e el) error { return errOf(s.SAdd("set", e.fresh)) },
	"srem":                     func(s tx, e el) error { return errOf(s.SRem("set", e.member)) },
	"sismember":                func(s tx, e el) error { return errOf(s.SIsMember("set", e.member)) },
	"smismember":               func(s tx, e el) error { return errOf(s.SMIsMember("set", e.member, e.member2, e.fresh)) },
	"scard":                    func(s tx, _ el) error { return errOf(s.SCard("set")) },
	"smembers":                 func(s tx, _ el) error { return errOf(s.SMembers("set")) },
	"srandmember":              func(s tx, _ el) error { return errOf(s.SRandMember("set")) },
	"sscan":                    func(s tx, _ el) error { return errOf3(s.SScan("set", 0, inred.ScanArgs{})) },
	"smove":                    func(s tx, e el) error { return errOf(s.SMove("set", e.temp, e.member)) },
	"sinter":                   func(s tx, _ el) error { return errOf(s.SInter("set", "set2")) },
	"sunion":                   func(s tx, _ el) error { return errOf(s.SUnion("set", "set2")) },
	"sdiff":                    func(s tx, _ el) error { return errOf(s.SDiff("set", "set2")) },
	"sintercard":               func(s tx, _ el) error { return errOf(s.SInterCard(0, "set", "set2")) },
	"sinterstore":              func(s tx, e el) error { return errOf(s.SInterStore(e.temp, "set", "set2")) },
	"sunionstore":              func(s tx, e el) error { return errOf(s.SUnionStore(e.temp, "set", "set2")) },
	"sdiffstore":               func(s tx, e el) error { return errOf(s.SDiffStore(e.temp, "set", "set2")) },
	"spop":                     func(s tx, _ el) error { return errOf(s.SPop("set2")) },
	"zadd":                     func(s tx, e el) error { return errOf(s.ZAdd("zset", inred.Z{Member: e.fresh, Score: e.score})) },
	"zrem":                     func(s tx, e el) error { return errOf(s.ZRem("zset", e.member)) },
	"zincrby":                  func(s tx, e el) error { return errOf(s.ZIncrBy("zset", 7, e.member)) },
	"zscore":                   func(s tx, e el) error { return errOf(s.ZScore("zset", e.member)) },
	"zmscore":                  func(s tx, e el) error { return errOf(s.ZMScore("zset", e.member, e.member2, e.fresh)) },
	"zrank":                    func(s tx, e el) error { return errOf(s.ZRank("zset", e.member)) },
	"zrevrank":                 func(s tx, e el) error { return errOf(s.ZRevRank("zset", e.member)) },
	"zcard":                    func(s tx, _ el) error { return errOf(s.ZCard("zset")) },
	"zcount":                   func(s tx, e el) error { return errOf(s.ZCount("zset", inred.ByScore(e.score, inf))) },
	"zlexcount":                func(s tx, e el) error { return errOf(s.ZCount("lex", inred.ByLexFrom(e.member))) },
	"zrange":                   func(s tx, e el) error { return errOf(s.ZRangeWithScores("zset", e.index, e.index+9)) },
	"zrevrange":                func(s tx, e el) error { return errOf(s.ZRevRange("zset", e.index, e.index+9)) },
	"zrangebyscore":            func(s tx, e el) error { return errOf(s.ZRangeBy("zset", inred.ByScore(e.score, inf).Limit(0, 10))) },
	"zrevrangebyscore": func(s tx, e el) error {
		return errOf(s.ZRangeBy("zset", inred.ByScore(-inf, e.score).Reverse().Limit(0, 10)))
	},
	"zrangebylex": func(s tx, e el) error { return errOf(s.ZRangeBy("lex", inred.ByLexFrom(e.member).Limit(0, 10))) },
	"zrevrangebylex": func(s tx, e el) error {
		return errOf(s.ZRangeBy("lex", inred.ByLex("", e.member).Reverse().Limit(0, 10)))
	},
	"zrangestore":     func(s tx, e el) error { return errOf(s.ZRangeStore(e.temp, "zset", inred.ByRank(e.index, e.index+9))) },
	"zrandmember":     func(s tx, _ el) error { return errOf(s.ZRandMember("zset", 1)) },
	"zscan":           func(s tx, _ el) error { return errOf3(s.ZScan("zset", 0, inred.ScanArgs{})) },
	"zpopmin":         func(s tx, _ el) error { return errOf(s.ZPopMin("zset", 1)) },
	"zpopmax":         func(s tx, _ el) error { return errOf(s.ZPopMax("zset", 1)) },
	"bzpopmin":        func(s tx, _ el) error { return errOf3(s.BZPopMin(ctx, "zset")) },
	"bzpopmax":        func(s tx, _ el) error { return errOf3(s.BZPopMax(ctx, "zset")) },
	"zmpop":           func(s tx, _ el) error { return errOf3(s.ZMPop(inred.Min, 1, "zset")) },
	"bzmpop":          func(s tx, _ el) error { return errOf3(s.BZMPop(ctx, inred.Min, 1, "zset")) },
	"zremrangebyrank": func(s tx, _ el) error { return errOf(s.ZRemRange("zset", inred.ByRank(0, 0))) },
	"zremrangebyscore": func(s tx, e el) error {
		return errOf(s.ZRemRange("zset", inred.ByScore(float64(e.index)+0.5, float64(e.index)+0.5)))
	},
	"zremrangebylex": func(s tx, e el) error { return errOf(s.ZRemRange("lex", inred.ByLex(e.member, e.member))) },
	"zunion":         func(s tx, _ el) error { return errOf(s.ZUnion(both)) },
	"zinter":         func(s tx, _ el) error { return errOf(s.ZInter(both)) },
	"zdiff":          func(s tx, _ el) error { return errOf(s.ZDiff(both.Keys...)) },
	"zintercard":     func(s tx, _ el) error { return errOf(s.ZInterCard(0, both.Keys...)) },
	"zunionstore":    func(s tx, e el) error { return errOf(s.ZUnionStore(e.temp, both)) },
	"zinterstore":    func(s tx, e el) error { return errOf(s.ZInterStore(e.temp, both)) },
	"zdiffstore":     func(s tx, e el) error { return errOf(s.ZDiffStore(e.temp, both.Keys...)) },
	"setbit":         func(s tx, e el) error { return errOf(s.SetBit("bits", e.bit, true)) },
	"getbit":         func(s tx, e el) error { return errOf(s.GetBit("bits", e.bit)) },
	"bitcount":       func(s tx, _ el) error { return errOf(s.BitCount("bits")) },
	"bitpos":         func(s tx, _ el) error { return errOf(s.BitPos("zeros", true)) },
	"bitop":          func(s tx, e el) error { return errOf(s.BitOp(bitmap.And, e.temp, "bits", "zeros")) },
	"bitfield": func(s tx, e el) error {
		return errOf(s.BitField("bits", inred.BitFieldOp{Field: e.field, Incr: true, Value: 1}))
	},
	"bitfield_ro": func(s tx, e el) error { return errOf(s.BitField("bits", inred.BitFieldOp{Field: e.field})) },
	"pfadd":       func(s tx, e el) error { return errOf(s.PFAdd("hll", e.fresh)) },
	"pfcount":     func(s tx, _ el) error { return errOf(s.PFCount("hll", "hll2")) },
	"pfmerge":     func(s tx, e el) error { return s.PFMerge(e.temp, "hll", "hll2") },
	"geoadd":      func(s tx, e el) error { return errOf(s.GeoAdd("places", inred.Place{Member: e.fresh, Point: e.point})) },
	"geopos":      func(s tx, e el) error { return errOf(s.GeoPos("places", e.member)) },
	"geohash":     func(s tx, e el) error { return errOf(s.GeoHash("places", e.member)) },
	"geodist":     func(s tx, e el) error { return errOf(s.GeoDist("places", e.member, e.member2)) },
	"geosearch": func(s tx, e el) error {
		return errOf(s.GeoSearch("places", inred.GeoQuery{FromMember: &e.member, Radius: 5000, Order: geo.NearestFirst}))
	},
	"geosearchstore": func(s tx, e el) error {
		return errOf(s.GeoSearchStore(e.temp, "places", inred.GeoQuery{From: e.point, Width: 9000, Height: 9000}, 0))
	},
	"georadius georadius_ro": func(s tx, e el) error {
		return errOf(s.GeoSearch("places", inred.GeoQuery{From: e.point, Radius: 5000}))
	},
	"georadiusbymember": func(s tx, e el) error {
		return errOf(s.GeoSearch("places", inred.GeoQuery{FromMember: &e.member, Radius: 5000, Count: 3}))
	},
	"georadiusbymember_ro": func(s tx, e el) error {
		return errOf(s.GeoSearch("places", inred.GeoQuery{FromMember: &e.member, Radius: 5000}))
	},
	"xlen":      func(s tx, _ el) error { return errOf(s.XLen("stream")) },
	"xrange":    func(s tx, e el) error { return errOf(s.XRange("stream", e.id, stream.MaxID(), 100)) },
	"xrevrange": func(s tx, e el) error { return errOf(s.XRevRange("stream", e.id, stream.ID{}, 10)) },
	"xread":     func(s tx, e el) error { return errOf(s.XRead(10, inred.XFrom{Key: "stream", After: e.id})) },
	"xinfo":     func(s tx, _ el) error { return errOf(s.XInfoStream("stream")) },
	"xpending": func(s tx, e el) error {
		return errOf(s.XPendingExt("stream", "held", stream.PendingOptions{Start: e.id, Count: 10}))
	},
	"xclaim": func(s tx, e el) error { return errOf(s.XClaim("stream", "held", "two", stream.ClaimOptions{}, e.id)) },
	"xautoclaim": func(s tx, e el) error {
		return errOf(s.XAutoClaim("stream", "held", "two", stream.AutoClaimOptions{Start: e.id, Count: 10}))
	},
	"xgroup": func(s tx, e el) error { return errOf(s.XGroupCreateConsumer("stream", "held", e.fresh)) },
	"xack":   func(s tx, e el) error { return errOf(s.XAck("stream", "held", e.id)) },
	"xadd":   func(s tx, e el) error { return errOf(s.XAddArgs("log", capped, "name", e.value, "other", e.member)) },
	"xreadgroup": func(s tx, _ el) error {
		return errOf(s.XReadGroup(inred.XReadGroupArgs{Group: "readers", Consumer: "one", Keys: []string{"log"}, Count: 1}))
	},
	"xtrim":            func(s tx, _ el) error { return errOf(s.XTrim("log", stream.Trim{MaxLen: 10})) },
	"xdel":             func(s tx, e el) error { return errOf(s.XDel(e.temp, stream.ID{Ms: 1})) },
	"xdelex":           func(s tx, e el) error { return errOf(s.XDelEx(e.temp, stream.KeepRef, stream.ID{Ms: 1})) },
	"xackdel":          func(s tx, e el) error { return errOf(s.XAckDel("stream", "held", stream.Acked, e.id)) },
	"xnack":            func(s tx, e el) error { return errOf(s.XNack("stream", "held", stream.NackOptions{}, e.id)) },
	"xcfgset":          func(s tx, _ el) error { return s.XCfgSet("stream", inred.XCfgSetArgs{MaxSize: 100}) },
	"xsetid":           func(s tx, _ el) error { return s.XSetID("stream", stream.ID{Ms: 9999999999999}, stream.SetIDOptions{}) },
	"publish spublish": func(s tx, e el) error { return errOf(s.Publish(e.key, e.value)) },
	"pubsub":           func(s tx, e el) error { return errOf(s.PubSubNumSub(e.key), nil) },
}
