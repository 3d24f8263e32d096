package clients_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred/resp/resptest"
	"github.com/inred-go/inred/search"
)

func TestGoRedisSearches(t *testing.T) {
	eachGoRedis(t, func(t *testing.T, s *resptest.Server, rdb *redis.Client) {
		ctx := t.Context()
		must(rdb.HSet(ctx, "bike:1", "title", "Red racing bike", "tags", "road,Sale", "price", 900, "at", "2.35,48.85"))
		must(rdb.FTCreate(ctx, "bikes", &redis.FTCreateOptions{OnHash: true, Prefix: []any{"bike:"}},
			&redis.FieldSchema{FieldName: "title", FieldType: redis.SearchFieldTypeText, Weight: 2},
			&redis.FieldSchema{FieldName: "tags", FieldType: redis.SearchFieldTypeTag, Separator: ","},
			&redis.FieldSchema{FieldName: "price", As: "cost", FieldType: redis.SearchFieldTypeNumeric, Sortable: true},
			&redis.FieldSchema{FieldName: "at", FieldType: redis.SearchFieldTypeGeo}))
		must(rdb.HSet(ctx, "bike:2", "title", "Red bike", "tags", "sale", "price", 150))
		must(rdb.HSet(ctx, "bike:3", "title", "Red tandem", "price", "on request"))
		assert.Equal(t, []string{"bikes"}, must(rdb.FT_List(ctx)))

		found := must(rdb.FTSearch(ctx, "bikes", "@tags:{road} @at:[2.3 48.8 10 km]"))
		assert.Equal(t, 1, found.Total)
		assert.Equal(t, []redis.Document{{ID: "bike:1", Fields: must(rdb.HGetAll(ctx, "bike:1"))}}, found.Docs)

		found = must(rdb.FTSearchWithArgs(ctx, "bikes", "red bi* @tags:{$tag} @cost:[0 (1000]", &redis.FTSearchOptions{
			Params: map[string]any{"tag": "SALE"}, SortBy: []redis.FTSearchSortBy{{FieldName: "cost", Desc: true}},
			LimitOffset: 1, Limit: 5, Return: []redis.FTSearchReturn{{FieldName: "cost"}, {FieldName: "title", As: "name"}},
		}))
		assert.Equal(t, 2, found.Total)
		assert.Equal(t, []redis.Document{{ID: "bike:2", Fields: map[string]string{"cost": "150", "name": "Red bike"}}}, found.Docs)

		found = must(rdb.FTSearchWithArgs(ctx, "bikes", "red", &redis.FTSearchOptions{NoContent: true, WithScores: true}))
		require.Len(t, found.Docs, 2)
		assert.Equal(t, "bike:2", found.Docs[0].ID)
		assert.Greater(t, *found.Docs[0].Score, *found.Docs[1].Score)
		assert.Equal(t, 2, must(rdb.FTSearchWithArgs(ctx, "bikes", "*", &redis.FTSearchOptions{CountOnly: true})).Total)

		info := must(rdb.FTInfo(ctx, "bikes"))
		assert.Equal(t, []any{"bikes", 2, 1, 1.0}, []any{info.IndexName, info.NumDocs, info.HashIndexingFailures, info.PercentIndexed})
		assert.Equal(t, "bike:3", info.IndexErrors.LastIndexingErrorKey)
		assert.Equal(t, []string{"bike:"}, info.IndexDefinition.Prefixes)
		assert.Equal(t, redis.FTAttribute{Identifier: "price", Attribute: "cost", Type: "NUMERIC", Sortable: true}, info.Attributes[2])

		index, err := search.Open(s.Store, "bikes")
		require.NoError(t, err)
		assert.Equal(t, "cost", index.Schema().Fields[2].As)

		assert.EqualError(t, rdb.FTAggregate(ctx, "bikes", "*").Err(), "ERR FT.AGGREGATE is not supported")
		var queued *redis.FTSearchCmd
		_, err = rdb.TxPipelined(ctx, func(p redis.Pipeliner) error {
			p.HSet(ctx, "bike:4", "title", "Unicycle")
			queued = p.FTSearch(ctx, "bikes", "unicycle")
			return nil
		})
		require.NoError(t, err)
		assert.Equal(t, 1, queued.Val().Total)
		const script = "redis.call('DEL', 'bike:4') return redis.call('FT.SEARCH', 'bikes', 'unicycle')"
		assert.Equal(t, []any{int64(0)}, must(rdb.Eval(ctx, script, nil)))

		must(rdb.Do(ctx, "ACL", "SETUSER", "keyless", "on", "nopass", "+@all"))
		keyless := rdb.Conn()
		must(keyless.AuthACL(ctx, "keyless", "any"))
		assert.ErrorContains(t, keyless.FTSearch(ctx, "bikes", "*").Err(), "NOPERM")

		must(rdb.FTDropIndexWithArgs(ctx, "bikes", &redis.FTDropIndexOptions{DeleteDocs: true}))
		assert.Equal(t, []string{"bike:3"}, must(rdb.Keys(ctx, "*")))
		assert.ErrorContains(t, rdb.FTInfo(ctx, "bikes").Err(), "Unknown index name")
	})
}
