#!/usr/bin/env bash
# ./sudoku in a pipeline: each grid is answered as it arrives, and Ctrl-C leaves whole grids.
# shellcheck source=tests/shell.sh
. tests/shell.sh

# start COMMAND...: runs the command in the background, with its process ID in $server. It reads the
# named pipe `in`, which stays open as descriptor 3. env restores SIGINT, which the shell would make a
# background command ignore.
start() {
    rm -f in out
    mkfifo in
    env --default-signal=INT "$@" >out 2>err <in &
    server=$!
    exec 3>in
}

# ends_with STATUS: waits for $server, and requires that exit status.
ends_with() {
    local status=0
    wait "$server" || status=$?
    same "$status" "$1"
}

has_lines() {
    [[ -e out && $(wc -l <out) == "$1" ]]
}

test_every_command_answers_before_its_input_ends() {
    for layout in line grid; do
        for command in "check --format=line" "check --format=json" "repair --format=line" \
            "solve --format=line" "solve --format=json --solver=dlx" "convert --format=line"; do
            # shellcheck disable=SC2086 # several words
            start sudoku $command
            for seed in 1 2 3; do
                gen --format="$layout" --seed "$seed" >&3 2>/dev/null
                eventually has_lines "$seed"
            done
            exec 3>&-
            ends_with 0
        done
    done
}

test_grids_are_answered_while_the_next_is_half_written() {
    start sudoku check --format=line
    gen --count 5 --seed 1 >grids
    head -n -4 grids >&3
    eventually has_lines 4
    tail -n 4 grids >&3
    eventually has_lines 5
    same "$(sort -u out)" valid
    exec 3>&-
    ends_with 0
}

test_a_file_is_answered_before_a_named_pipe_is_opened() {
    mkfifo later
    sudoku check --format=line "$ROOT/puzzles/invalid.txt" later >out &
    server=$!
    eventually has_lines 1
    cat "$ROOT/puzzles/valid.txt" >later
    ends_with 1
    same "$(xargs <out)" "invalid valid"
}

test_a_failed_output_ends_the_wait_for_input() {
    mkfifo in
    sudoku check --format=line >/dev/full 2>err <in &
    server=$!
    exec 3>in
    cat "$ROOT/puzzles/valid.txt" >&3
    ends_with 3
    has err 'cannot write the output'
    same "$(wc -l <err)" 1
}

test_an_interrupt_ends_a_wait_and_a_long_search() {
    [[ $SANITIZERS != *thread* ]] || skip "ThreadSanitizer holds a signal back until read returns"
    start sudoku check --format=line
    cat "$ROOT/puzzles/valid.txt" >&3
    eventually has_lines 1
    kill -INT "$server"
    ends_with 130

    start sudoku solve --count --timeout 0 --format=json
    { cat "$ROOT/puzzles/valid.txt" && printf '%081d\n' 0; } >&3
    eventually has_lines 1
    kill -INT "$server"
    ends_with 130
    holds '.solutions == 1'
}

# The output is a pipe that has been read only in part, so the interrupt arrives in the middle of a grid.
test_an_interrupt_leaves_whole_grids() {
    gen --size 16 --count 3000 --seed 1 >grids
    mkfifo pipe
    for command in convert solve repair check; do
        env --default-signal=INT sudoku "$command" --format=grid grids >pipe &
        server=$!
        {
            dd bs=1 count=100 status=none
            kill -INT "$server"
            cat
        } <pipe >out
        ends_with 130
        same "$((($(wc -l <out) + 1) % 17)) $(tail -c 1 out | wc -l)" "0 1"
        cmp out <(head -c "$(wc -c <out)" grids)
        (($(wc -c <out) < $(wc -c <grids)))
    done
}

# tasks_of OPTION...: prints how many tasks a check with those options ran.
tasks_of() {
    run sudoku check --cancel=none --trace trace.json "$@"
    jq '[.traceEvents[] | select(.name | test("^work")) ] | length' trace.json
}

test_a_named_strategy_runs_for_a_verdict_as_for_a_report() {
    for strategy in spec unit omp fork; do
        options=("$ROOT/puzzles/invalid.txt" --strategy="$strategy" --threads 3)
        tasks=$(tasks_of "${options[@]}" --format=json)
        ((tasks >= 3))
        same "$(tasks_of "${options[@]}" --format=line) $(<out) $(<err)" "$tasks invalid "
    done
}

test_spec_says_when_its_threads_share_whole_grids() {
    gen --count 100 --seed 1 >grids
    exits 0 sudoku check --strategy=spec --format=line grids
    same "$(grep -cx valid out) $(grep -c 'share whole grids' err)" "100 1"
}

run_tests
