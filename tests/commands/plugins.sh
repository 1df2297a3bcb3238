#!/usr/bin/env bash
# The faulty plug-in shows that `verify`, and the benchmark's own verification, can fail.
. tests/shell.sh

faulty=$FIXTURES/faulty.so

test_the_example_conforms_and_is_measured() {
    cp "$BUILD/examples/turns.so" .
    exits 0 bench verify --strategy=./turns.so
    has out 'turns.so: passed'
    exits 0 bench --strategy=seq,./turns.so --n 2 --trials 1 --out r.csv
    same "$(field strategy r.summary.csv)" "seq ./turns.so"
    gen --invalid 3 --seed 7 2>/dev/null | exits 0 sudoku repair --strategy=./turns.so
}

test_the_faulty_plug_in_passes_when_it_has_no_fault() {
    exits 0 bench verify --strategy="$faulty"
}

test_verify_catches_a_wrong_strategy_and_shows_the_grid() {
    for fault in lose misnumber; do
        FAULT=$fault exits 1 bench verify --strategy="$faulty"
        has out 'FAILED in run 1, check'
        tail -n 9 out | sudoku check --format=line
    done
    FAULT=twice exits 1 bench verify --strategy="$faulty"
    has out 'run twice'
}

test_verify_outlives_a_plug_in_that_crashes_exits_or_hangs() {
    FAULT=crash exits 3 bench verify --strategy="$faulty,seq"
    has out 'FAILED.*crashed'
    has out '^seq: passed'
    FAULT="exit" exits 3 bench verify --strategy="$faulty"
    has out 'FAILED.*exited'
    FAULT=hang exits 3 bench verify --strategy="$faulty" --timeout 0.1
    has out 'FAILED.*hung'
}

test_a_wrong_answer_fails_the_benchmark_in_every_workload() {
    FAULT=lose exits 1 bench --strategy="$faulty" --workload=check,repair,solve,empty --batch 1,4 \
        --solver=dlx --n 1 --out r.csv
    same "$(field status r.summary.csv)" "wrong wrong wrong wrong wrong wrong"
    same "$(field ok r.csv)" "0 0 0 0 0 0"
    has err 'gave a wrong answer'
}

test_one_wrong_run_in_thousands_is_enough() {
    FAULT=lapse exits 1 bench --strategy="$faulty" --size 4 --n 6000 --trials 1 --out r.csv
    same "$(field status r.summary.csv)" wrong
}

test_a_failed_trial_fails_only_its_own_case() {
    for fault in crash:crashed exit:exited refuse:'no more threads'; do
        FAULT=${fault%:*} exits 3 bench --strategy="$faulty,seq" --n 2 --out r.csv
        has err "faulty.so, failed: .*${fault#*:}"
        same "$(field status r.summary.csv) $(field runs r.summary.csv)" "failed ok 0 2"
    done
}

# Repair allows a trial five seconds and more, so the healthy case cannot be taken for hung.
test_a_trial_that_hangs_fails_only_its_own_case() {
    FAULT=hang exits 3 bench --strategy="$faulty,seq" --workload=repair --invalid 0 --timeout 0.01 \
        --n 1 --out r.csv
    has err 'faulty.so, failed: .*hung'
    same "$(field status r.summary.csv)" "failed ok"
}

test_a_lost_task_is_never_a_verdict() {
    gen --seed 7 >grid 2>/dev/null
    for command in check "check --format=line" repair "solve --solver=dlx"; do
        # shellcheck disable=SC2086 # a command with its option
        FAULT=lose exits 3 sudoku $command grid --strategy="$faulty"
        has err 'lost a task'
        same "$(wc -c <out)" 0
    done
}

# shellcheck disable=SC2086 # a command of two words
test_what_is_no_plug_in_is_refused_with_the_reason() {
    echo text >text.so
    cp "$faulty" .
    for command in "sudoku check" bench "bench verify"; do
        refuses 'No such file' $command --strategy=./missing.so
        refuses 'cannot load' $command --strategy=./text.so
        refuses 'does not define' $command --strategy="$FIXTURES/calls.so"
        FAULT=old refuses 'version 1.*version 2; rebuild it' $command --strategy=./faulty.so
        FAULT=hookless refuses 'lacks the hook .run' $command --strategy=./faulty.so
        refuses 'unknown strategy' $command --strategy=faulty.so
    done
    [[ ! -e results ]]
}

run_tests
