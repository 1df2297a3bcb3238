#!/usr/bin/env bash
# shellcheck disable=SC2016 # the variables in single quotes are jq's
. tests/shell.sh

# The 10 replaces a digit that neither swapped cell holds, so every order makes the same moves.
three_errors() {
    gen --invalid 3 --seed 2 >grid 2>/dev/null
}

test_the_text_report_has_every_item() {
    three_errors
    exits 0 sudoku repair grid
    has out '\[10\]  9   3.*\[8\] 9  3'
    has out '^Total invalid entries: 3$'
    has out 'on one thread.*proven minimal'
    has out '\(4,1\) was 10, is now 8, in 1 move; the 10 was replaced in place'
    has out '\(1,1\) was 3, is now 2, in 1 move; the 3 went to \(6,9\)'
    has out 'worker [0-9] \(thread [0-9]+\) swapped .* and signalled'
    has out 'set \(4,1\) to 8'
    has out '^Cancellations:'
    has out '^Second check: valid$'
}

test_a_value_that_moves_on_has_its_own_count() {
    gen --invalid 8 --seed 3 2>/dev/null | exits 0 sudoku repair --strategy=seq
    has out '\(1,2\) was 2, is now 5, in 1 move; the 2 went in 2 moves, by way of \(5,8\), to \(8,5\)'
    has out 'swapped \(1,2\) with \(5,8\)'
    has out 'swapped \(5,8\) with \(8,5\)'
}

test_json_has_the_keys_of_the_contract() {
    three_errors
    exits 0 sudoku repair grid --format=json --cancel=none
    holds '.strategy == "spec" and .minimal and .invalid_entries == 3 and .permits == 2'
    holds '[.entries[] | [.cell, .was, .now, .moved_to, .moves, .workers]] == [
        [[1, 1], 3, 2, [6, 9], 1, [0, 3]], [[4, 1], 10, 8, null, 1, [1, 3]],
        [[6, 9], 2, 3, [1, 1], 1, [2, 4]]]'
    holds '(.workers | length) == 5 and .cancellations == []'
}

test_a_value_of_any_length_and_sign_is_reported_as_typed() {
    three_errors
    sed -i 's/^10 /-9223372036854775807 /' grid
    exits 0 sudoku repair grid --format=json
    has out '"was":-9223372036854775807,"now":8,'
}

test_under_every_strategy_the_log_replays_to_one_result() {
    { gen --invalid 8 --count 4 --seed 1 && gen --size 12 --invalid 9 --count 2 --seed 1; } >grids
    sudoku repair grids --strategy=seq --format=json | jq -c .result >expected
    exits 0 sudoku check --format=line expected
    for strategy in $(strategies); do
        exits 0 sudoku repair grids --strategy="$strategy" --threads 3 --permits 1 --format=json
        jq -c .result out | cmp - expected
        holds '.peak_active == 1 and .result == reduce .moves[] as $move (.grid;
            ($move.cell | map(. - 1)) as $here |
            if $move.kind == "set" then setpath($here; $move.value) else
                ($move.with | map(. - 1)) as $there | getpath($here) as $held |
                setpath($here; getpath($there)) | setpath($there; $held)
            end)'
    done
}

test_workers_that_share_whole_grids_give_the_results_of_the_report_in_order() {
    { gen --invalid 5 --count 40 --seed 1 && gen --count 9 --seed 2 &&
        gen --size 16 --invalid 9 --count 9 --seed 3; } >grids
    sudoku repair grids --strategy=seq --format=json | jq -c .result | sudoku convert >expected
    for strategy in $(strategies); do
        sudoku repair grids --strategy="$strategy" --threads 3 --format=grid | cmp - expected
    done
    # The main thread plans a grid only if the workers then share its moves.
    exits 0 sudoku repair grids --format=line --threads 2 --trace trace.json
    holds '[.traceEvents[] | select(.name == "plan")] | length | . > 0 and . < 10' trace.json
}

test_the_result_can_be_piped_and_the_input_is_left_alone() {
    gen --invalid 3 --count 5 --seed 2 | tee copy >grids
    sudoku repair grids --format=grid | cmp - <(gen --invalid 3 --count 5 --seed 2 --format=json |
        jq -c .solution | sudoku convert)
    cmp grids copy
}

test_a_time_out_gives_a_valid_grid_that_is_not_called_minimal() {
    gen --size 36 --invalid 1200 --errors=digit --seed 1 >grid 2>/dev/null
    exits 0 sudoku repair grid --strategy=seq --timeout 0.01 --format=json
    holds '.minimal == false'
    jq -c .result out | sudoku check --format=line
    cat grid grid grid >grids
    exits 0 sudoku repair grids --threads 2 --timeout 0.01 --format=line
    has err 'grid 3: .*not proven minimal'
}

test_a_size_above_64_is_refused_with_the_limit() {
    gen --size 81 >grid 2>/dev/null
    refuses 'grid:[0-9]+: .*64' sudoku repair grid
    refuses 'grid:[0-9]+: .*64' sudoku solve grid
}

run_tests
