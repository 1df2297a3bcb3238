#!/usr/bin/env bash
# The system runs out of threads, processes, memory or disk, or refuses to pin.
. tests/shell.sh

# sweep VARIABLE COMMAND...: fails the first call, then the second, and so on until none is left.
# The number of calls is left in $swept. With ONWARD=+, all later calls fail as well.
sweep() {
    for ((swept = 0; ; swept++)); do
        : >calls
        run preloading calls "$1=$((swept + 1))${ONWARD:-}" "${@:2}"
        grep -q failed calls || break
        same "$status $(wc -c <out)" "3 0"
        has err 'no more threads|could not start its threads'
    done
    ((status <= 1))
}

test_any_thread_of_a_check_may_be_refused() {
    gen --invalid 3 --seed 1 >grid 2>/dev/null
    for each in spec:11 unit:27 split:3 pool:2 omp:2 steal:2 queue:3; do
        sweep FAIL_PTHREAD_CREATE sudoku check grid --strategy="${each%:*}" --threads 3
        same "$swept" "${each#*:}"
    done
}

test_any_thread_of_a_repair_or_a_search_may_be_refused() {
    gen --size 4 --invalid 1 --seed 7 >grid 2>/dev/null
    sweep FAIL_PTHREAD_CREATE sudoku repair grid --cancel=all
    same "$swept" $((6 + 2 + 6))
    printf '%081d\n' 0 >endless
    for strategy in spec split; do
        exits 3 preloading calls FAIL_PTHREAD_CREATE=2 \
            sudoku solve endless --count --timeout 0 --strategy=$strategy --threads 3
        has err 'no more threads'
    done
}

# oneTBB tries again when a thread is refused, since version 2021.9.
test_the_optional_runtimes_say_when_a_thread_is_refused() {
    gen --seed 7 >grid 2>/dev/null
    for strategy in $(strategies | grep -xE 'tbb|llvm-omp' || true); do
        ONWARD=+ sweep FAIL_PTHREAD_CREATE sudoku check grid --strategy="$strategy" --threads 2
        ((swept >= 1))
    done
}

# The first thread is the one that calls the library, and the second is the library's own.
test_pthreadpool_does_not_wait_for_ever_for_a_refused_thread() {
    [[ $(strategies) == *pthreadpool* ]] || skip "this build has no pthreadpool"
    gen --seed 7 >grid 2>/dev/null
    sweep FAIL_PTHREAD_CREATE sudoku check grid --strategy=pthreadpool --threads 2
    same "$swept" 2
}

test_any_process_may_be_refused() {
    gen --invalid 3 --seed 1 >grid 2>/dev/null
    sweep FAIL_FORK sudoku repair grid --strategy=fork --threads 3
    same "$swept" 9
}

test_a_benchmark_goes_on_without_the_case_that_was_refused() {
    exits 3 preloading calls FAIL_PTHREAD_CREATE=5 bench --strategy=spec,seq --n 1 --out r.csv
    has err 'spec, failed: .*no more threads'
    same "$(field status r.summary.csv)" "failed ok"
    exits 3 preloading calls FAIL_FORK=3 bench --strategy=seq,seq --n 1 --out r.csv
    has err 'could not start'
    same "$(field status r.summary.csv | xargs -n 1 | sort | xargs)" "failed ok"
}

test_when_pinning_is_refused_the_work_goes_on_and_says_so() {
    gen --seed 7 >grid 2>/dev/null
    for strategy in $(strategies); do
        exits 0 preloading calls FAIL_AFFINITY=1 sudoku check grid --strategy="$strategy"
        has err 'ran unpinned'
    done
    exits 0 preloading calls FAIL_AFFINITY=1 bench --strategy=spec,pool --n 1 --out r.csv
    same "$(field pinned r.summary.csv)" "0 0"
}

# starve COMMAND...: whichever allocation fails, it gives its usual output, or says why not.
starve() {
    run "$@"
    local usual=$status k
    mv out expected
    for ((k = 1; ; k++)); do
        run preloading memory FAIL_ALLOCATION=$k "$@"
        [[ -e failed ]] || break
        rm failed
        if ((status == 3)); then
            has err 'memory|could not start|no more threads|shared library'
        elif ((status != usual)) || ! cmp -s out expected; then
            fail "exit status $status, or other output, when allocation $k failed in: $*"
        fi
    done
    ((k > 2))
}

# With --pin=none, because hwloc does not survive every failure of its own allocations.
test_any_allocation_may_fail() {
    [[ -z ${SANITIZERS:-} ]] || skip "a sanitizer's allocator cannot be replaced"
    gen --size 4 --invalid 3 --seed 1 >grid 2>/dev/null
    gen --size 6 --puzzle --seed 1 >puzzle 2>/dev/null
    starve gen --size 4 --invalid 3 --seed 1 --format=json
    starve gen --size 4 --puzzle --seed 1
    starve sudoku check grid --pin=none --format=line --threads 2
    for strategy in spec fork steal queue; do
        starve sudoku repair grid --pin=none --format=line --strategy=$strategy --threads 2
    done
    for solver in auto brute dlx; do
        starve sudoku solve puzzle --pin=none --format=line --solver=$solver --threads 2
    done
}

test_a_real_limit_on_memory_ends_in_a_message() {
    [[ -z ${SANITIZERS:-} ]] || skip "a sanitizer reserves more address space than any limit"
    gen --puzzle --seed 1 >puzzle 2>/dev/null
    ulimit -v 200000
    exits 3 sudoku solve puzzle --solver=dlx --threads 1000
    has err 'no more threads|memory'
    exits 3 bench --strategy=seq --n 100000000 --trials 1 --out r.csv
    has err 'memory'
}

test_cadical_out_of_memory_ends_in_a_message_and_keeps_earlier_results() {
    [[ -z ${SANITIZERS:-} ]] || skip "a sanitizer reserves more address space than any limit"
    [[ $(bench list) != *'CaDiCaL was not found'* ]] || skip "this build has no CaDiCaL"
    gen --puzzle --seed 1 >puzzle 2>/dev/null
    gen --size 64 --invalid 4096 --errors=blank >empty 2>/dev/null
    ulimit -v 150000
    exits 3 sudoku solve puzzle empty --solver=sat --threads 1 --format=line
    has err 'memory'
    has out '^[1-9]{81}$'
}

test_a_full_disk_or_a_closed_pipe_is_a_failed_write() {
    gen --count 3 --seed 7 >grids
    for command in gen "sudoku "{check,repair,solve,convert}" grids" "bench list"; do
        exits 3 sh -c "$command >/dev/full"
        has err 'cannot write.*No space'
    done
    # Neither would end by itself.
    exits 3 bash -o pipefail -c 'gen --count 2000000000 | head -n 1'
    has err 'Broken pipe'
    # shellcheck disable=SC2016 # for the inner shell
    exits 3 bash -c 'yes 1234341221434321 | sudoku check --format=line | head -n 1
        exit "${PIPESTATUS[1]}"'
}

test_results_are_kept_when_the_table_cannot_be_written() {
    exits 3 sh -c 'bench --strategy=seq --n 1 --out r.csv >/dev/full'
    has err 'cannot write.*No space'
    same "$(field status r.summary.csv) $(field ok r.csv)" "ok 1"
}

test_results_that_do_not_fit_leave_the_old_ones_and_the_table() {
    exits 0 bench --strategy=seq --n 1 --out r.csv
    cksum r.* >before
    # The limit also holds for the copy of the trial's program in memory. A row takes over 64 bytes.
    local kilobytes=$(($(wc -c <"$BUILD/sudoku-bench-trial") / 1024 + 1))
    ulimit -f "$kilobytes"
    exits 3 bench --strategy=seq --workload=empty --tasks 1 --n $((16 * kilobytes)) --trials 3 --out r.csv
    has err 'cannot write r.csv'
    has out '^ +seq +1 +[0-9]'
    cksum r.* | cmp - before
}

test_a_trial_that_cannot_be_copied_to_memory_fails_with_the_reason() {
    ulimit -f 100
    exits 3 bench --strategy=seq --workload=empty --n 1 --out r.csv
    has err 'File too large'
    same "$(field status r.summary.csv)" failed
}

run_tests
