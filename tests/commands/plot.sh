#!/usr/bin/env bash
# bench plot, and its report.
# shellcheck source=tests/shell.sh
. tests/shell.sh

plot() {
    bench plot --scripts "$ROOT/plots" "$@"
}

measure() {
    mkdir -p results
    bench --n 6 --out "results/$1.csv" "${@:2}" >/dev/null
}

# Passes a measurement off as that of another build, which also spares the timelines.
elsewhere() {
    jq '.context.build = "other" | .context.cpu = "Other CPU"' "results/$1.json" >edited
    mv edited "results/$1.json"
}

test_figures_with_data_are_drawn_into_one_self_contained_report() {
    measure sizes --strategy=seq,split --size 4,9
    exits 0 plot
    same "$(wc -c <err)" 0
    for figure in time distribution size timeline-spec; do
        has "plots/$figure.svg" '</svg>'
        has "plots/$figure.png" 'PNG'
        has plots/index.html "<figure id=\"$figure\""
    done
    has plots/size.svg "$(jq -r .context.compiler results/sizes.json)"
    has plots/size.svg '>9<'
    has plots/timeline-spec.svg 'worker 10'
    [[ ! -e plots/repair.svg && ! -e plots/pinning.svg ]]
    has plots/index.html '<h2>Advice'
    lacks plots/index.html 'https?:|<script|src="[^d]'
}

test_the_newest_measurement_of_one_build_is_used() {
    measure first --strategy=seq,split
    measure second --strategy=seq
    measure here --strategy=spec
    measure last --strategy=unit
    elsewhere first && elsewhere second && elsewhere last
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR > 1 { $at["median_ns"] = 4.56e9 } 1' results/second.summary.csv >edited
    mv edited results/second.summary.csv
    exits 0 plot
    has err 'leaving out 1 measurement'
    has plots/time.svg 'Other CPU'
    has plots/time.svg '4\.56 s'
    has plots/time.svg '>split<'
    lacks plots/time.svg '>spec<'
}

test_a_damaged_file_is_named_and_the_rest_drawn() {
    measure good --strategy=seq
    measure cut --strategy=split
    elsewhere good && elsewhere cut
    truncate -s -9 results/cut.csv
    : >results/empty.csv
    exits 0 plot
    has err 'results/cut.csv:7: '
    has err 'results/empty.csv:1: '
    has plots/time.svg '>seq<'
    lacks plots/time.svg '>split<'
}

test_a_wrong_answer_is_not_hidden_behind_an_older_time() {
    measure older --strategy=seq,split
    measure newer --strategy=split
    elsewhere older && elsewhere newer
    sed -i 's/,ok,/,wrong,/' results/newer.summary.csv
    exits 0 plot
    has err 'check/split/.* gave a wrong answer'
    has plots/index.html 'gave a wrong answer'
    has plots/time.svg '>wrong<'
}

test_names_stay_text_in_figures_and_in_the_report() {
    # shellcheck disable=SC2016 # these characters must reach gnuplot as they are
    local name='a'\''b"c`touch ran`\d@e<i>%s_x.txt'
    gen --seed 1 >"$name"
    measure odd --strategy=seq --input "$name"
    elsewhere odd
    exits 0 plot --to "my 'plots'"
    [[ ! -e ran ]]
    has "my 'plots'/others.svg" 'touch ran.*@e&lt;i.*%s_x\.txt'
    lacks "my 'plots'/index.html" '<i>'
}

test_nothing_to_draw_is_said() {
    refuses 'no results' plot
    [[ ! -e plots ]]
}

run_tests
