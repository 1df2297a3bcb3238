#!/usr/bin/env bash
# What was written against release 1, or stored with it, still works.
# shellcheck source=tests/shell.sh
. tests/shell.sh

frozen=$ROOT/tests/release1
stored=$frozen/results

measure_again() {
    bench --strategy=seq,pool --workload=check,repair,solve,empty --batch 1,16 --n 1 --seed 1 \
        --out new.csv "$@" >/dev/null
}

test_seeds_keep_their_bytes() {
    while read -r hash options; do
        # shellcheck disable=SC2086 # several options
        same "$(gen $options 2>/dev/null | sha256sum | cut -c -64) $options" "$hash $options"
    done <"$frozen/gen.sha256"
}

test_columns_keep_their_places_and_benchmarks_their_names() {
    measure_again --threads 2
    for ending in csv summary.csv; do
        has "new.$ending" "^$(head -n 1 "$stored/workloads.$ending")(,|$)"
        diff <(cut -d, -f 1-19 "$stored/workloads.$ending" | uniq) <(cut -d, -f 1-19 "new.$ending")
    done
    diff <(jq '.benchmarks[].name' "$stored/workloads.json" | uniq) <(jq '.benchmarks[].name' new.json)
    holds "$(jq -c '.context | keys' "$stored/workloads.json") - (.context | keys) == []" new.json
}

test_stored_results_open_whole_and_match_new_ones() {
    exits 0 bench compare "$stored"/workloads.{csv,summary.csv}
    same "$(grep -cE ' 1\.00 ' out)" 12
    measure_again --threads 2
    for ending in csv summary.csv; do
        exits 0 bench compare "$stored/workloads.$ending" new.csv --threshold 1000000
        has out '^Of 12 cases'
        lacks out 'only in'
    done
}

test_stored_results_are_drawn() {
    exits 0 bench plot --scripts "$ROOT/plots" --from "$stored"
    lacks err 'left out|leaving out|\.csv:'
    for figure in time distribution batch-speedup efficiency empty; do
        has "plots/$figure.svg" '>pool<'
    done
}

run_tests
