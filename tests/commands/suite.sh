#!/usr/bin/env bash
# The README's first command, in small: one trial of each case.
. tests/shell.sh

FIGURES='batch-speedup busy cancellation cold distribution efficiency empty first-run grain-speedup
    pinning puzzles-threads repair search-threads shares sharing sharing-shares size skew skew-shares
    solvers threads throughput time timeline-seq timeline-spec'

test_the_suite_and_the_report_have_every_figure() {
    [[ -z $SANITIZERS ]] || skip "it takes minutes under a sanitizer"
    exits 0 bench plot --measure --strategy=course --trials 1 --scripts "$ROOT/plots"
    for figure in $FIGURES; do
        has "plots/$figure.svg" '</svg>'
        has plots/index.html "<figure id=\"$figure\""
    done
    [[ ! -e plots/others.svg ]]
    same "$(grep -c '^<h2 id=.*?</h2>$' plots/index.html)" 6
    has plots/index.html '11 threads:'
    has plots/index.html '<p>For checking one 9x9 grid with 3 invalid entries, seq takes'
    same "$(field strategy results/*.summary.csv | xargs -n 1 | sort -u | xargs)" "omp seq spec unit"

    # The suite measures the same cases, and leaves nothing for the report to measure.
    mv results first
    exits 0 bench suite --strategy=course --trials 1
    diff <(cut -d, -f 2-19 first/*.summary.csv) <(cut -d, -f 2-19 results/*.summary.csv)
    exits 0 bench plot --measure --strategy=course --scripts "$ROOT/plots"
    lacks err measuring
}

run_tests
