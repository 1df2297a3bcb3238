#!/usr/bin/env bash
# The tally, --skew and bench explain. tests/harness/test_shares.c tests the arithmetic.
. tests/shell.sh

test_every_way_of_sharing_is_verified_under_every_strategy() {
    exits 0 bench --workload=tally --sync=local,padded,packed,atomic,spin,mutex,sem --items 300 \
        --n 1 --out r.csv
    same "$(field status r.summary.csv | xargs -n 1 | uniq -c | xargs)" \
        "$((7 * $(strategies | wc -l))) ok"
    same "$(field baseline r.summary.csv | xargs -n 1 | uniq)" 1
}

# Without --wide, a note moves beneath its row whenever the figures happen to be long.
test_the_race_is_marked_gets_no_speed_up_and_fails_nothing() {
    exits 0 bench --workload=tally --strategy=seq,pool,fork --sync=none --n 2 --wide --out r.csv
    same "$(field strategy r.summary.csv), $(field sync r.summary.csv)" \
        "seq seq pool fork, local none none none"
    same "$(field speedup r.summary.csv)" "1   "
    same "$(field caveats r.summary.csv)" " racy racy racy"
    [[ $(field lost r.summary.csv) =~ ^\ 0(\ [0-9.e-]+){2}$ ]]
    has out 'pool sync=none .* RACY .*% of updates lost'
}

test_a_race_has_no_break_even_point() {
    refuses racy bench breakeven --workload=tally --sync=none
}

test_a_lost_task_is_not_passed_off_as_the_race() {
    FAULT=lose exits 1 bench --workload=tally --strategy="$FIXTURES/faulty.so" --sync=none --n 1
}

test_a_tally_that_takes_too_long_is_a_time_out() {
    exits 3 bench --workload=tally --strategy=split --sync=spin --threads 8 --items 2000000000 \
        --timeout 0.05 --n 1 --out r.csv
    same "$(field status r.summary.csv)" "timeout timeout"
}

test_skewed_work_is_verified_too() {
    exits 0 bench --workload=empty --strategy=spec,fork,steal --skew=ramp,tail --grain 100 --n 1 \
        --out r.csv
    same "$(field skew r.summary.csv)" "ramp ramp ramp tail tail tail"
    exits 0 bench --workload=empty --strategy=seq --skew=ramp --n 1 --out r.csv
    has err 'with no grain'
}

test_explain_measures_seq_and_gives_shares_that_add_up() {
    exits 0 bench explain --strategy=pool,spec --workload=empty --grain 20000 --n 4 --trials 2 \
        --out r.csv
    same "$(head -n 1 r.explain.csv)" case,strategy,work,contention,imbalance,dispatch,causes
    same "$(field strategy r.explain.csv), $(field strategy r.summary.csv)" "seq pool spec, seq pool spec"
    awk -F, 'NR > 1 { sum = $3 + $4 + $5 + $6; if (sum < 0.9999 || sum > 1.0001 || /,-/) exit 1 }' \
        r.explain.csv
    has out '- (pool, )?spec: '
}

test_explain_gives_one_bare_grid_a_grain_that_can_be_traced() {
    exits 0 bench explain --strategy=pool --n 2 --out r.csv
    same "$(field grain_ns r.summary.csv)" "2000 2000"
    has r.explain.csv '^2,pool,[0-9]'
}

test_explain_draws_the_shares() {
    # The program looks for its gnuplot scripts beside itself, and BIN may have put it elsewhere.
    mkdir bin
    cp "$(command -v bench)" bin
    ln -s "$ROOT/plots" bin/plots
    exits 0 bin/bench explain --strategy=pool --workload=empty --grain 20000 --n 2 --out r.csv
    has r.explain.svg '>imbalance<'
}

test_explain_says_when_there_are_too_many_tasks_to_split_by() {
    exits 0 bench explain --strategy=pool --workload=empty --tasks 300000 --n 1 --out r.csv
    has r.explain.csv '^2,pool,,,,,'
}

# shellcheck disable=SC2016 # the variables are for jq
test_the_spans_of_a_thread_nest_under_every_strategy() {
    gen --invalid 5 --count 3 --seed 7 >grids
    for strategy in $(strategies); do
        exits 0 sudoku repair grids --strategy="$strategy" --threads 3 --trace trace.json
        holds '[.traceEvents[] | select(.ph == "X") |
                {tid, from: (.ts * 1000 | round), to: ((.ts + .dur) * 1000 | round)}] |
            length > 50 and all(group_by(.tid)[]; . as $all | all(.[]; . as $a |
                all($all[]; .from <= $a.from or .from >= $a.to or .to <= $a.to)))' trace.json
    done
}

run_tests
