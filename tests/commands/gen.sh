#!/usr/bin/env bash
. tests/shell.sh

test_the_default_is_nine_lines_of_nine_numbers() {
    exits 0 gen
    same "$(grep -cE '^[1-9]( [1-9]){8}$' out) $(wc -l <out)" "9 9"
    has err 'seed [0-9]+'
}

test_the_printed_seed_gives_the_same_bytes_again() {
    exits 0 gen --invalid 3
    gen --invalid=3 --seed="$(sed -n 's/.*seed //p' err)" | cmp - out
}

test_three_errors_are_a_swap_and_a_value_out_of_range() {
    exits 0 gen --invalid 3 --format=json
    holds '[.errors[].kind] == ["swap", "swap", "range"]'
    same "$(grep -c became err)" 3
}

test_the_key_turns_the_solution_into_the_grid() {
    exits 0 gen --size 12 --invalid 20 --errors=blank,swap,digit,range --count 5 --format=json
    same "$(jq .number out | xargs)" "1 2 3 4 5"
    same "$(wc -c <err)" 0
    # shellcheck disable=SC2016 # jq's variables
    holds '.size == 12 and (.errors | length) == 20 and .grid == reduce .errors[] as $e (.solution;
        .[$e.cell[0] - 1][$e.cell[1] - 1] |= if . == $e.was then $e.now else null end)'
}

test_grids_are_valid_at_every_kind_of_shape() {
    for size in 4 6 10 12 64 225; do gen --size "$size"; done >grids
    exits 0 sudoku check --format=line grids
    same "$(grep -cx valid out)" 6
    gen --box=3x2 --count 20 >tall
    exits 0 sudoku check --format=line --box=3x2 tall
    exits 1 sudoku check --format=line tall
}

test_a_puzzle_has_only_the_solution_in_its_key() {
    gen --puzzle --difficulty=hard --count 3 --seed 1 --format=json >puzzles
    jq -c .grid puzzles | exits 0 sudoku solve --count --format=json
    holds '.solutions == 1'
    same "$(jq -c .result out)" "$(jq -c .solution puzzles)"
}

# shellcheck disable=SC2016 # jq's variables
test_a_trap_is_invalid_and_has_its_key() {
    for trap in rows columns boxes diagonal sums range; do
        exits 0 gen --trap="$trap" --count 3 --seed 5 --format=json
        gen --trap="$trap" --count 3 --seed 5 --format=json | cmp - out
        holds '.trap == "'$trap'" and .grid == reduce .errors[] as $e (.solution;
            .[$e.cell[0] - 1][$e.cell[1] - 1] |= if . == $e.was then $e.now else null end)'
        mv out "$trap"
        exits 1 sudoku check --format=line "$trap"
        same "$(xargs <out)" "invalid invalid invalid"
    done
    same "$(jq '[.errors[0].now, -1] | max' range | sort -n | xargs)" "-1 0 10"
    exits 0 gen --trap=rows
    same "$(grep -c 'swap at.*became' err)" 2
}

test_csv_tsv_and_c_read_back_at_every_kind_of_size() {
    for size in 4 6 9 16 36 225; do
        gen --size "$size" --trap=range --count 3 --seed 1 >expected
        for format in csv tsv c; do
            sudoku convert expected --format="$format" | sudoku convert | cmp - expected
        done
    done
}

test_csv_tsv_and_c_are_plain() {
    gen --invalid 3 --count 2 --seed 1 >grids
    gen --invalid 3 --count 2 --seed 1 --format=csv | cmp - <(tr ' ' , <grids)
    gen --invalid 3 --count 2 --seed 1 --format=tsv | cmp - <(tr ' ' '\t' <grids)
    gen --invalid 3 --count 2 --seed 1 --format=c | cc -Wall -Werror -fsyntax-only -x c -
    exits 1 sudoku check grids --format=csv
    tr ' ' , <grids | cmp - out
}

test_a_wrong_request_is_refused_with_its_cause() {
    refuses 7 gen --size 7
    refuses 225 gen --size 226
    refuses 82 gen --invalid 82
    refuses even gen --invalid 3 --errors=swap
    refuses 'swap.*range.*digit.*blank' gen --invalid 1 --errors=typo
    refuses 64 gen --puzzle --size 81
    refuses puzzle gen --puzzle --invalid 1
    refuses 'diagonal.*size 8' gen --trap=diagonal --size 6
    refuses 'rows.*sums.*range' gen --trap=sum
    for other in --invalid=1 --errors=swap --puzzle; do
        refuses "trap.*${other%=*}" gen --trap=rows "$other"
    done
    refuses count gen --count 0
    refuses seed gen --seed -1
    refuses 'box' gen --box=1x9
    refuses colour gen --colour
}

run_tests
