#!/usr/bin/env bash
# A user's own loop, as a plug-in.
. tests/shell.sh

prepare() {
    cp "$BUILD"/examples/{loop,memory}.so "$FIXTURES"/faulty{,_loop}.so .
}

test_the_examples_are_verified_and_measured_under_every_strategy() {
    prepare
    exits 0 bench verify --workload=./loop.so,./memory.so --items 1,29 --threads 2
    same "$(grep -c ': passed, in' out)" "$(strategies | wc -l)"
    exits 0 bench --workload=./loop.so --strategy=seq,spec,unit,fork --items 5,100 \
        --param rounds=1,8 --threads 2 --n 1 --out r.csv
    has out '^./loop.so, 100 items, rounds=8$'
    same "$(field threads r.summary.csv | cut -d ' ' -f 1-4,13-)" "1 5 5 2 1 11 27 2"
    same "$(field params r.csv | xargs -n 1 | uniq | xargs)" "rounds=1 rounds=8 rounds=1 rounds=8"
    holds '.benchmarks[0].name ==
        "./loop.so/seq/items:5/threads:1/pin:spread/gap_us:0/params:rounds=1"' r.json
}

test_a_loop_gets_what_the_contract_promises() {
    prepare
    exits 0 bench verify --workload=./faulty_loop.so --strategy=seq,spec,split,pool
    WORKERS=11 exits 0 bench --workload=./faulty_loop.so --strategy=spec --gap 100 --n 2 --out r.csv
    same "$(field items r.summary.csv) $(field params r.summary.csv)" '100 "any=-7;faulty=1"'
    exits 0 bench --workload=./faulty_loop.so --strategy=seq --param any=-1,1e3 --n 1 --out r.csv
    has r.summary.csv 'any=-1;'
    has r.summary.csv 'any=1000;'
}

test_processes_need_the_loops_consent() {
    prepare
    exits 0 bench --workload=./faulty_loop.so,./loop.so --items 4,5 --n 1 --out r.csv
    same "$(grep -c 'leaving out fork for ./faulty_loop.so' err)" 1
    lacks r.csv 'fork,,./faulty_loop'
    has r.csv 'fork,,./loop'
    refuses 'fork cannot run.*BENCH_LOOP_PROCESSES' bench --workload=./faulty_loop.so --strategy=fork
}

test_what_is_no_loop_is_refused_with_the_reason() {
    prepare
    for command in bench "bench verify" "bench breakeven"; do
        read -ra try <<<"$command --strategy=seq"
        refuses 'No such file' "${try[@]}" --workload=./missing.so
        refuses 'is a strategy' "${try[@]}" --workload=./faulty.so
        refuses 'does not define' "${try[@]}" --workload="$FIXTURES/calls.so"
        refuses 'loop.so' "${try[@]}" --workload=loop.so
        FAULT=newer refuses 'version 3.*version 2; rebuild it' "${try[@]}" --workload=./faulty_loop.so
        FAULT=older refuses 'version 1.*version 2; rebuild it' "${try[@]}" --workload=./faulty_loop.so
        FAULT=hookless refuses 'lacks the hook .verify' "${try[@]}" --workload=./faulty_loop.so
        FAULT=name refuses "param 'a;b'" "${try[@]}" --workload=./faulty_loop.so
        refuses "unknown --param 'round'.*rounds" "${try[@]}" --workload=./loop.so --param round=1
        for list in "" x "1," 1.5 99999999999999999999; do
            refuses 'whole numbers' "${try[@]}" --workload=./loop.so --param "rounds=$list"
        done
    done
    refuses "unknown --param 'rounds'" bench --param rounds=1
    refuses 'given twice' bench --workload=./loop.so --param rounds=1 --param rounds=2
    [[ ! -e results ]]
}

test_a_fault_fails_only_its_own_case() {
    prepare
    local try=(bench --workload=./faulty_loop.so --strategy=split --threads 2 --param "faulty=1,0"
        --n 1 --out r.csv)
    for each in 'open:.open. failed: Numerical' crash:crashed; do
        FAULT=${each%%:*} exits 3 "${try[@]}"
        has err "failed: .*${each#*:}"
        same "$(field status r.summary.csv)" "failed ok"
    done
    FAULT=skip exits 1 "${try[@]}"
    has err 'wrong answer: an item was \\x1b\[1mmissed'
    same "$(field status r.summary.csv)" "wrong ok"
    FAULT=hang exits 3 bench --workload=./faulty_loop.so --strategy=seq --timeout 0.1 --n 1
    has err 'failed: .*hung'
}

test_verify_finds_what_shows_only_with_several_ranges() {
    prepare
    FAULT=skip exits 1 bench verify --workload=./faulty_loop.so --strategy=seq,spec
    has out '^seq: passed'
    has out '^spec: FAILED on ./faulty_loop.so, 5 items'
}

test_the_harness_sees_a_lost_item_that_the_loop_does_not() {
    prepare
    TRUSTING=1 FAULT=lose exits 1 bench --workload=./faulty_loop.so --strategy=./faulty.so --n 1
    has err 'a task was lost'
}

test_a_loop_that_sleeps_in_verify_still_has_a_cpu_time() {
    prepare
    FAULT="sleep" exits 0 bench --workload=./faulty_loop.so --strategy=seq,pool --n 1 --out r.csv
    holds '.benchmarks | length == 2 and all(.[]; .cpu_time > 0)' r.json
}

test_breakeven_runs_over_items_and_is_drawn() {
    [[ -z $SANITIZERS ]] || skip "its ladder takes long under a sanitizer"
    prepare
    mkdir results
    exits 0 bench breakeven --workload=./loop.so --strategy=split --param rounds=20000 --trials 6 \
        --out results/r.csv
    has out 'For ./loop.so with rounds=20000, new threads \(split\) (beat|may beat|did not beat)'
    has results/r.breakeven.csv '^items,split,.*,./loop.so,rounds=20000'
    exits 0 bench plot --scripts "$ROOT/plots"
    has plots/index.html 'For ./loop.so with rounds=20000'
}

test_two_builds_of_a_loop_are_compared_but_never_drawn_together() {
    prepare
    mkdir results
    bench --workload=./loop.so --strategy=seq,split --items 7 --n 6 --out results/old.csv >/dev/null
    echo >>loop.so
    bench --workload=./loop.so --strategy=seq --items 7 --n 6 --out results/new.csv >/dev/null
    exits 0 bench compare results/{old,new}.csv --threshold 1000000
    has out '^Of 1 case'
    exits 0 bench plot --scripts "$ROOT/plots"
    has err 'leaving out 2 cases of an earlier build of a plug-in'
}

run_tests
