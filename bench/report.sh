#!/usr/bin/env bash
# Measures the named topics, or all of them, and rewrites docs/figures.md and
# its chart. Topics that are not named keep their last results.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p .results
go build -o .results/compare ./cmd/compare
wanted=" $* "

# measure topic package pattern benchtime rounds
measure() {
	if [[ $wanted == "  " || $wanted == *" $1 "* ]]; then
		.results/compare -bench "$3" -benchtime "$4" -rounds "${ROUNDS:-$5}" -save ".results/$1.txt" "./$2" >/dev/null
	fi
}

# show title topic [flags of compare]
show() {
	printf '\n## %s\n\n' "$1"
	.results/compare "${@:3}" ".results/$2.txt"
}

measure cache cache 'Get$|Zipf|Mix|Set$|GetOrFill' 300ms 3
measure mget cache Batch 300ms 3
measure memory cache 'Heap|Churn|MassExpiry|Idle' 1x 1
measure hits cache HitRatio 1x 1
measure readthrough readthrough . 200ms 1
measure commands commands . 1x 1
measure persist persist 'File|LoggedSet' 1s 1
measure sortedset sortedset '(Insert|Delete|Update|Rank)/./scores=distinct' 40000x 1
measure list list 'Queue|Stack$|Drain|Find' 100ms 3
measure intset intset 'Contains$|Intersect' 50ms 3
measure bitmap bitmap 'Count|And' 50ms 3
measure hll hll 'Add|Count|Merge' 50ms 3
measure bloom bloom './n=10000000/rate=0.00?1$' 100ms 1
measure geo geo . 100ms 1

{
	echo '# Figures'
	echo
	echo 'Written by `bench/report.sh`. [Benchmarks](benchmarks.md) gives the method and explains the losses.'
	show 'The Store as a cache' cache -best otter,theine,ristretto -svg ../docs/cache.svg
	show 'MGet, for each key' mget
	show 'Memory and expiry' memory
	show 'Hit ratio' hits
	show 'The read-through cache' readthrough
	show 'Commands beside Redis, by family' commands -by family
	show 'Commands beside Redis, by shape of data' commands -by shape,n
	show 'Commands beside Redis, the worst' commands -by command -worst 20
	show 'Saving and logging' persist
	show 'Sorted set' sortedset
	show 'Lists' list
	show 'Integer set' intset
	show 'Bitmap' bitmap
	show 'HyperLogLog' hll
	show 'Bloom filter' bloom
	show 'Places' geo
} >.results/figures.md
mv .results/figures.md ../docs/figures.md
