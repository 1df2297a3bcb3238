#!/usr/bin/env bash
# Interrupts, kills, and workers that die.
. tests/shell.sh

# Prints the state of each process, its ID and its parent's.
processes() {
    { cat /proc/[0-9]*/stat 2>/dev/null || true; } |
        sed 's/^\([0-9]*\) .*) \(.\) \([0-9]*\) .*/\2 \1 \3/'
}

# has_children PID COUNT: leaves their IDs in $children.
has_children() {
    mapfile -t children < <(processes | awk -v parent="$1" '$3 == parent { print $2 }')
    ((${#children[@]} == $2))
}

# A zombie has ended, whether or not this system's init ever reaps it.
have_ended() {
    processes | awk -v ids=" $* " '$1 != "Z" && index(ids, " " $2 " ") { n++ } END { exit n > 0 }'
}

third_trial_has_begun() {
    [[ $(wc -l <trials) == 3 ]]
}

# Starts a benchmark whose third trial never ends, as $benchmark.
stall_a_benchmark() {
    : >trials
    FAULT=stall bench --strategy="$FIXTURES/faulty.so" --n 12 --trials 6 --timeout 0 --out r.csv \
        >out 2>err &
    benchmark=$!
    eventually third_trial_has_begun
}

# ends_with STATUS PID
ends_with() {
    local status=0
    wait "$2" || status=$?
    same "$status" "$1"
}

test_an_interrupt_keeps_the_finished_trials_marked_as_partial() {
    for signal in INT TERM; do
        rm -f r.*
        stall_a_benchmark
        kill -s "$signal" "$benchmark"
        ends_with 3 "$benchmark"
        has err 'interrupted.*partial'
        same "$(field status r.summary.csv) $(field trial r.csv)" "partial 1 1 2 2"
        holds '.context.partial and (.benchmarks | length) == 2' r.json
        have_ended "$(tail -n 1 trials)"
    done
}

test_kill_9_leaves_no_result_and_no_trial() {
    stall_a_benchmark
    kill -KILL "$benchmark"
    eventually have_ended "$(tail -n 1 trials)"
    same "$(echo *)" "err out trials"
}

test_kill_9_reaches_the_workers_of_a_trial() {
    bench --strategy=fork --threads 2 --workload=empty --tasks 1000 --grain 1000000000 --out r.csv &
    local benchmark=$!
    eventually has_descendants "$benchmark" 3
    kill -KILL "$benchmark"
    eventually have_ended "${descendants[@]}"
}

# The loop forks a process that would live for ever: as it is loaded to be inspected, or in a trial,
# which is then either running or paused.
test_kill_9_reaches_a_process_that_a_loop_forked() {
    for each in "load 1 seq" "run 1 seq" "open 2 seq,seq"; do
        read -r moment count strategies <<<"$each"
        : >forked
        FORK_AT=$moment bench --workload="$FIXTURES/forking_loop.so" --strategy="$strategies" \
            --timeout 0 --out r.csv &
        local benchmark=$!
        eventually has_lines forked "$count"
        kill -KILL "$benchmark"
        # shellcheck disable=SC2046 # several IDs
        eventually have_ended $(<forked)
    done
}

has_lines() {
    [[ $(wc -l <"$1") == "$2" ]]
}

# interrupt_when_forked COMMAND...: interrupts it once the file `forked` has a line, and requires
# that it ends with status 3, says why, and starts nothing more.
interrupt_when_forked() {
    : >forked
    "$@" >out 2>err &
    local benchmark=$!
    eventually has_lines forked 1
    kill -INT "$benchmark"
    ends_with 3 "$benchmark"
    has err interrupted
    same "$(wc -l <err) $(wc -l <forked)" "1 1"
    eventually have_ended "$(<forked)"
}

test_an_interrupt_ends_the_probe_of_a_plug_in() {
    export FORK_AT=load
    local plugin=$FIXTURES/forking_loop.so
    for command in "" breakeven explain verify; do
        interrupt_when_forked bench ${command:+"$command"} --workload="$plugin"
    done
    interrupt_when_forked bench --strategy="$plugin,$plugin"
}

test_an_interrupt_ends_the_probe_of_another_build() {
    printf '#!/bin/sh\necho $$ >>forked\nexec sleep 1000\n' >other
    chmod +x other
    interrupt_when_forked bench compare --against=./other --strategy=seq
}

# Each command has a child look up the OpenMP runtime, and would go on if that failed.
test_an_interrupt_ends_the_probe_of_the_openmp_runtime() {
    exits 3 preloading calls INTERRUPT_FORK=1 bench list
    exits 3 preloading calls INTERRUPT_FORK=1 bench --strategy=seq --n 1 --out r.csv
    has err interrupted
    [[ ! -e r.csv ]]
}

# LLVM's runtime keeps a file there for each process, and removes it only at a normal exit. An older
# file was left by some other process that had the same ID.
test_a_killed_trial_of_llvm_omp_leaves_nothing_in_dev_shm() {
    [[ $(strategies) == *llvm-omp* ]] || skip "this build has no llvm-omp"
    for each in INT:3 KILL:137; do
        : >forked
        touch started
        FORK_AT=open bench --workload="$FIXTURES/forking_loop.so" --strategy=llvm-omp --threads 1 \
            --timeout 0 --out r.csv &
        local benchmark=$!
        # The first process to open the loop only probes it, without OpenMP. The second is the trial.
        eventually has_lines forked 2
        has_children "$benchmark" 1
        kill -s "${each%:*}" "$benchmark"
        ends_with "${each#*:}" "$benchmark"
        same "$(find /dev/shm -name "__KMP_REGISTERED_LIB_${children[0]}_*" -newer started)" ""
    done
}

# Opening a named pipe waits for its other end, so the shell knows where the command has got to.
test_an_interrupt_gives_status_3_while_no_child_runs() {
    mkfifo pipe.csv
    bench compare pipe.csv pipe.csv 2>err &
    local benchmark=$!
    exec 3>pipe.csv
    kill -INT "$benchmark"
    eventually have_ended "$benchmark"
    ends_with 3 "$benchmark"
    has err interrupted

    # After the last trial, the table waits for room in a pipe that is full.
    mkfifo table
    exec 4<>table
    dd if=/dev/zero of=table oflag=nonblock bs=4096 2>/dev/null || true
    bench --strategy=seq --n 1 --out r.csv >table 2>err &
    benchmark=$!
    eventually test -e r.json
    kill -INT "$benchmark"
    dd bs=4096 count=8 <&4 >/dev/null 2>&1
    ends_with 3 "$benchmark"
    same "$(field status r.summary.csv)" ok
}

# The children and their children, of which there must be this many.
has_descendants() {
    mapfile -t descendants < <(processes | awk -v root="$1" '{ parent[$2] = $3 }
        END { for (id in parent) for (up = parent[id]; up > 1; up = parent[up]) if (up == root) print id }')
    ((${#descendants[@]} == $2))
}

are_stopped() {
    processes | awk -v ids=" $* " '$1 != "T" && index(ids, " " $2 " ") { n++ } END { exit n > 0 }'
}

one_is_not_stopped() {
    ! are_stopped "$@"
}

# Runs that take seconds, so that each of these has its two trials alive, each with a busy process.
# shellcheck disable=SC2086 # several options
test_ctrl_z_stops_every_trial_and_no_end_leaves_one_behind() {
    local slow='--workload=empty --busy 1 --grain 1000000 --n 100000000 --trials 100000'
    ln -s "$(command -v bench)" other
    for each in "4 INT --strategy=seq,pool --out r.csv" "4 KILL --strategy=seq,pool --out r.csv" \
        "5 "{INT,KILL}" compare --against=./other --strategy=pool"; do
        read -r count signal options <<<"$each"
        set -m # a job with a process group of its own, or the system ignores Ctrl-Z
        TMPDIR=$PWD bench $options $slow >out 2>err &
        local benchmark=$!
        set +m
        disown
        eventually has_descendants "$benchmark" "$count"
        kill -TSTP "$benchmark"
        eventually are_stopped "$benchmark" "${descendants[@]}"
        kill -CONT "$benchmark"
        eventually one_is_not_stopped "${descendants[@]}"
        kill -s "$signal" "$benchmark"
        eventually have_ended "$benchmark" "${descendants[@]}"
    done
}

test_a_worker_that_dies_is_an_error_and_the_others_are_ended() {
    printf '%081d\n' 0 >endless
    sudoku solve endless --count --timeout 0 --strategy=fork --threads 3 >out 2>err &
    local parent=$!
    eventually has_children "$parent" 3
    kill -KILL "${children[1]}"
    ends_with 3 "$parent"
    has err 'a worker process died'
    same "$(wc -c <out)" 0
    have_ended "${children[@]}"
}

run_tests
