#!/usr/bin/env bash
# What users stored with each release still opens whole, and still matches what is measured today.
# shellcheck disable=SC2016 # the variables in single quotes are jq's
. tests/shell.sh

# measure_again RELEASE: measures the cases of that release's `workloads` files, with one run each.
measure_again() {
    local cases=('--workload=check,repair,solve,empty,tally,./loop.so')
    (($1 > 1)) || cases=('--workload=check,repair,solve,empty' '--batch=1,16')
    cp "$BUILD/examples/loop.so" .
    bench --strategy=seq,pool "${cases[@]}" --threads 2 --n 1 --seed 1 --out new.csv >/dev/null
}

# starts_with_header NEW OLD: the columns of OLD are the first columns of NEW.
starts_with_header() {
    has "$1" "^$(head -n 1 "$2")(,|$)"
}

test_seeds_keep_their_bytes() {
    while read -r hash options; do
        # shellcheck disable=SC2086 # several options
        same "$(gen $options 2>/dev/null | sha256sum | cut -c -64) $options" "$hash $options"
    done <"$ROOT/tests/release1/gen.sha256"
}

test_stored_results_open_whole_and_match_new_ones_column_for_column() {
    for release in 1 2 3; do
        local stored=$ROOT/tests/release$release/results/workloads
        exits 0 bench compare "$stored".{csv,summary.csv}
        same "$(grep -cE ' 1\.00 ' out)" 12
        measure_again $release
        for ending in csv summary.csv; do
            starts_with_header "new.$ending" "$stored.$ending"
            diff <(cut -d, -f 1-19 "$stored.$ending" | uniq) <(cut -d, -f 1-19 "new.$ending")
            exits 0 bench compare "$stored.$ending" new.csv --threshold 1000000
            has out '^Of 12 cases'
            lacks out 'only in'
        done
        diff <(jq '.benchmarks[].name' "$stored.json" | uniq) <(jq '.benchmarks[].name' new.json)
        holds "$(jq -c '.context | keys' "$stored.json") - (.context | keys) == []" new.json
    done
}

test_stored_results_are_drawn() {
    for release in 1 2 3; do
        exits 0 bench plot --scripts "$ROOT/plots" --from "$ROOT/tests/release$release/results" \
            --to $release
        lacks err 'left out|leaving out|\.csv:'
        grep -q '>pool' $release/*.svg
    done
    for figure in time distribution batch-speedup efficiency empty; do has "1/$figure.svg" '>pool<'; done
    for release in 2 3; do
        has $release/index.html 'loop\.so'
        grep -q contention $release/*.svg
    done
}

test_explain_keeps_its_columns() {
    local stored=$ROOT/tests/release3/results/explained.explain.csv
    cp "$BUILD/examples/loop.so" .
    exits 0 bench explain --strategy=seq,pool --workload=./loop.so --threads 2 --items 20000 --n 6 \
        --trials 6 --out new.csv
    starts_with_header new.explain.csv "$stored"
    diff <(cut -d, -f 1-2 "$stored") <(cut -d, -f 1-2 new.explain.csv)
}

# A later release may add keys and grids, but each stored value must be there still.
test_grade_keeps_its_json_and_the_grids_of_a_seed() {
    exits 1 sudoku grade --timeout 0 --format=json --seed 7 --expect-threads 11 -- \
        "$BUILD/tests/grade/validator" no-columns
    jq -s '{old: .[0], new: .[1]}' "$ROOT/tests/release2/grade.json" out >both
    holds '.old as $old | .new | .passed == $old.passed and (.median_ns | type) == "number" and
        (.threads | contains($old.threads)) and (.used | contains($old.used))' both
    holds '[.old, .new | [.criteria[] | [.name, .passed, (.mistake | type)]]] | .[0] == .[1]' both
    holds '[.old, .new | [.cases[] | {kind, expected, got, grid}]] | .[0] - .[1] == []' both
}

test_the_library_exports_every_name_that_it_did() {
    nm -D --defined-only "$BUILD/libsudoku.so.1" | awk '{ print $3 }' | sort >exported
    same "$(comm -23 "$ROOT/tests/release2/exported-names.txt" exported)" ""
}

run_tests
