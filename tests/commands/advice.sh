#!/usr/bin/env bash
# The outputs of a loop, how a loop is divided, and the commands that advise on a loop.
# shellcheck disable=SC2016 # the variables in single quotes are jq's
. tests/shell.sh

prepare() {
    cp "$FIXTURES/watching_loop.so" mine.so
    cp "$BUILD"/examples/{minimal,loop}.so "$FIXTURES"/faulty{,_loop}.so .
}

# ranges OPTION...: the ranges that parallel runs of 10 items had, without the one-thread runs.
ranges() {
    rm -f log
    DEED=ranges exits 0 bench --workload=./mine.so --threads 2 --n 1 --out r.csv "$@"
    sort -nu -k1,1 -k2,2 log | grep -vxE '0 10' | tr ' ' - | xargs
}

test_each_strategy_divides_a_loop_as_it_was_asked_to() {
    prepare
    same "$(ranges --strategy=omp --chunk 4)" "0-1 0-4 4-8 8-10" # 0-1 is from trying the loop out
    same "$(ranges --strategy=omp --schedule=dynamic --chunk 6)" "0-1 0-6 6-10"
    same "$(ranges --strategy=omp)" "0-1 0-5 5-10"
    same "$(ranges --strategy=pool --schedule=dynamic --chunk 7)" "0-1 0-7 7-10"
    same "$(field chunk r.summary.csv)" 7
    [[ $(ranges --strategy=omp --schedule=guided --chunk 4) =~ ^0-1\ 0-[45]\ .*-10$ ]]
    same "$(awk '$2 - $1 < 4 && $2 > 1 && $2 < 10' log)" "" # Only the last chunk may be smaller.
    [[ $(strategies) == *tbb* ]] || return 0
    same "$(ranges --strategy=tbb --schedule=dynamic --chunk 5)" "0-1 0-5 5-10"
}

test_a_strategy_says_when_it_lacks_a_setting() {
    prepare
    exits 0 bench --workload=./mine.so --strategy=omp,pool,spec,./faulty.so --schedule=static,guided \
        --chunk 2 --n 1 --out r.csv
    has err 'no guided schedule.*: pool$'
    has err 'ignore --chunk: pool \(under a static schedule\), spec$'
    same "$(field strategy r.summary.csv)" "omp pool spec ./faulty.so omp"
    same "$(field chunk r.summary.csv)" "2   2 2"
    exits 2 bench --strategy=pool --schedule=guided
    exits 0 bench --strategy=omp,pool --workload=empty,check --schedule=dynamic,guided --chunk 4 --n 1
}

test_an_output_is_cleared_and_compared_with_one_threads() {
    prepare
    exits 0 bench verify --workload=./mine.so,./minimal.so --strategy=omp,split --threads 2 --items 7
    DEED=order exits 1 bench --workload=./mine.so --strategy=split --threads 2 --n 1
    has err 'byte 20 of output 1 differs from a run on one thread'
    DEED=no-output refuses 'lacks the hook .verify.*no .output' bench --workload=./mine.so --strategy=seq
}

# sharing DEED STATUS ARGUMENT...: runs bench on sharing_loop.c, and requires that exit status.
sharing() {
    DEED=$1 exits "$2" bench "${@:3}" --workload="$FIXTURES/sharing_loop.so" --strategy=split --threads 2
}

test_a_loop_that_never_writes_its_output_gets_no_verdict() {
    sharing unwritten 1 verify
    has err 'nothing was verified'
    sharing reset-writes 1 --n 1
    has err 'nothing was verified'
    DEED=unwritten exits 1 bench advise "$FIXTURES/sharing_loop.so"
    same "$(<out)" ""
    sharing zeros 0 --n 1
    sharing rare 0 --n 1 --items 2
}

test_what_open_wrote_is_cleared_before_every_run_and_every_experiment() {
    sharing run-in-open 0 --n 1 --items 100000
    VERIFIES=1 sharing run-in-open 0 explain --n 1 --trials 2
    lacks err skipped
}

# Workers of a race may fail to meet on a busy machine, so these tries are repeated until they do.
test_a_race_outside_the_outputs_is_found() {
    for deed in racy-sum racy-count racy-unreset; do
        eventually sharing "$deed" 1 --n 1
        has err 'call 1 of .alloc'
    done
    eventually sharing racy-sum 1 explain --n 1 --trials 2 --out r.csv
    same "$(field causes r.explain.csv)" " race"
}

test_memory_that_differs_without_a_race_is_not_called_one() {
    for deed in locked-sum locked-list thread-id; do
        sharing "$deed" 0 --n 2
    done
}

test_padding_is_named_only_where_it_could_explain_a_difference() {
    DEED=padding exits 1 bench advise "$FIXTURES/sharing_loop.so" --strategy=split --threads 2
    has out padding
    sharing member 1 --n 1
    lacks err padding
}

test_finish_is_timed() {
    prepare
    DEED=slow-finish exits 0 bench --workload=./mine.so --strategy=seq --n 1 --out r.csv
    (($(field wall_ns r.csv | cut -d. -f1) >= 5000000))
}

opens_a_second_state() {
    DEED=seeds exits 0 bench --workload=./mine.so --strategy=seq --seed 100 --n 6 --out r.csv
    grep -q '^101 ' log
}

test_runs_go_through_states_with_different_seeds() {
    [[ -z $SANITIZERS ]] || skip "a sanitizer makes opening too slow for many states"
    prepare
    # A trial opens no second state if a busy machine has made the first one slow to open.
    eventually opens_a_second_state
    has log '^100 '
}

test_the_first_run_is_the_first_to_touch_its_pages() {
    [[ -z $SANITIZERS ]] || skip "a sanitizer's allocator touches them"
    prepare
    DEED=pages exits 0 bench --workload=./mine.so --strategy=seq --n 1 --out r.csv
    same "$(awk -v trial="$(tail -n 1 log | cut -d ' ' -f 1)" '$1 == trial { print $2 }' log | uniq | xargs)" "0 1"
}

test_a_loops_own_threads_get_every_cpu() {
    prepare
    DEED=inner exits 0 bench explain --workload=./mine.so --strategy=pool --items 2 --n 1 \
        --trials 2 --out r.csv
    same "$(sort -u log)" "$(allowed_cpus | wc -l) 0"
    has err 'uses [0-9]+ threads? of its own'
    has r.explain.csv '^2,pool,.*,inner_threads'
}

test_a_wrong_answer_is_explained_and_experiments_add_no_cases() {
    prepare
    DEED=order exits 1 bench explain --workload=./mine.so --strategy=split --threads 2 --n 1 \
        --trials 2 --out r.csv
    same "$(field causes r.explain.csv), $(field strategy r.summary.csv)" " order, seq split"
    DEED=race exits 1 bench explain --workload=./mine.so --strategy=split --threads 2 --n 1 \
        --trials 2 --out r.csv
    has out 'ThreadSanitizer'
    DEED=chain exits 1 bench advise ./mine.so --strategy=omp --threads 2
    has out '\(order\)'
    DEED=race exits 1 bench advise ./mine.so --strategy=omp --threads 2 --format=json
    holds '.strategy == "seq" and .causes == ["race"] and .code == null and .races == "unchecked"'
}

needs_thread_sanitizer() {
    cc -fsanitize=thread -x c -o empty - <<<'int main(void) { return 0; }' 2>/dev/null || true
    setarch -R ./empty 2>/dev/null || skip "ThreadSanitizer does not run here"
}

test_a_race_in_a_source_ends_the_advice_with_its_variable_and_lines() {
    needs_thread_sanitizer
    mkdir tmp
    sed 's/^static void run/int calls;\n&/; s/(void)worker;/calls += worker;/' "$ROOT/examples/minimal.c" >"my loop.c"
    local line
    line=$(grep -n 'calls +=' "my loop.c" | cut -d: -f1)
    TMPDIR=$PWD/tmp exits 1 bench advise "my loop.c" --format=json
    holds '.races == "found" and .causes == ["race"] and .code == null'
    has err "'calls'.*my loop.c:$line .*my loop.c:$line "
    same "$(ls -A tmp)" ""
    sed 's/((double \*)state)\[item\]/*(double *)state/' "$ROOT/examples/minimal.c" >heap.c
    exits 1 bench advise heap.c --format=json
    has err "allocated at heap.c:$(grep -n 'setup->output' heap.c | cut -d: -f1) "
}

# advised_in_no_time STATUS ARGUMENT...: returns whether `advise` has that status with the smallest
# budget. On a busy machine, a stall in its first run may make the loop seem too slow even to try.
advised_in_no_time() {
    run bench advise --budget 1e-9 "${@:2}"
    [[ $status == "$1" ]]
}

# The race is far beyond the few items that fit the budget, in a source that has its own main.
test_a_race_is_looked_for_all_over_a_loop_that_is_cut_short() {
    needs_thread_sanitizer
    sed 's/^static void run/int calls;\nint main(void) { return 0; }\n&/
        s/(void)worker;/if (first > 200) calls += worker;\n#pragma omp simd/' "$ROOT/examples/minimal.c" >late.c
    eventually advised_in_no_time 1 late.c --cflags -fopenmp-simd --format=json
    holds '.races == "found" and .items < 200'
    exits 1 bench verify late.c --strategy=seq
    has out "^ThreadSanitizer: FAILED.*'calls'"
}

test_a_loop_that_is_too_slow_for_the_budget_is_told_what_it_needs() {
    sed 's/<errno.h>/&\n#include <unistd.h>/; s/(void)worker;/usleep(20000 * (end - first));/' \
        "$ROOT/examples/minimal.c" >slow.c
    exits 3 bench advise slow.c --budget 0.5 --items 2
    has err 'shortest search needs about --budget [0-9]+$'
}

# No run is as short as this budget allows, so the search does the least that it can.
test_a_source_without_a_race_is_measured_on_as_many_items_as_fit_the_budget() {
    needs_thread_sanitizer
    eventually advised_in_no_time 0 "$ROOT/examples/loop.c" --strategy=omp --threads 2 --format=json
    holds '.races == "none" and .items < 10000 and .code == null and .from_items == null and .strategy == null'
}

test_a_copy_of_the_program_builds_sources_for_each_command() {
    cp "$(command -v bench)" .
    sed 's/step < 30/step < STEPS/' "$ROOT/examples/minimal.c" >mine.c
    local options=(--cflags '-DSTEPS=3 -O1' --strategy=seq --items 5)
    exits 0 ./bench verify mine.c "${options[@]}"
    exits 0 ./bench explain mine.c "${options[@]}" --n 1 --trials 1 --out r.csv
    same "$(field workload r.summary.csv)" ./mine.c
    exits 0 ./bench --workload=./mine.c "${options[@]}" --n 1 --out same.csv
    exits 0 ./bench --workload=./mine.c "${options[@]}" --cflags -DSTEPS=4 --n 1 --out other.csv
    same "$(jq -s 'map(.context.plugins) | .[0] == .[1] and .[0] != .[2]' r.json same.json other.json)" true
    sed 's/root = 1/root = 2/' mine.c >other.c
    exits 1 ./bench compare mine.c other.c "${options[@]}" --n 1 --trials 1
    has out 'wrong$'
    exits 2 ./bench advise mine.c
    has err 'mine.c:[0-9]+.*STEPS'
    refuses 'missing.c' ./bench advise missing.c
    echo 'int nothing;' >nothing.c
    refuses 'nothing.c is no loop' ./bench verify nothing.c
}

test_an_exception_under_tbb_is_reported_as_itself() {
    [[ $(strategies) == *tbb* ]] || skip "this build has no oneTBB"
    sed 's/(void)worker;/if (end == 1000) throw std::exception();/; s/<errno.h>/&\n#include <exception>/' \
        "$ROOT/examples/minimal.c" >mine.cpp
    exits 3 bench --workload=./mine.cpp --strategy=tbb --n 1
    has err 'std::exception'
    lacks err 'no more threads'
}

explains_with_slots_apart() {
    DEED=contend exits 0 bench explain --workload=./mine.so --strategy=pool --threads 2 --items 2 --n 3 --out r.csv
    grep -q '^128 1$' log
}

# The log has each state's number of workers, and whether the trial's own process opened it.
test_a_loop_that_contends_gets_every_experiment() {
    (($(allowed_cpus | wc -l) > 1)) || skip "there is one CPU"
    prepare
    # On a busy machine, waiting for a CPU can outweigh the contention.
    eventually explains_with_slots_apart
    lacks err skipped
    has log '^-1 64$' # The second worker had a number far from the first's.
    has log '^2 0$'
    same "$(field strategy r.summary.csv)" "seq pool"
}

test_the_tally_takes_experiments() {
    exits 0 bench explain --workload=tally --items 2000 --sync=mutex,none --strategy=pool --n 1 \
        --trials 2 --out r.csv
    lacks err skipped
    has r.explain.csv ',pool,.*,race$'
}

test_advise_gives_its_answer_in_a_few_lines_or_as_json_and_stores_its_runs() {
    [[ -z $SANITIZERS ]] || skip "its search takes long under a sanitizer"
    prepare
    DEED="sleep" exits 0 bench advise ./mine.so --strategy=omp --threads 2 --items 2 --trials 6 \
        --format=json --out r.csv
    holds 'keys_unsorted == ["strategy", "threads", "schedule", "chunk", "items", "speedup", "speedup_low",
        "speedup_high", "from_items", "from_items_idle", "causes", "code", "races", "speedup_once",
        "environment", "from_items_low", "from_items_high"] and .items == 2'
    holds '.strategy == "seq" or (.code | contains("#pragma omp") and endswith("finish(state);\n"))'
    holds '.context.kind == "advise"' r.json
    same "$(field trials r.summary.csv | cut -d ' ' -f "$(jq .context.main_case r.json)")" 6
    DEED=order exits 1 bench advise ./mine.so --strategy=omp --threads 2
    has out '^Do not thread this loop yet'
    (($(wc -l <out) <= 14))
    if command -v gnuplot >/dev/null; then
        exits 0 bench plot --scripts "$ROOT/plots"
        has plots/index.html '<li>For ./mine.so: Do not thread this loop yet'
    fi
    refuses 'one loop' bench advise
    refuses 'no comma' bench advise ./a,b.so
    refuses 'at least 2' bench advise mine.so --threads 1
    DEED=crash exits 3 bench advise mine.so --strategy=omp --threads 2
    has err 'no advice'
    refuses 'one value for --items' bench advise ./mine.so --items 1,2
}

test_two_loops_are_compared_in_turns() {
    prepare
    cp minimal.so same.so
    exits 0 bench compare ./minimal.so same.so --threshold 1000000 --trials 7 --n 7
    same "$(awk '/the same$/ { print $1 }' out | xargs)" "seq omp"
    exits 3 bench compare ./minimal.so ./same.so --trials 2 --n 2 # too few to be sure
    DEED=order exits 1 bench compare ./mine.so ./mine.so --items 10 --threads 2 --trials 2 --n 2
    DEED="sleep" exits 1 bench compare ./minimal.so ./mine.so --items 4 --strategy=seq --trials 6 --n 6 \
        --outputs-may-differ
    has out 'slower$'
    DEED=crash exits 3 bench compare ./mine.so ./minimal.so --items 4 --strategy=split --threads 2 \
        --outputs-may-differ
    lacks out budget
    exits 2 bench compare ./minimal.so ./missing.so
    exits 0 bench compare "$ROOT"/tests/release2/results/workloads.{csv,csv}
    has out 'could have missed a slowdown of up to [0-9]+%'
}

# variant NAME SED_SCRIPT: builds NAME.so from examples/loop.c, changed by the script.
variant() {
    { echo 'static const char *trust(void *state) { return 0; }' && sed "$2" "$ROOT/examples/loop.c"; } |
        cc -shared -fPIC -I"$ROOT/workloads" -o "$1.so" -x c -
}

test_a_new_loop_that_gives_other_outputs_is_wrong() {
    prepare
    local options=(--strategy=seq --items 50 --trials 6 --n 6 --threshold 1000000)
    local skips='s/round = 0/round = 1/' verifies='s/\.run = /.verify = trust, &/'
    variant skips "$skips"
    exits 1 bench compare ./loop.so ./skips.so "${options[@]}"
    has out 'seq .* wrong$'
    has err 'outputs-may-differ'
    exits 0 bench compare ./loop.so ./skips.so "${options[@]}" --outputs-may-differ
    variant old "$verifies"
    variant new "$verifies; $skips"
    exits 0 bench compare ./old.so ./new.so "${options[@]}"
    exits 1 bench compare ./old.so ./skips.so "${options[@]}"
}

test_breakeven_takes_the_conditions_of_a_benchmark() {
    [[ -z $SANITIZERS ]] || skip "its ladder takes long under a sanitizer"
    prepare
    exits 0 bench breakeven --workload=./loop.so --param rounds=200000 --strategy=omp --schedule=dynamic \
        --chunk 1 --threads 2 --wait=sleep --pin=none --gap 10 --budget 5 --trials 6 --out r.csv
    has out 'after 10 us idle, OpenMP \(omp chunk=1'
    has r.breakeven.csv ',sync,pin,threads,schedule,chunk,wait,gap_us,busy$'
    has r.breakeven.csv '^items,omp,.*,none,2,dynamic,1,sleep,10,0$'
}

test_verify_gives_a_slow_loop_less_to_do() {
    prepare
    exits 0 bench verify --workload=./loop.so --param rounds=5000000 --strategy=seq
    has err "leaving out the loop's own 10000 items"
}

test_a_debugger_can_run_the_strategies_that_are_modules() {
    [[ -z $SANITIZERS ]] || skip "LeakSanitizer does not run under a debugger"
    gdb -batch -ex run --args true 2>&1 | grep -q 'exited normally' || skip "gdb cannot run here"
    exits 0 timeout 100 gdb -batch -ex run --args sudoku check "$ROOT/puzzles/valid.txt" --strategy=omp
    has out 'exited normally'
}

run_tests
