package resp

import (
	"slices"
	"strings"

	"github.com/inred-go/inred/internal/command"
)

// keyUses lists Redis's flags for the keys of commands: for the first key, and
// after a slash for the others. Any other command reads its keys, as "RO access".
var keyUses = map[string]string{
	"OW insert":             "msetnx setnx",
	"OW update":             "mset msetex psetex restore set setex",
	"OW update / RO access": "bitop geosearchstore sdiffstore sinterstore sunionstore zdiffstore zinterstore zrangestore zunionstore",
	"RM delete":             "del unlink",
	"RO": `exists hexists hlen hstrlen llen memory|usage object|encoding object|freq object|idletime object|refcount
		scard sismember strlen touch type watch xlen zcard`,
	"RO access / OW update":        "copy georadius georadiusbymember sort",
	"RW access":                    "pfcount",
	"RW access delete":             "blmpop blpop brpop bzmpop bzpopmax bzpopmin getdel hgetdel lmpop lpop rpop spop zmpop zpopmax zpopmin",
	"RW access delete / OW insert": "renamenx",
	"RW access delete / OW update": "rename",
	"RW access delete / RW insert": "blmove brpoplpush lmove rpoplpush smove",
	"RW access insert / RO access": "cms.merge pfmerge tdigest.merge",
	"RW access update": `bitfield decr decrby eval evalsha fcall getex getset hgetex hincrby hincrbyfloat incr incrby incrbyfloat
		increx move setbit zincrby bf.add bf.insert bf.madd bf.reserve
		cms.incrby cms.initbydim cms.initbyprob topk.add topk.incrby topk.reserve sparse.add sparse.addrange sparse.rem sparse.remrange`,
	"RW delete": `cf.del tdigest.reset delex hdel lrem ltrim srem xautoclaim xdel xdelex xgroup|delconsumer xgroup|destroy xtrim zrem
		zremrangebylex zremrangebyrank zremrangebyscore`,
	"RW insert": `append hsetnx linsert lpush lpushx pfadd rpush rpushx sadd xgroup|create xgroup|createconsumer
		cf.add cf.addnx cf.insert cf.insertnx cf.loadchunk cf.reserve tdigest.add tdigest.create`,
	"RW update": `expire expireat geoadd hexpire hexpireat hmset hpersist hpexpire hpexpireat hset hsetex lset persist pexpire
		pexpireat setrange xack xadd xclaim xgroup|setid xnack xsetid xcfgset xidmprecord zadd cf.compact`,
	"RW update delete": "xackdel",
}

// keyUse returns the flags for a command's first key and for its others.
func keyUse(cmd *command.Command, args []string) (first, others string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(args[min(2, len(args)):], func(arg string) bool { return slices.Contains(words, strings.ToLower(arg)) })
	}
	use := "RO access"
	for flags, names := range keyUses {
		if slices.Contains(strings.Fields(names), cmd.Name) {
			use = flags
		}
	}
	switch {
	case cmd.Name == "set" && slices.ContainsFunc(args[3:], func(arg string) bool { return command.Is(arg, "get") }):
		use = "RW access update"
	case cmd.Name == "bitfield" && !has("set", "incrby"):
		use = "RO access"
	case cmd.Name == "delex" && len(args) == 2:
		use = "RM delete"
	}
	first, others, differ := strings.Cut(use, "/")
	if !differ {
		others = first
	}
	return first, others
}

func writeKeyFlags(call *command.Call, cmd *command.Command, args, keys []string) {
	use, others := keyUse(cmd, args)
	call.Array(len(keys))
	for _, key := range keys {
		call.Array(2)
		call.Bulk(key)
		statuses(call, "", strings.Fields(use))
		use = others
	}
}
