#!/usr/bin/env bash
. tests/shell.sh

CASE=case,strategy,input,workload,size,invalid,cancel,permits,solver,difficulty,batch,kernel,tasks
CASE+=,grain_ns,threads,pin,schedule,wait,gap_us

test_the_three_files_keep_the_contract() {
    exits 0 bench --strategy=seq,spec --n 13 --trials 6 --seed 5
    local files=(results/*)
    same "${#files[@]}" 3
    local runs=${files[0]} json=${files[1]} summary=${files[2]}
    for file in "${files[@]}"; do has out "$file"; done
    has out 'spec +11 .* to .*x (slower|faster)|no clear difference'

    has "$runs" "^$CASE,trial,run,inner,wall_ns,cancelled,ok(,|$)"
    same "$(field strategy "$runs" | xargs -n 1 | uniq -c | xargs)" "13 seq 13 spec"
    same "$(field ok "$runs" | xargs -n 1 | uniq)" 1
    same "$(field trial "$runs" | xargs -n 1 | uniq | xargs)" "1 2 3 4 5 6 1 2 3 4 5 6"

    has "$summary" "^$CASE,runs,trials,median_ns,ci_low_ns,ci_high_ns,mean_ns,min_ns,p95_ns,p99_ns,\
max_ns,speedup,speedup_low,speedup_high,cpu_ns,switches,setup_ns,max_rss_kb(,|$)"
    has "$summary" '^2,spec,swap\+range\+digit,check,9,3,boxes,,,,1,,,0,11,spread,,,0,13,6,'
    has "$summary" '^2,.*,13,6(,[0-9.e-]+){15},'

    holds '.context | .seed == 5 and .partial == false and (["format_version", "command", "commit",
        "compiler", "flags", "cpu", "topology", "allowed_cpus", "kernel", "governor", "load_avg",
        "openmp_runtime", "openmp_settings"] - keys) == []' "$json"
    holds '.benchmarks | length == 12 and ([.[].name] | unique | length) == 2 and
        all(.[]; .real_time > 0 and .cpu_time >= 0 and .time_unit == "ns")' "$json"
}

test_every_workload_is_measured_under_every_strategy() {
    exits 0 bench --workload=check,repair,solve,empty --solver=propagate --n 2 --trials 1 \
        --out r.csv
    same "$(field status r.summary.csv | xargs -n 1 | uniq -c | xargs)" \
        "$((4 * $(strategies | wc -l))) ok"
    grep -E '^case|,repair,' r.summary.csv >repairs
    [[ "$(field plan_ns repairs) $(field apply_ns repairs)" =~ ^[0-9.]+( [0-9.]+)+$ ]]
}

test_batches_grains_gaps_and_waits_are_verified_too() {
    exits 0 bench --strategy=unit,fork --batch 50 --kernel=vector,scalar --invalid 1 --n 1 \
        --out a.csv
    exits 0 bench --strategy=omp,pool --cancel=all --grain 2000 --gap 100 --wait=sleep \
        --schedule=dynamic --threads 3 --n 2 --trials 1 --out b.csv
    same "$(field ok a.csv) $(field ok b.csv)" "1 1 1 1 1 1 1 1"
}

test_an_axis_that_is_ignored_multiplies_no_cases() {
    exits 0 bench --strategy=seq,seq,spec,split --threads 1,2 --permits 1,2 --wait=spin,sleep \
        --n 1 --out r.csv
    same "$(field strategy r.summary.csv)" "seq seq spec split split"
    same "$(field threads r.summary.csv)" "1 1 11 1 2"
}

test_an_option_that_no_workload_uses_is_told() {
    exits 0 bench --strategy=seq --workload=empty --sync=mutex --input grids.txt --n 1
    has err 'sync is ignored'
    has err 'input is ignored'
    exits 0 bench --strategy=seq --workload=empty,tally --sync=mutex --threads 1 --n 1
    lacks err 'is ignored'
}

test_what_cannot_be_measured_is_left_empty() {
    exits 0 bench --strategy=seq --n 2 --out r.csv
    same "$(field trials r.summary.csv)" 2
    for column in ci_low_ns ci_high_ns speedup plan_ns; do
        same "$(field $column r.summary.csv)" ""
    done
}

test_an_input_file_is_named_by_its_contents() {
    gen --count 2 --invalid 1 --seed 7 >grids
    exits 0 bench --strategy=seq --n 1 --input grids --out a.csv
    gen --count 2 --invalid 1 --seed 1 >grids
    exits 0 bench --strategy=seq --n 1 --input grids --out b.csv
    has a.csv '^1,seq,grids#[0-9a-f]{8},check,9,,'
    [[ $(field input a.csv) != "$(field input b.csv)" ]]
}

test_a_budget_ends_a_case_early_and_marks_it() {
    exits 0 bench --strategy=seq --workload=empty --gap 1000 --n 100000 --budget 0.05 --out r.csv
    has out '^empty, tasks=27'
    same "$(field status r.summary.csv)" budget
    (($(field runs r.summary.csv) < 100000))
}

test_a_time_out_is_recorded_as_that_and_not_as_a_time() {
    sed -n 3p "$ROOT/tests/cases/solve.txt" >slow
    exits 3 bench --strategy=seq --workload=solve --solver=brute --input slow --timeout 0.01 --n 1 \
        --out r.csv
    same "$(field status r.csv),$(field wall_ns r.csv),$(field median_ns r.summary.csv)" timeout,,
}

test_warnings_are_told_and_stored() {
    exits 0 env HWLOC_SYNTHETIC='core:4 pu:2' taskset -c "$(allowed_cpus | sed -n 1p)" \
        bench --strategy=split --threads 2 --n 1 --out r.csv
    for warning in 'more threads than' 'Pinning did not take' 'too few trials' \
        ${SANITIZERS:+sanitizer}; do
        has err "warning: .*$warning"
        holds "any(.context.warnings[]; test(\"$warning\"))" r.json
    done
}

test_markdown_is_only_the_table() {
    exits 0 bench --strategy=seq --n 1 --format=markdown
    has out '^\| *seq'
    lacks out results/
}

test_the_table_fits_a_terminal_and_wide_shows_every_column() {
    local axes=(--strategy="seq,pool" --workload="repair,empty" --pin=compact --wait=sleep
        --schedule=dynamic --chunk 1000 --n 1 --out r.csv)
    exits 0 bench "${axes[@]}"
    lacks out '.{101}|sustained|CPU time'
    has out '^More trials are needed to say whether anything beats seq'
    exits 0 bench "${axes[@]}" --wide
    has out 'runs .* p99 +CPU time +first run +against baseline +sustained'
}

test_bad_input_writes_nothing_and_touches_nothing() {
    gen --seed 7 >kept.csv 2>/dev/null
    cp kept.csv copy
    cp "$ROOT/tests/forms/short-row.txt" bad
    for out in "" --out=kept.csv; do
        refuses '--n' bench $out --n 0
        refuses '--n' bench $out --n 1e99
        refuses 7 bench $out --size 9,7
        refuses 82 bench $out --invalid 82
        refuses 64 bench $out --workload=repair --size 81
        refuses 'nope.*seq' bench $out --strategy=seq,nope
        refuses 'bad:[0-9]+: ' bench $out --input bad
    done
    refuses 'cannot be -' bench --strategy=seq --out -
    refuses overwrite bench --input kept.csv --out kept.csv
    cmp kept.csv copy
    same "$(echo *)" "bad copy err kept.csv out"
}

test_a_solve_that_never_used_its_workers_says_so() {
    exits 0 bench --workload=solve --strategy=spec --solver=auto,dlx --difficulty=easy --n 2 --out r.csv
    same "$(field alone r.summary.csv)" "1 0"
    has out '100% of runs were too quick to use the workers'
}

test_out_replaces_no_file_of_the_users() {
    local name
    for name in r.csv r.summary.csv r.json r.breakeven.csv r.explain.{csv,svg,png}; do
        echo 'case,strategy,mark' >"$name"
        refuses "overwrite $name" bench --strategy=seq --n 1 --out r.csv
        same "$(cat r.*)" 'case,strategy,mark'
        rm "$name"
    done
    cp "$BUILD/examples/minimal.so" good.so
    refuses 'overwrite good.so' bench advise ./good.so --out good.so
    cmp good.so "$BUILD/examples/minimal.so"
    printf '\x89PNG\r\n' >r.explain.png
    refuses 'overwrite r.explain.png' bench --strategy=seq --n 1 --out r.csv
}

test_out_replaces_an_empty_file_or_an_earlier_set_whole() {
    : >empty.csv
    exits 0 bench --strategy=seq --n 1 --out empty.csv
    refuses 'summary of empty.csv' bench --strategy=seq --n 1 --out empty
    cp "$ROOT"/tests/release{1/results/found,2/results/explained}.* .
    printf '\x89PNG\r\n' >explained.explain.png
    for name in found explained; do
        exits 0 bench --strategy=seq --n 1 --out $name.csv
        same "$(echo $name.*)" "$name.csv $name.json $name.summary.csv"
        same "$(field strategy $name.summary.csv)" seq
    done
}

run_tests
