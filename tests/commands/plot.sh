#!/usr/bin/env bash
# Tests `bench plot` and the report that it writes.
# shellcheck source=tests/shell.sh
. tests/shell.sh

plot() {
    bench plot --scripts "$ROOT/plots" "$@"
}

# measure NAME OPTION...: makes a quick measurement, and saves it as results/NAME.csv.
measure() {
    mkdir -p results
    bench --n 6 --out "results/$1.csv" "${@:2}" >/dev/null
}

# Makes the named measurements look as if another build had made them. That also makes a test
# faster, since no timelines are traced for another build.
mark_as_other_build() {
    local name
    for name; do
        jq '.context.build = "other" | .context.cpu = "Other CPU"' "results/$name.json" >edited
        mv edited "results/$name.json"
    done
}

# set_column NAME VALUE FILE: sets a column to VALUE in every row of a CSV file.
set_column() {
    awk -F, -v OFS=, -v name="$1" -v value="$2" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR > 1 { $at[name] = value } 1' "$3" >edited
    mv edited "$3"
}

test_figures_with_data_are_drawn_into_one_self_contained_report() {
    measure sizes --strategy=seq,split --size 4,9
    exits 0 plot
    same "$(wc -c <err)" 0
    for figure in time distribution size own-1-time own-1-speedup timeline-split; do
        has "plots/$figure.svg" '</svg>'
        has "plots/$figure.png" 'PNG'
        has plots/index.html "<figure id=\"$figure\""
    done
    has plots/size.svg "$(jq -r .context.compiler results/sizes.json)"
    has plots/size.svg '>9<'
    has plots/timeline-split.svg 'worker 0'
    [[ ! -e plots/repair.svg && ! -e plots/pinning.svg ]]
    has plots/index.html '<li>One run \(check, .* with sequential code \(seq\)\. With new threads \(split\)'
    has plots/index.html 'new threads:'
    lacks plots/index.html '[0-9] us\b'
    lacks plots/index.html 'https?:|<script|src="[^d]'
}

test_the_full_report_answers_first_and_is_short() {
    exits 0 plot --from "$ROOT/results/reference"
    awk -f "$ROOT/tests/unfolded.awk" plots/index.html >shown
    same "$(grep -c '^FIGURE$' shown)" 6
    (($(wc -w <shown) <= 1200))
    sed '/^What does one run cost/,$d' shown >opening
    for conclusion in 'to make and join' 'Like any pool' 'once a run has' 'under a mutex' '^So use' \
        'comes with your compiler' 'round trip'; do
        has opening "$conclusion"
    done
    # The opening and the first figure speak of one case, and so give sequential code one time.
    local alone
    alone=$(sed -n 's/^On one thread, checking one 9x9 grid with 3 invalid entries takes \([^.]*\)\..*/\1/p' shown)
    has opening "^For checking one 9x9 grid with 3 invalid entries, .* takes only $alone\."
    has shown 'One busy process makes a run with'
    has shown '^OpenMP is not the first to pay'
    # No grain reaches 1 ms, but the work in a run does.
    has plots/grain-speedup.svg '>1 ms<'
}

test_the_newest_measurement_of_one_build_is_used() {
    measure first --strategy=seq,split
    measure second --strategy=seq
    measure here --strategy=spec
    measure last --strategy=unit
    mark_as_other_build first second last
    set_column median_ns 4.56e9 results/second.summary.csv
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
    mark_as_other_build good cut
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
    mark_as_other_build older newer
    sed -i 's/,ok,/,wrong,/' results/newer.summary.csv
    exits 0 plot
    has err 'check/split/.* gave a wrong answer'
    sed '/<h2/,$d' plots/index.html >top
    has top 'Warning:.*gave a wrong answer'
    has plots/time.svg '>wrong<'
}

test_names_stay_text_in_figures_and_in_the_report() {
    # shellcheck disable=SC2016 # these characters must reach gnuplot as they are
    local name='a'\''b"c`touch ran`\d@e<i>%s_x.txt'
    gen --seed 1 >"$name"
    measure odd --strategy=seq --input "$name"
    mark_as_other_build odd
    exits 0 plot --to "my 'plots'"
    [[ ! -e ran ]]
    has "my 'plots'/others.svg" 'touch ran.*@e&lt;i.*%s_x\.txt'
    lacks "my 'plots'/index.html" '<i>'
}

test_a_ratio_never_mixes_invocations_and_a_figure_says_when_times_do() {
    measure pins --strategy=seq,split --pin=spread,none
    measure again --strategy=split
    mark_as_other_build pins again
    set_column median_ns 1e6 results/pins.summary.csv
    set_column median_ns 4e6 results/again.summary.csv
    exits 0 plot
    has plots/pinning.svg '1\.00 ms \(1\.00x\)'
    lacks plots/pinning.svg '4\.00 ms|invocations'
    has plots/time.svg '4\.00 ms'
    has plots/time.svg 'from 2 invocations'
    has plots/others.svg '4\.00 ms'
}

test_any_numeric_list_becomes_a_curve_of_at_most_six_lines() {
    cp "$BUILD/examples/loop.so" .
    measure grains --grain 0,1000 --n 1
    measure params --strategy=seq,pool --workload=./loop.so --items 10 --param rounds=-1,2 --n 1
    mark_as_other_build grains params
    exits 0 plot
    has plots/own-1-time.svg 'Time against rounds: ./loop.so, 10 items'
    has plots/own-2-speedup.svg 'Speed-up against grain'
    for strategy in seq spec unit omp pool steal; do has plots/own-2-time.svg ">$strategy<"; done
    has plots/own-2-time-2.svg '>fork<'
    exits 0 plot --strategy=course
    lacks plots/own-2-time.svg '>pool<'
    lacks plots/index.html 'spinning pool'
    [[ ! -e plots/own-2-time-2.svg && ! -e plots/others.svg ]]
}

test_the_report_on_a_loop_shows_the_shares_that_its_answer_gives() {
    cp "$ROOT"/tests/release2/results/explained.{csv,summary.csv,json} .
    exits 0 plot --from .
    awk -f "$ROOT/tests/unfolded.awk" plots/index.html >shown
    has shown '^One run \(\./loop\.so, .* takes [0-9.]+ .* with sequential code'
    has shown "^In a run with [0-9.]+ (n|µ|m)s of work and a spinning pool \(pool threads=2\), [0-9]+% of the CPUs' time goes to the work"
    same "$(grep -o -m 1 '<figure id="[^"]*' plots/index.html)" '<figure id="own-1-shares'
    lacks plots/index.html 'one valid grid|9x9 grid|Timeline'
}

test_a_case_that_was_explained_twice_gets_two_bars() {
    cp "$ROOT"/tests/release2/results/explained.{summary.csv,json} .
    sed -n '$s/^2,/3,/p' explained.summary.csv >again
    cat again >>explained.summary.csv
    exits 0 plot --from .
    same "$(grep -c '>pool threads=2<' plots/own-1-shares.svg)" 2
}

test_break_even_points_get_a_table_only_if_there_are_several() {
    local sizes=(--invalid 0 --cancel=none --grain '16,4096')
    measure one --strategy=seq,split "${sizes[@]}"
    mark_as_other_build one
    exits 0 plot
    has plots/index.html 'From how much work do threads pay'
    lacks plots/index.html 'beats one thread from'
    measure two --strategy=seq,split,omp "${sizes[@]}"
    mark_as_other_build two
    exits 0 plot
    has plots/index.html 'beats one thread from'
}

test_fixed_costs_without_a_pause_have_no_columns_for_one() {
    measure hot --strategy=seq,split --invalid 0 --cancel=none
    mark_as_other_build hot
    exits 0 plot
    same "$(grep -o '>back to back<' plots/index.html | wc -l)" 1
}

test_across_names_each_build_by_what_differs() {
    measure one --strategy=seq,split
    measure two --strategy=seq,split
    jq '.context.compiler = "<cc> 9"' results/two.json >edited && mv edited results/two.json
    for column in median_ns ci_low_ns ci_high_ns; do
        set_column "$column" 1000 results/one.summary.csv
        set_column "$column" 3000 results/two.summary.csv
    done
    exits 0 plot --across
    has plots/index.html 'A run is then 3 times slower on number 1 than on number 2'
    has plots/across-1.svg '>&lt;cc(>|&gt;) 9<'
    has plots/across-1.svg ">$(jq -r .context.compiler results/one.json)<"
    lacks plots/index.html '<cc>'
    rm results/one.*
    exits 0 plot --across
    has plots/time.svg '3\.00 µs'
}

test_a_name_that_looks_like_a_formula_stays_text_and_still_matches() {
    gen --seed 1 --count 2 >'=1+1'
    measure new --strategy=seq --input '=1+1'
    has results/new.csv "^1,seq,'=1\+1#"
    sed "s/,'=/,=/" results/new.csv >stored.csv
    exits 0 bench compare stored.csv results/new.csv
    has out '^Of 1 case'
}

test_nothing_to_draw_is_said() {
    refuses 'no results' plot
    [[ ! -e plots ]]
}

test_a_report_replaces_and_deletes_only_what_it_wrote() {
    measure one --strategy=seq,split
    mark_as_other_build one
    mkdir plots
    echo mine | tee plots/{index.html,timeline-project.png,threads.png,others.png} >/dev/null
    refuses 'overwrite plots/index.html' plot --measure
    rm plots/index.html
    exits 0 plot
    has err 'plots/others.png .*stays'
    echo mine >plots/time.svg
    rm results/one.*
    measure two --strategy=seq --size 4
    mark_as_other_build two
    exits 0 plot
    same "$(cat plots/{timeline-project.png,threads.png,others.png,time.svg} | xargs)" "mine mine mine mine"
    [[ ! -e plots/time.png ]]
    has plots/others.svg 4x4
    echo 'My conclusions' >>plots/index.html
    refuses 'overwrite plots/index.html' plot
    same "$(find plots -name '.*')" plots/.sudoku-bench.json
}

# The page and the figures are as release 3 wrote them, which was without a list of its files.
test_a_report_without_a_list_is_replaced_too() {
    measure one --strategy=seq
    mark_as_other_build one
    mkdir plots
    echo '<svg/>' | tee plots/{old.svg,old.png,copy.svg} >plots/others.png
    cp "$ROOT/tests/release3/report.html" plots/index.html
    exits 0 plot
    same "$(cd plots && echo old.* copy.* && cat others.png)" $'old.* copy.svg\n<svg/>'
    has plots/index.html '<figure id="others"'
}

run_tests
