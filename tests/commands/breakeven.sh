#!/usr/bin/env bash
# bench breakeven, from end to end. tests/harness/test_breakeven.c tests its arithmetic.
# shellcheck source=tests/shell.sh
. tests/shell.sh

test_it_reports_each_figure_and_writes_it_as_csv() {
    [[ -z $SANITIZERS ]] || skip "its largest batches take minutes under a sanitizer"
    exits 0 bench breakeven --strategy=pool --trials 6 --out found.csv
    for title in 'Fixed cost' Batch: Grain: 'Minimum effective' 'Best thread' Advice; do
        has out "^$title"
    done
    has out 'back to back .* after 10 ms idle'
    tr -s ' \n' ' ' <out >unwrapped
    has unwrapped 'a run with a spinning pool \(pool\) takes .* Like any pool, it reuses its threads'
    has unwrapped 'A batch is checked with vector instructions'
    has out '^Each break-even point was measured again'
    lacks out '^.{101}'
    for measure in fixed_hot_ns fixed_cold_ns best_threads; do
        has found.breakeven.csv "^$measure,pool,[0-9]"
    done
    for measure in batch grain_ns metg_ns; do
        has found.breakeven.csv "^$measure,pool,[^,]*,[^,]*,[^,]*,[0-9]"
    done
    same "$(field invalid found.summary.csv | tr ' ' '\n' | sort -u)" 0
}

test_it_refuses_too_few_trials_for_an_interval() {
    refuses 'at least --trials 6' bench breakeven --trials 5
    refuses 'unknown strategy' bench breakeven --strategy=nope
    [[ ! -e results ]]
}

run_tests
