package keyspace

const shardPadding = 8
