#!/usr/bin/env bash
# What was written against release 2, or stored with it, still works.
# shellcheck disable=SC2016 # the variables in single quotes are jq's
# shellcheck source=tests/shell.sh
. tests/shell.sh

frozen=$ROOT/tests/release2
stored=$frozen/results

# Measures the cases of the stored files again, with one run each.
measure_again() {
    cp "$BUILD/examples/loop.so" .
    bench --strategy=seq,pool --workload=check,repair,solve,empty,tally,./loop.so --threads 2 \
        --n 1 --seed 1 --out new.csv >/dev/null
}

# starts_with_header NEW OLD: the columns of OLD are the first columns of NEW.
starts_with_header() {
    has "$1" "^$(head -n 1 "$2")(,|$)"
}

test_columns_keep_their_places_and_benchmarks_their_names() {
    measure_again
    for ending in csv summary.csv; do
        starts_with_header "new.$ending" "$stored/workloads.$ending"
        diff <(cut -d, -f 1-19 "$stored/workloads.$ending" | uniq) <(cut -d, -f 1-19 "new.$ending")
    done
    diff <(jq '.benchmarks[].name' "$stored/workloads.json" | uniq) <(jq '.benchmarks[].name' new.json)
    holds "$(jq -c '.context | keys' "$stored/workloads.json") - (.context | keys) == []" new.json
}

test_stored_results_open_whole_and_match_new_ones() {
    exits 0 bench compare "$stored"/workloads.{csv,summary.csv}
    same "$(grep -cE ' 1\.00 ' out)" 12
    measure_again
    for ending in csv summary.csv; do
        exits 0 bench compare "$stored/workloads.$ending" new.csv --threshold 1000000
        has out '^Of 12 cases'
        lacks out 'only in'
    done
}

test_stored_results_are_drawn_with_their_shares() {
    exits 0 bench plot --scripts "$ROOT/plots" --from "$stored"
    lacks err 'left out|leaving out|\.csv:'
    has plots/index.html 'loop\.so'
    grep -q contention plots/*.svg
}

test_explain_keeps_its_columns() {
    cp "$BUILD/examples/loop.so" .
    exits 0 bench explain --strategy=seq,pool --workload=./loop.so --threads 2 --items 20000 --n 6 \
        --trials 6 --out new.csv
    starts_with_header new.explain.csv "$stored/explained.explain.csv"
    diff <(cut -d, -f 1-2 "$stored/explained.explain.csv") <(cut -d, -f 1-2 new.explain.csv)
}

# A later release may add keys and grids, but each stored value must be there still.
test_grade_keeps_its_json_and_the_grids_of_a_seed() {
    exits 1 sudoku grade --timeout 0 --format=json --seed 7 --expect-threads 11 -- \
        "$BUILD/tests/release2/validator" no-columns
    jq -s '{old: .[0], new: .[1]}' "$frozen/grade.json" out >both
    holds '.old as $old | .new | .passed == $old.passed and (.median_ns | type) == "number" and
        (.threads | contains($old.threads)) and (.used | contains($old.used))' both
    holds '[.old, .new | [.criteria[] | [.name, .passed, (.mistake | type)]]] | .[0] == .[1]' both
    holds '[.old, .new | [.cases[] | {kind, expected, got, grid}]] | .[0] - .[1] == []' both
}

test_the_library_exports_every_name_that_it_did() {
    nm -D --defined-only "$BUILD/libsudoku.so.1" | awk '{ print $3 }' | sort >exported
    same "$(comm -23 "$frozen/exported-names.txt" exported)" ""
}

run_tests
