package search_test

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/go-memdb"
	"github.com/tidwall/buntdb"
	"github.com/tidwall/gjson"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/search"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A user has three indexed fields: Email, which is unique, City and Score.
type user struct {
	Key, Name, Email, City string
	Score                  int
}

const pageSize = 20

// A table is one library's users. Each query returns how many it found.
type table interface {
	load(users []*user)
	put(u *user)
	byEmail(email string) int
	byCity(city string) int
	namesIn(city string) int // reads a field of each of byCity's users
	byScore(low, high int) int
	byBoth(city string, low, high int) int
}

type ours struct {
	store *inred.Store
	index *search.Index
	reuse []search.Hit
}

var userSchema = search.Schema{Name: "users", Prefixes: []string{"user:"}, Fields: []search.Field{
	{Name: "email", Kind: search.Tag}, {Name: "city", Kind: search.Tag}, {Name: "score", Kind: search.Number},
}}

func newOurs() *ours {
	store := must(inred.New(inred.Options{}))
	return &ours{store: store, index: must(search.Create(store, userSchema))}
}

func (o *ours) load(users []*user) {
	for _, u := range users {
		o.put(u)
	}
}

func (o *ours) put(u *user) {
	must(o.store.HSet(u.Key, "name", u.Name, "email", u.Email, "city", u.City, "score", strconv.Itoa(u.Score)))
}

func (o *ours) find(q search.Query, sortBy string) int {
	return len(must(o.index.Search(q, search.Options{SortBy: sortBy, Limit: pageSize, AllFields: true, Reuse: o.reuse})).Hits)
}

func (o *ours) byEmail(email string) int { return o.find(search.Is("email", email), "") }

func (o *ours) byCity(city string) int { return o.find(search.Is("city", city), "") }

func (o *ours) namesIn(city string) (n int) {
	page := must(o.index.Search(search.Is("city", city), search.Options{Limit: pageSize, AllFields: true, Reuse: o.reuse}))
	for _, hit := range page.Hits {
		n += isName(hit.Get("name"))
	}
	return n
}

func isName(text string) int { return strings.Count(text[:1], "u") }

func (o *ours) byScore(low, high int) int {
	return o.find(search.Between("score", float64(low), float64(high)), "score")
}

func (o *ours) byBoth(city string, low, high int) int {
	return o.find(search.And(search.Is("city", city), search.Between("score", float64(low), float64(high))), "")
}

// bunt holds JSON, which it returns undecoded.
type bunt struct{ db *buntdb.DB }

func newBunt() bunt {
	db := must(buntdb.Open(":memory:"))
	for _, field := range []string{"email", "city", "score"} {
		check(db.CreateIndex(field, "user:*", buntdb.IndexJSONCaseSensitive(field)))
	}
	return bunt{db}
}

func (b bunt) load(users []*user) {
	for _, u := range users {
		b.put(u)
	}
}

func (b bunt) put(u *user) {
	text := fmt.Sprintf(`{"name":%q,"email":%q,"city":%q,"score":%d}`, u.Name, u.Email, u.City, u.Score)
	check(b.db.Update(func(tx *buntdb.Tx) error {
		_, _, err := tx.Set(string([]byte(u.Key)), text, nil) // a key of its own, as each library has
		return err
	}))
}

// page collects what a walk yields and keep accepts.
func (b bunt) page(walk func(*buntdb.Tx, func(key, value string) bool) error, keep func(value string) bool) int {
	found := make([]string, 0, pageSize)
	check(b.db.View(func(tx *buntdb.Tx) error {
		return walk(tx, func(_, value string) bool {
			if keep == nil || keep(value) {
				found = append(found, value)
			}
			return len(found) < pageSize
		})
	}))
	return len(found)
}

func equal(field, value string) func(*buntdb.Tx, func(string, string) bool) error {
	return func(tx *buntdb.Tx, visit func(string, string) bool) error {
		return tx.AscendEqual(field, `{"`+field+`":"`+value+`"}`, visit)
	}
}

func (b bunt) byEmail(email string) int { return b.page(equal("email", email), nil) }

func (b bunt) byCity(city string) int { return b.page(equal("city", city), nil) }

func (b bunt) namesIn(city string) int {
	return b.page(equal("city", city), func(value string) bool { return isName(gjson.Get(value, "name").Str) == 1 })
}

func (b bunt) byScore(low, high int) int {
	return b.page(func(tx *buntdb.Tx, visit func(string, string) bool) error {
		return tx.AscendRange("score", `{"score":`+strconv.Itoa(low)+`}`, `{"score":`+strconv.Itoa(high+1)+`}`, visit)
	}, nil)
}

func (b bunt) byBoth(city string, low, high int) int {
	return b.page(equal("city", city), func(value string) bool {
		score := int(gjson.Get(value, "score").Int())
		return score >= low && score <= high
	})
}

// mem holds pointers to structs.
type mem struct{ db *memdb.MemDB }

func newMem() mem {
	return mem{must(memdb.NewMemDB(&memdb.DBSchema{Tables: map[string]*memdb.TableSchema{"user": {Name: "user", Indexes: map[string]*memdb.IndexSchema{
		"id":    {Name: "id", Unique: true, Indexer: &memdb.StringFieldIndex{Field: "Key"}},
		"email": {Name: "email", Unique: true, Indexer: &memdb.StringFieldIndex{Field: "Email"}},
		"city":  {Name: "city", Indexer: &memdb.StringFieldIndex{Field: "City"}},
		"score": {Name: "score", Indexer: &memdb.IntFieldIndex{Field: "Score"}},
	}}}}))}
}

func (m mem) load(users []*user) {
	txn := m.db.Txn(true)
	for _, u := range users {
		check(txn.Insert("user", new(*u)))
	}
	txn.Commit()
}

func (m mem) put(u *user) { m.load([]*user{u}) }

// page collects users until one has a score above end.
func page(it memdb.ResultIterator, low, high, end int) int {
	found := make([]*user, 0, pageSize)
	for len(found) < pageSize {
		u, ok := it.Next().(*user)
		if !ok || u.Score > end {
			break
		}
		if u.Score >= low && u.Score <= high {
			found = append(found, u)
		}
	}
	return len(found)
}

func (m mem) byEmail(email string) int {
	if must(m.db.Txn(false).First("user", "email", email)) == nil {
		return 0
	}
	return 1
}

func (m mem) byCity(city string) int { return m.byBoth(city, 0, maxScore) }

func (m mem) namesIn(city string) (n int) {
	for it := must(m.db.Txn(false).Get("user", "city", city)); n < pageSize; {
		u, ok := it.Next().(*user)
		if !ok {
			break
		}
		n += isName(u.Name)
	}
	return n
}

func (m mem) byScore(low, high int) int {
	return page(must(m.db.Txn(false).LowerBound("user", "score", low)), low, high, high)
}

func (m mem) byBoth(city string, low, high int) int {
	return page(must(m.db.Txn(false).Get("user", "city", city)), low, high, maxScore)
}
