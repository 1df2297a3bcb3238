#!/usr/bin/env bash
# shellcheck disable=SC2016 # the variables in single quotes are jq's
. tests/shell.sh

# Prints a grid in which the cells (4,7) and (8,2) are swapped, and (2,2) holds 11.
three_errors() {
    gen --invalid 3 --seed 1 >grid 2>/dev/null
}

test_the_text_report_has_every_item() {
    three_errors
    exits 1 sudoku check grid
    has out '6 \[11\]  7'
    has out '\( 9\)\[ 9\]'
    has out '^Invalid rows: +2, 4, 8$'
    has out '^Invalid columns: +2, 7$'
    has out '^Invalid boxes: +1, 6, 7$'
    has out 'Row 4 repeats 7, in columns 4 and 7: a misplaced digit.*worker 0 \(thread [0-9]+\)'
    has out 'Column 2 holds 11.*an invalid digit.*worker 1 '
    has out 'thread [0-9]+\) cancelled worker 2 \(thread [0-9]+\) for box 1, by pthread_cancel'
    has out '^Result array.*: 0 0 0 1 1 1 1 0 0 1 1$'
    has out '^Total invalid entries: 3 \(7 cells in conflict\)$'
    has out '^Verdict: invalid$'
    lacks out $'\e'
    same "$(wc -c <err)" 0
}

test_json_has_the_keys_of_the_contract() {
    three_errors
    exits 1 sudoku check --format=json <grid
    holds '.number == 1 and .size == 9 and .grid[1][1] == 11 and .strategy == "spec"'
    holds '.valid == false and .complete and .conflicting_cells == 7 and .invalid_entries == 3'
    holds '.unchecked == [] and .findings[1] ==
        {unit: "row", index: 4, reason: "repeat", value: 7, cells: [[4, 4], [4, 7]], worker: 0}'
    holds '[.workers[].index] == [range(11)] and ([.workers[].tid] | unique | length) == 11'
    holds '[.cancellations[] | [.worker, .region]] == [1, 3, 5, 6, 7 | [. + 1, "box \(.)"]]'
    holds 'all(.cancellations[]; .by < 2 and .means == "pthread_cancel")'
}

test_every_strategy_reports_the_same_findings() {
    { gen --invalid 5 --count 3 --seed 7 && gen --size 6 --invalid 4 --count 2; } >grids
    local findings='[.findings[] | del(.worker)]'
    exits 1 sudoku check grids --strategy=seq --cancel=none --format=json
    jq -c "$findings" out >expected
    for strategy in $(strategies) sequential 11 27 openmp; do
        exits 1 sudoku check grids --strategy="$strategy" --threads 3 --format=json
        jq -c "$findings" out | cmp - expected
    done
}

test_cancel_all_accounts_for_what_it_left_unchecked() {
    three_errors
    exits 1 sudoku check grid --strategy=seq --cancel=all --format=json
    holds '.complete == false and (.findings | length) == 1 and (.unchecked | length) == 25'
    holds '.unchecked[0] == {unit: "row", index: 3} and all(.cancellations[]; .worker == null)'
}

test_spec_and_unit_really_make_11_and_27_threads() {
    gen --seed 7 >grid 2>/dev/null
    for threads in 11 27; do
        rm -f calls
        exits 0 preloading calls sudoku check grid --strategy="$threads" --threads 2
        same "$(sort calls | uniq -c | xargs)" "$threads joined $threads pthread_create"
    done
}

test_each_reported_cancellation_happened() {
    gen --invalid 3 --count 10 --seed 7 >grids
    for command in "check --cancel="{none,boxes,all} repair; do
        for strategy in spec unit; do
            rm -f calls
            # shellcheck disable=SC2086 # a command with its option
            run preloading calls sudoku $command grids --strategy=$strategy --format=json
            ((status <= 1))
            local reported joined
            reported=$(jq -s '[.[].cancellations[]] | length' out)
            joined=$(awk '/joined cancelled/ { n++ } END { print n + 0 }' calls)
            same "$(grep -c pthread_cancel calls)" "$joined"
            # A repair does not report the cancellations of its first check.
            if [[ $command == repair ]]; then
                ((joined > reported))
            else
                same "$joined" "$reported"
            fi
        done
    done
}

test_blanks_are_findings_unless_partial() {
    gen --invalid 4 --errors=blank --seed 7 >grid 2>/dev/null
    exits 1 sudoku check grid --format=json
    holds '([.findings[].reason] | unique) == ["blank"] and .invalid_entries == 4'
    exits 0 sudoku check grid --partial
    exits 0 sudoku check grid --partial --format=line
}

test_verdicts_keep_their_order_across_chunks_sizes_and_files() {
    gen --count 3500 --format=line --seed 7 >a
    gen --invalid 1 --errors=digit --count 2 --format=line --seed 7 >>a
    { gen --size 16 --count 2 --seed 7 && gen --size 4 --invalid 3 --count 3; } >b
    for strategy in $(strategies); do
        # shellcheck disable=SC2094 # the file is only read, never written
        exits 1 sudoku check --format=line --strategy="$strategy" --threads 3 a b - <a
        same "$(uniq -c out | xargs)" "3500 valid 2 invalid 2 valid 3 invalid 3500 valid 2 invalid"
    done
}

test_a_trace_shows_the_life_of_each_thread() {
    three_errors
    exits 1 sudoku check grid --trace trace.json
    holds '[.traceEvents[] | select(.ph == "X")] | all(.[]; .dur >= 0 and .args.cpu >= 0) and
        (group_by(.name) | map({(.[0].name): length}) | add) ==
        {run: 1, create: 11, wait: 11, work: 6, lock: 6, cancel: 5, join: 11}' trace.json
    exits 0 sudoku repair grid --strategy=fork --threads 2 --trace trace.json
    holds 'any(.traceEvents[]; .name == "plan") and
        any(.traceEvents[]; .name == "work" and .tid != .pid)' trace.json
}

test_colour_is_only_for_a_terminal_that_wants_it() {
    script -qec true /dev/null >/dev/null || skip "script(1) cannot make a terminal"
    three_errors
    exits 1 env TERM=xterm script -qec 'sudoku check grid' /dev/null
    has out $'\e\\['
    exits 1 env TERM=xterm NO_COLOR=1 script -qec 'sudoku check grid' /dev/null
    lacks out $'\e'
}

test_the_help_points_to_the_list_of_strategies() {
    exits 0 sudoku check --help
    has out 'bench list'
}

run_tests
