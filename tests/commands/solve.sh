#!/usr/bin/env bash
. tests/shell.sh

empty_grid() {
    printf '%0*d\n' $(($1 * $1)) 0
}

test_the_text_report_has_every_item() {
    gen --puzzle --seed 1 2>/dev/null | exits 0 sudoku solve
    has out '\| \.  \.  2 \|.*\| 8  5  2 \|'
    for item in 'Solver: +auto' 'Workers: +1' 'Guesses: +[0-9]' 'Time: +[0-9]'; do
        has out "^$item"
    done
}

test_json_has_the_keys_of_the_contract() {
    empty_grid 4 | exits 0 sudoku solve --solver=dlx --count --format=json
    holds '.strategy == "pool" and .solver == "dlx" and .status == "solved" and .solutions == 288'
    holds '(.result | length) == 4 and .guesses >= 0 and .time_ns > 0'
    empty_grid 4 | exits 0 sudoku solve --count=7 --format=json
    holds '.solutions == 7'
}

test_sat_counts_no_guesses_or_says_that_it_is_missing() {
    empty_grid 9 >grid
    if [[ $(bench list) == *'sat (missing'* ]]; then
        refuses CaDiCaL sudoku solve grid --solver=sat
    else
        exits 0 sudoku solve grid --solver=sat --format=json
        holds '.status == "solved" and .guesses == null'
    fi
}

test_many_puzzles_keep_their_order_under_every_strategy() {
    for size in 9 6; do gen --puzzle --size "$size" --count 20 --seed 1 --format=json; done >key
    jq -c .grid key >puzzles
    jq -c .solution key | sudoku convert --format=line >expected
    for strategy in $(strategies); do
        exits 0 sudoku solve puzzles --strategy="$strategy" --threads 3 --solver=dlx --format=line
        cmp out expected
    done
}

test_unsolvable_puzzles_are_named_and_the_rest_are_solved() {
    exits 1 sudoku solve "$ROOT/tests/cases/solve.txt" --format=json
    same "$(jq -r .status out | xargs)" "unsolvable unsolvable unsolvable solved solved"
    holds '(.result == null) == (.status == "unsolvable")'
    head -n 1 "$ROOT/tests/cases/solve.txt" | exits 1 sudoku solve
    has out 'Row 1 repeats 1, in columns 1 and 2'
}

test_each_puzzle_of_a_chunk_keeps_its_number_and_its_values() {
    for value in 77 -5 300; do echo "1 2 3 4 3 4 1 2 2 1 4 3 4 3 2 $value"; done >puzzles
    empty_grid 9 >other_size
    exits 1 sudoku solve puzzles other_size --format=json
    same "$(jq -c '[.number, .grid[3][3]]' out | xargs)" "[1,77] [2,-5] [3,300] [4,0]"
}

test_a_search_with_no_end_times_out_under_every_strategy() {
    empty_grid 9 >endless
    for strategy in $(strategies); do
        exits 3 sudoku solve endless --strategy="$strategy" --count --timeout 0.02 --format=line
        same "$(<out)" timeout
    done
}

# Under the stepping clock, each puzzle may read the clock 50 times, however slow the machine is.
# The second puzzle is hard enough to read it, so it would time out too if it had no limit of its own.
test_the_puzzles_after_a_time_out_are_still_solved() {
    { empty_grid 9 && sudoku convert "$ROOT/puzzles/16x16-hard.txt" --format=line | sed -n 1p; } >puzzles
    exits 3 preloading stepping_clock sudoku solve puzzles --strategy=seq --count --timeout 0.00005 \
        --format=json
    same "$(jq -r .status out | xargs)" "timeout solved"
}

run_tests
