#!/usr/bin/env bash
# Real limits on threads, memory, CPU time and stacks. What fits when it runs alone must not fail
# because trials take turns.
. tests/shell.sh

# No run has a time limit, so that a busy machine cannot fail a test.
COMMON=(--timeout 0 --out r.csv)
POOLS=(--strategy="seq,pool,steal,queue,omp,spec" --threads 8 --wait=sleep --n 2 "${COMMON[@]}")

all_cases_are_ok() {
    same "$(field status r.summary.csv | xargs -n 1 | uniq)" ok
}

# in_group CONTROLLER FILE_1 VALUE_1 FILE_2 VALUE_2 COMMAND...: requires that the command succeeds in
# a new control group below our own. The group's limit is set by writing the first value to the
# first file under cgroup version 1, or the second to the second under version 2.
in_group() {
    local own mount file=$2 value=$3
    own=$(awk -F: -v name="$1" '"," $2 "," ~ "," name "," { print $3 }' /proc/self/cgroup)
    mount=/sys/fs/cgroup/$1
    if [[ -z $own ]]; then
        own=$(sed -n 's/^0:://p' /proc/self/cgroup) mount=/sys/fs/cgroup file=$4 value=$5
    fi
    local group=$mount$own/sudoku-bench-test-$BASHPID
    [[ -e $mount$own/cgroup.procs ]] || skip "our control group is not mounted"
    mkdir "$group" || skip "no control group can be made here"
    # shellcheck disable=SC2016 # for the inner shell
    local enter=(sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group")
    if ! echo "$value" >"$group/$file" || ! "${enter[@]}" true; then
        rmdir "$group"
        skip "a control group cannot be given that limit here"
    fi
    run "${enter[@]}" "${@:6}"
    eventually rmdir "$group"
    same "$status" 0
}

# The limit does not bind root, and it counts all of a user's processes. So this needs root, who can
# become a user that has none.
test_trials_share_the_threads_that_ulimit_allows() {
    [[ -z ${SANITIZERS:-} ]] || skip "a sanitizer has threads of its own"
    local id=$((40000 + BASHPID % 20000))
    while getent passwd $id || grep -qsE "^Uid:\s$id\s" /proc/[0-9]*/status; do id=$((id + 1)); done
    local limited=(prlimit --nproc=30 setpriv --reuid="$id" --regid="$id" --clear-groups)
    "${limited[@]}" true || skip "this user cannot become another"
    cp "$(command -v bench)" .
    chmod a+rwx . bench
    exits 0 "${limited[@]}" ./bench "${POOLS[@]}"
    all_cases_are_ok
    exits 0 "${limited[@]}" ./bench --strategy=seq,seq,seq,seq --busy 8 --n 1 "${COMMON[@]}"
    all_cases_are_ok
}

# On a busy machine, all 11 threads of one run of `spec` may still count when the next run begins.
# The limit leaves room for them.
test_trials_share_the_threads_that_a_control_group_allows() {
    [[ -z ${SANITIZERS:-} ]] || skip "a sanitizer has threads of its own"
    in_group pids pids.max 28 pids.max 28 bench "${POOLS[@]}"
    all_cases_are_ok
    [[ $(field speedup r.summary.csv) =~ ^[0-9.e-]+( [0-9.e-]+){5}$ ]]
}

test_trials_share_the_memory_that_a_control_group_allows() {
    [[ -z ${SANITIZERS:-} ]] || skip "a sanitizer needs more memory"
    in_group memory memory.limit_in_bytes 100M memory.max 100M \
        bench --workload="$FIXTURES/hungry_loop.so" --param memory=30 --strategy=seq,seq,seq,seq \
        --n 2 "${COMMON[@]}"
    all_cases_are_ok
}

# Whatever the machine's speed, two threads under a quota of 1.2 CPUs are never said to gain.
test_no_gain_beyond_a_cpu_quota_gets_a_verdict() {
    (($(allowed_cpus | wc -l) > 1)) || skip "there is one CPU"
    in_group cpu cpu.cfs_quota_us 120000 cpu.max '120000 100000' \
        bench --strategy=seq,pool --threads 2 --workload=empty --tasks 2 --grain 200000 --n 60 \
        --trials 6 "${COMMON[@]}"
    holds '.context.cpu_quota == 1.2' r.json
    local speedup
    speedup=$(field speedup r.summary.csv | cut -d ' ' -f 2)
    [[ $(jq -n "$speedup > 1") == true ]] || return 0
    same "$(field caveats r.summary.csv)|$(field speedup_low r.summary.csv)" " over_quota|1 "
    has err 'gives no verdict'
}

test_every_worker_of_a_loop_has_a_stack_of_8_mb() {
    [[ -z ${SANITIZERS:-} ]] || skip "a sanitizer makes stack frames larger"
    unset OMP_STACKSIZE GOMP_STACKSIZE KMP_STACKSIZE
    for limit in 1024 "$(ulimit -Hs)"; do
        (
            ulimit -s "$limit"
            exits 0 bench --workload="$FIXTURES/hungry_loop.so" --param stack=7 --threads 2 --n 1 \
                "${COMMON[@]}"
        )
        same "$(field strategy r.summary.csv)" "$(strategies | xargs)"
        all_cases_are_ok
    done
}

run_tests
