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
    has plots/index.html '11 threads:'

    # The lab report gives the reason first, is short, and names only what was measured.
    awk -f "$ROOT/tests/unfolded.awk" plots/index.html >shown
    grep -m 1 '^For ' shown >first-sentence
    has first-sentence '11 new threads \(spec\) are about .* slower .* Each takes about [0-9].* to make and join'
    has shown '^On one thread, checking one 9x9 grid with 3 invalid entries takes [0-9]'
    same "$(grep -c '^FIGURE$' shown)" 3
    (($(wc -w <shown) <= 900))
    sed 's/base64,[^"]*//' plots/index.html >words
    lacks words '\b(steal|libsteal|tbb|oneTBB|pthreadpool|spinning pool|llvm-omp)\b'
    same "$(field strategy results/*.summary.csv | xargs -n 1 | sort -u | xargs)" "omp seq spec unit"

    # The suite measures the same cases, and leaves nothing for the report to measure.
    mv results first
    exits 0 bench suite --strategy=course --trials 1
    diff <(cut -d, -f 2-19 first/*.summary.csv) <(cut -d, -f 2-19 results/*.summary.csv)
    exits 0 bench plot --measure --strategy=course --scripts "$ROOT/plots"
    lacks err measuring
}

run_tests
