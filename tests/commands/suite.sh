#!/usr/bin/env bash
# The README's first command, in small: one trial of each case.
. tests/shell.sh

FIGURES='batch-speedup cancellation cold distribution efficiency empty pinning puzzles-threads repair
    search-threads size solvers threads time timeline-seq timeline-spec'

test_the_suite_and_the_report_have_every_figure() {
    [[ -z $SANITIZERS ]] || skip "it takes minutes under a sanitizer"
    exits 0 bench plot --measure --trials 1 --scripts "$ROOT/plots"
    for figure in $FIGURES; do
        [[ $figure != *threads || $(allowed_cpus | wc -l) != 1 ]] || continue
        has "plots/$figure.svg" '</svg>'
        has plots/index.html "<figure id=\"$figure\""
    done
    [[ ! -e plots/others.svg ]]

    # The suite measures the same cases, and leaves nothing for the report to measure.
    mv results first
    exits 0 bench suite --trials 1
    diff <(cut -d, -f 2-19 first/*.summary.csv) <(cut -d, -f 2-19 results/*.summary.csv)
    exits 0 bench plot --measure --scripts "$ROOT/plots"
    lacks err measuring
}

run_tests
