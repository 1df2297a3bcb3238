#!/usr/bin/env bash
# Other people's machines: their CPUs, settings, locales, users and folders.
. tests/shell.sh

test_a_narrowed_mask_holds_every_worker() {
    local cpu
    cpu=$(allowed_cpus | tail -n 1)
    gen --invalid 3 --seed 7 >grid 2>/dev/null
    for strategy in $(strategies); do
        exits 0 taskset -c "$cpu" \
            sudoku repair grid --strategy="$strategy" --threads 3 --format=json
        holds "([.workers[].cpu | values] | unique) == [$cpu]"
    done
    exits 0 taskset -c "$cpu" bench --strategy=omp,pool,fork --n 1 --out r.csv
    same "$(field threads r.summary.csv)" "1 1 1"
    holds ".context.allowed_cpus == [$cpu]" r.json
}

test_workers_are_spread_whatever_openmp_binds() {
    (($(allowed_cpus | wc -l) > 1)) || skip "there is one CPU"
    gen --seed 7 >grid 2>/dev/null
    for strategy in omp split fork pool; do
        OMP_PROC_BIND=true exits 0 sudoku check grid --strategy=$strategy --threads 2 --format=json
        holds '([.workers[].cpu] | unique | length) == 2'
    done
}

test_openmp_settings_are_recorded_and_threads_are_those_really_had() {
    for each in OMP_NUM_THREADS=1:3 OMP_DYNAMIC=true:3 OMP_PROC_BIND=true:3 OMP_THREAD_LIMIT=2:2; do
        exits 0 env "${each%:*}" bench --strategy=omp --threads 3 --wait=sleep --n 1 --out r.csv
        same "$(field threads r.summary.csv)" "${each#*:}"
        holds ".context.openmp_settings.${each%=*}" r.json
        holds ".context.num_cpus == $(allowed_cpus | wc -l)" r.json
    done
}

test_omp_conforms_with_cancellation_turned_on() {
    OMP_CANCELLATION=true OMP_WAIT_POLICY=passive exits 0 bench verify --strategy=omp --timeout 60
}

test_a_synthetic_machine_is_not_passed_off_as_real() {
    HWLOC_SYNTHETIC='pack:2 core:2 pu:2' exits 0 bench list
    has out '2 packages.*4 cores, 8 CPUs.*not real'
    has out 'spread.* 0 4 2 6 1 5 3 7$'
}

# The locale is made here, since few machines have such a one installed.
test_a_decimal_comma_changes_nothing() {
    printf '%s\n' '<code_set_name> ANSI_X3.4-1968' CHARMAP '<U0000>..<U007F> \x00' \
        'END CHARMAP' >map
    printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' \
        'END LC_NUMERIC' >source
    run localedef -c -f ./map -i ./source "$PWD/comma"
    local comma=(env -u LC_ALL LANG=C "LOCPATH=$PWD" LC_NUMERIC=comma)
    [[ $("${comma[@]}" locale decimal_point) == , ]] || skip "localedef cannot make a locale"
    exits 0 "${comma[@]}" bench --strategy=seq,spec --n 2 --trials 1 --timeout 60.5 --out r.csv
    [[ $(field speedup r.summary.csv) == "1 "*.* ]]
    same "$(field status r.summary.csv)" "ok ok"
    holds '.benchmarks[0].real_time > 0' r.json
}

test_paths_may_have_spaces() {
    mkdir 'a b'
    cp "$(command -v bench)" "$BUILD/examples/turns.so" 'a b'
    gen --seed 7 >'a b/c d' 2>/dev/null
    exits 0 './a b/bench' --strategy='./a b/turns.so' --input 'a b/c d' --n 1 --out 'a b/e f.csv'
    same "$(field ok 'a b/e f.csv')" 1
}

test_a_user_who_is_not_root_can_measure_but_not_in_a_read_only_folder() {
    local user=()
    ((EUID != 0)) || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${user[@]}" true || skip "root cannot become another user here"
    cp "$(command -v bench)" .
    chmod a+rwx . bench
    exits 0 "${user[@]}" ./bench --strategy=spec,fork --n 1
    chmod a-w results
    exits 3 "${user[@]}" ./bench --strategy=seq --n 1
    has err 'cannot write results/.*Permission denied'
    same "$(wc -c <out)" 0
}

test_a_missing_folder_is_found_before_any_work() {
    exits 3 bench --n 100000000 --out missing/r.csv
    has err 'cannot write missing/r.csv: No such file'
    gen --seed 7 >grid 2>/dev/null
    exits 3 sudoku check grid --trace missing/trace.json
    same "$(wc -c <out)" 0
}

test_benchmarks_at_once_keep_their_results_apart() {
    local started=()
    for runs in 1 2 3; do
        bench --strategy=seq --n "$runs" --trials 1 --seed 1 &
        started+=($!)
    done
    for each in "${started[@]}"; do wait "$each"; done
    same "$(find results -type f | wc -l)" 9
    same "$(jq .context.runs results/*.json | sort | xargs)" "1 2 3"
}

run_tests
