#!/usr/bin/env bash
# Measures the named topics, or all of them, and rewrites their sections of
# docs/figures.md. Other sections stay as they are.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p .results
go build -o .results/compare ./cmd/compare
wanted=" $* "

is_wanted() { [[ $wanted == "  " || $wanted == *" $1 "* ]]; }

# measure topic pattern benchtime rounds package...
measure() {
	if is_wanted "$1"; then
		.results/compare -bench "$2" -benchtime "$3" -rounds "${ROUNDS:-$4}" -save ".results/$1.txt" "${@:5}" >/dev/null
	fi
}

# show title topic [flags of compare]
show() {
	is_wanted "$2" || return 0
	.results/compare "${@:3}" ".results/$2.txt" >.results/section.md
	grep -qxF "## $1" ../docs/figures.md || printf '\n## %s\n' "$1" >>../docs/figures.md
	awk -v title="## $1" '
		/^## / { if (replacing) print ""; replacing = $0 == title }
		!replacing
		$0 == title { print title "\n"; while ((getline line <".results/section.md") > 0) print line }
	' ../docs/figures.md >.results/figures.md
	mv .results/figures.md ../docs/figures.md
}

measure cache 'Get$|Zipf|Mix|Set$|GetOrFill' 100ms 3 ./cache
measure shapes 'Shapes|Listener|Incr' 70ms 3 ./cache
measure collections 'HGet|SIsMember|Top20|Mix|HSet|SAdd|ZAdd|Queue' 40ms 3 ./collections
measure wide Wide 30ms 3 ./collections
measure readers Readers 50ms 3 ./collections
measure mget Batch 300ms 3 ./cache
measure memory 'Heap|Churn|MassExpiry|Idle' 1x 1 ./cache
measure collector Collector 1x 1 ./cache
measure hits HitRatio 1x 1 ./cache
measure loads MadeLoads 1x 1 ./cache
measure readthrough . 200ms 3 ./readthrough
measure commands . 1x 3 ./commands
measure persist 'File|LoggedSet' 1s 1 ./persist
measure sortedset '(Insert|Delete|Update|Rank)/./scores=distinct' 40000x 3 ./sortedset
measure list 'Queue|Stack$|Drain|Find' 100ms 3 ./list
measure intset 'Contains$|Intersect' 50ms 3 ./intset
measure bitmap 'Count|And' 50ms 3 ./bitmap
measure counting . 100ms 3 ./counting
measure sparse . 100ms 3 ./sparse
measure hll 'Add|Count|Merge' 50ms 3 ./hll
measure bloom './n=10000000/rate=0.00?1$' 100ms 3 ./bloom
measure tdigest . 100ms 3 ./tdigest
measure cuckoo . 30ms 3 ./cuckoo
measure geo . 100ms 3 ./geo
measure recipes . 80ms 3 ./recipes
measure search . 200ms 1 ./search
measure scripts EvalSha 200ms 3 github.com/inred-go/inred/script
measure nearcache Hit 100ms 3 ./nearcache
measure million Million 300ms 3 github.com/inred-go/inred/dict
measure structures Ops 20ms 1 github.com/inred-go/inred/{sds,ziplist,intset,dict,skiplist,quicklist,bitmap,hll,bloom,geo,stream}
if is_wanted structures; then # for one table, not one a package
	grep -v '^pkg:' .results/structures.txt >.results/all.txt
	mv .results/all.txt .results/structures.txt
fi

show 'The Store as a cache' cache -best otter,theine,ristretto -svg ../docs/cache.svg
show 'Longer keys and values, listeners and counters' shapes
show 'Collections beside locked maps' collections
show 'Collections under a bound, with long keys and mixed elements' wide
show 'Two readers of one key beside one' readers
show 'MGet, for each key' mget
show 'Memory and expiry' memory
show 'A cycle of the garbage collector' collector
show 'Hit ratio on held-out traces' hits
show 'Hit ratio on made loads' loads
show 'The read-through cache' readthrough
show 'Commands beside Redis, by family' commands -by family
show 'Commands beside Redis, by shape of data' commands -by shape,n
show 'Commands beside Redis, the worst' commands -by command -worst 20
show 'Saving and logging' persist
show 'Structures beside plain Go, by package' structures -by pkg
show 'Structures beside plain Go, the worst' structures -by pkg,op -worst 25
show 'Dict beside a map, with a million keys' million
show 'Sorted set' sortedset
show 'Lists' list
show 'Integer set' intset
show 'Bitmap' bitmap
show 'Top-k and count-min' counting -units 'ns/op,hit%,excess'
show 'Sparse bitmaps in a Store, beside the bare library' sparse
show 'HyperLogLog' hll
show 'Bloom filter' bloom
show 'T-digest' tdigest
show 'Cuckoo filter' cuckoo
show 'Places' geo
show 'Locks, limits and jobs' recipes
show 'Scripts beside Redis' scripts
show 'The near cache' nearcache
show 'Search' search -best buntdb,memdb,bleve
