#!/usr/bin/env bash
# Trials that take turns, --precision and --busy, and what is recorded of the machine.
. tests/shell.sh

# A trial picks its number of turns by the clock. Runs as slow as these always get a turn each.
test_trials_of_the_same_work_alternate_and_the_runs_say_in_which_turn() {
    FAULT=log exits 0 bench --strategy="$FIXTURES/faulty.so,$FIXTURES/faulty.so" --workload=empty \
        --n 4 --trials 1 --out r.csv
    same "$(field turn r.csv)" "1 2 3 4 1 2 3 4"
    # Each process runs once to warm up and once in each turn: at least five changes of process.
    (($(uniq log | wc -l) >= 6 && $(sort -u log | wc -l) == 2))
}

test_a_large_group_is_measured_in_parts() {
    local list=seq
    for _ in {1..19}; do list+=,seq; done
    exits 0 bench --strategy=$list --workload=empty --n 2 --trials 2 --out r.csv
    same "$(field trials r.summary.csv | xargs -n 1 | uniq -c | xargs)" "20 2"
    [[ $(field speedup r.summary.csv) =~ ^[0-9.]+( [0-9.]+){19}$ ]]
    # Each trial has one run, and so one turn. The baseline's comes in the second part.
    same "$(field turn r.csv | xargs -n 1 | sort | uniq -c | xargs)" "30 1 10 2"
}

test_precision_goes_on_until_it_is_reached_or_the_budget_ends() {
    exits 0 bench --strategy=seq,seq --workload=empty --grain 1000 --n 40 --trials 2 \
        --precision 100 --out r.csv
    has out 'reached --precision in [0-9]+ trials'
    local trials
    read -ra trials <<<"$(field trials r.summary.csv)"
    ((trials[0] >= 8 && trials[0] == trials[1]))
    holds '.context.precision == 100' r.json
    exits 0 bench --strategy=seq,split --precision 1e-9 --budget 0.1 --n 20 --out r.csv
    grep -A 1 '^  split' out >row
    has row 'ended by --budget.*short of --precision'
    for wrong in 0 -1 nan; do refuses precision bench --precision $wrong; done
}

test_busy_processes_are_an_axis_with_a_limit() {
    exits 0 bench --strategy=seq --workload=empty --busy 0,2 --n 1 --out r.csv
    has out 'beside 2 busy processes'
    same "$(field busy r.summary.csv)" "0 2"
    holds '[.benchmarks[].name | contains("busy:")] == [false, true]' r.json
    refuses 'busy.* 256' bench --busy 257
}

test_pinned_says_what_the_masks_were() {
    (($(allowed_cpus | wc -l) > 1)) || skip "there is one CPU"
    exits 0 bench --n 1 --out r.csv
    same "$(field pinned r.summary.csv | xargs -n 1 | uniq)" 1
    exits 0 bench --strategy="$FIXTURES/faulty.so" --n 1 --out r.csv
    same "$(field pinned r.summary.csv)" 0
    has err 'Pinning did not take'
}

test_start_up_libraries_and_settings_are_recorded() {
    KMP_LIBRARY=turnaround OMP_PLACES=cores exits 0 bench --strategy=seq,omp --wait=sleep --pin=none \
        --n 1 --wide --out r.csv
    [[ $(field first_ns r.summary.csv) =~ ^[1-9][0-9]*\ [1-9][0-9]*$ ]]
    has out 'first run'
    has err 'warning: --wait takes the place of .*KMP_LIBRARY'
    has err 'warning: --pin.*takes the place of OMP_PLACES'
    holds '.context.settings_in_effect["omp pin=none wait=sleep"] |
        .OMP_WAIT_POLICY == "passive" and .places == "none" and (has("KMP_LIBRARY") | not)' r.json
    holds '.context | (.libraries[.openmp_runtime].hash | length) == 16' r.json
}

test_a_trial_loads_only_the_runtime_that_it_measures() {
    local optional='libg?omp|libtbb'
    exits 0 bench --strategy=seq,pool --n 1 --out r.csv
    holds "all(.context.libraries | keys[]; test(\"$optional\") | not)" r.json
    for each in tbb:libtbb llvm-omp:libomp; do
        [[ $(strategies) == *${each%:*}* ]] || continue
        exits 0 bench --strategy="${each%:*}" --n 1 --out r.csv
        holds "[.context.libraries | keys[] | select(test(\"$optional\"))] |
            length == 1 and all(startswith(\"${each#*:}\"))" r.json
    done
}

# The dynamic linker logs each library that it starts, in a file for each process. Only a trial
# executes the program that is in memory.
test_a_trial_loads_none_of_the_libraries_of_the_front_end() {
    LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded exits 0 bench --strategy=seq --n 1 --out r.csv
    local with_glib without_glib
    with_glib=$(grep -l 'calling init: .*libglib' loaded.*)
    without_glib=$(grep -L 'calling init: .*libglib' loaded.* | xargs grep -l 'transferring control')
    has "$with_glib" 'calling init: .*libhwloc'
    has "$without_glib" 'calling init: .*libc\.so'
    lacks "$without_glib" 'lib(glib|jansson|seccomp|hwloc)'
}

test_groups_stand_for_their_strategies() {
    exits 0 bench --strategy=course,split --n 1 --out r.csv
    same "$(field strategy r.summary.csv)" "seq spec unit omp split"
    exits 0 bench --strategy=pools --n 1 --out r.csv
    same "$(field strategy r.summary.csv)" "$(strategies | grep -vxE 'spec|unit|split|fork' | xargs)"
}

test_warnings_come_once_and_not_for_what_is_by_design() {
    exits 0 taskset -c "$(allowed_cpus | sed -n 1p)" bench --strategy=spec --n 6 --out r.csv
    lacks err 'more threads'
    gen --seed 1 >one 2>/dev/null
    exits 0 bench --strategy=seq,split --workload=check,repair --input one --n 1 --out r.csv
    same "$(grep -c 'branch prediction' err) $(sort err | uniq -d)" "1 "
}

run_tests
