package inred

import (
	"github.com/inred-go/inred/internal/keyspace"
	"github.com/inred-go/inred/internal/object"
)

// logValue logs the whole of a key's new collection.
func logValue(k *keyspace.Key) {
	if !k.Logged() {
		return
	}
	k.Log("DEL")
	switch o := k.Entry().Object().(type) {
	case *object.List:
		k.Log("RPUSH").Text(o.Range(0, -1)...)
	case *object.Set:
		k.Log("SADD").Text(o.Members()...)
	case *object.SortedSet:
		log := k.Log("ZADD")
		for member, score := range o.All() {
			log.Float(score).Text(member)
		}
	}
}
