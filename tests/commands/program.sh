#!/usr/bin/env bash
# `bench program` from end to end. These tests hold however busy the machine is, so the finding of
# causes is tested in tests/harness/test_profiler.c, and by `make program-check`.
. tests/shell.sh

SUBJECT=$ROOT/tests/programs/subject.c

# build [FLAG...]: builds the subject as a user would.
build() {
    cc -D_GNU_SOURCE -O1 -g -fopenmp -pthread "$@" -o subject "$SUBJECT"
}

# program STATUS ARGUMENT...: measures briefly on 1 and 2 threads, and requires that exit status.
program() {
    exits "$1" bench program --threads 1,2 --budget 0.05 "${@:2}"
}

line_of() {
    grep -n "/\* $1 \*/" "$SUBJECT" | cut -d: -f1
}

test_a_case_gets_its_threads_and_its_cpus_and_nothing_preloaded() {
    build
    program 0 --threads 2,1,3 --format=json --out r.csv "sh -c './subject tell {threads} 2>>log'"
    holds '.programs[0] | .output == "same" and ([.cases[].threads] == [1, 2, 3])'
    holds '.programs[0].cases | all(.median_ns > 0) and .[0].speedup == 1'
    local cpus
    cpus=$(allowed_cpus | wc -l)
    same "$(grep timed log | sort -u | xargs)" \
        "1 1 1 timed 2 2 $((cpus < 2 ? cpus : 2)) timed 3 3 $((cpus < 3 ? cpus : 3)) timed"
    same "$(grep -c timed log)" "$(($(wc -l <r.csv) - 1))"
    has log watched
}

test_a_different_output_is_said_first_with_both_lines() {
    program 1 'echo total {threads}0'
    same "$(head -c 18 out)" "THE OUTPUT DIFFERS"
    has out 'baseline: +total 10$'
    has out 'this: +total 20$'
    has out 'fsanitize=thread'
    has out '^  echo total \{threads\}0 +1 .*baseline'
    program 1 --format=json 'echo valid' 'echo invalid'
    holds '[.programs[].output] == ["same", "differs"]'
    program 0 --ignore '^total' "printf 'total {threads}0\nvalid\n'"
    has out '^Every run printed the same'
}

test_long_lines_are_shown_where_they_differ() {
    program 1 "echo $(printf 'x%.0s' {1..210}) {threads}0"
    has out 'this: +\.\.\.x+ 20$'
}

test_several_commands_that_differ_fit_25_lines() {
    program 1 --threads 1,2,3,4 'echo a' 'echo b' 'echo c'
    same "$(grep -c 'OUTPUT DIFFERS' out) $(grep -c fsanitize out)" "2 1"
    (($(wc -l <out) <= 25))
}

test_the_least_budget_still_shows_what_varies() {
    program 0 --budget 0.000001 'date "+ready%n%N"'
    has out '^Every run printed the same as the baseline, apart from'
}

test_one_thread_alone_gets_no_speed_up() {
    program 0 --threads 1 'echo a'
    has out 'only on one thread'
}

test_a_status_that_only_threads_cause_is_a_difference() {
    program 1 'test {threads} = 1'
    has out 'exits with status 1'
}

test_no_output_gets_no_verdict() {
    program 0 true
    has out '^Nothing was checked'
    program 0 --format=json true
    holds '.programs[0].output == "unchecked"'
}

test_every_run_reads_the_input_from_its_start() {
    echo "some text" >input
    program 0 --stdin input 'echo some text' cat
    has out '^Every run printed the same'
    refuses 'cannot read absent' bench program --stdin absent cat
}

test_a_command_that_cannot_run_is_refused() {
    touch plain
    refuses "no program './absent'" bench program true ./absent
    refuses "no program './plain'" bench program ./plain
    refuses 'cannot split' bench program "echo 'open"
    refuses 'takes a command' bench program
    refuses 'regular expression' bench program --ignore '(' true
    [[ ! -e results ]]
}

test_a_failure_shows_the_end_of_the_error_output() {
    program 3 "sh -c 'seq 50 >&2; printf \"\\033[2Jlast\" >&2; exit 4'"
    has err 'exited with status 4'
    has err '^  \\x1b\[2Jlast'
    lacks err '^  1$'
    lacks out 'DIFFERS| [um]s'
    program 3 "sh -c 'kill -SEGV \$\$'"
    has err 'Segmentation fault'
}

test_a_hung_program_leaves_no_process() {
    program 3 --timeout 0.3 "sh -c 'setsid sleep 600 & echo \$! >>pids; wait'"
    has err 'timeout'
    has pids .
    while read -r pid; do [[ ! -e /proc/$pid ]]; done <pids
}

test_an_interrupt_keeps_the_finished_runs_and_leaves_no_process() {
    # shellcheck disable=SC2016 # the command's own shell expands these
    bench program --threads 1,2 --out r.csv \
        'sh -c "echo $$ >>pids; test $(wc -l <pids) -lt 5 || exec sleep 600"' >out 2>err &
    eventually awk 'END { exit NR < 5 }' pids 2>/dev/null
    kill -TERM $!
    wait $! || status=$?
    same "${status:-0} $(wc -l <r.csv)" "3 5"
    [[ ! -e /proc/$(tail -n 1 pids) ]]
}

test_a_brief_program_is_answered_by_the_cost_of_its_threads() {
    build
    program 0 --budget 0.3 --out r.csv ./subject './subject threads'
    # A run of four ticks is sampled, and a tick may be as short as 1 ms.
    jq -e '[.context.programs[].cases[].median_ns] | max < 4e6' r.json >/dev/null ||
        skip "the machine is too busy for a brief run"
    tr -s ' \n' ' ' <out >joined
    has joined 'It makes no threads'
    has joined 'Making and joining 11 threads takes [0-9.]+ of its [0-9.]+ ms, and starting the process'
    (($(wc -l <out) <= 25))
}

test_regions_are_listed_with_the_line_of_their_pragma() {
    local compiler
    for compiler in gcc clang; do
        $compiler -D_GNU_SOURCE -O1 -g -fopenmp -pthread -o subject "$SUBJECT" 2>/dev/null || continue
        printf '#!/bin/sh\n./subject regions\ntrue\n' >wrapper
        chmod +x wrapper
        program 0 --format=json ./wrapper
        holds ".programs[0].regions | length == 1 and .[0].calls == 7 and
            .[0].line == $(line_of 'the region') and (.[0].file | endswith(\"subject.c\"))"
    done
    has out regions
}

test_watching_does_not_change_what_a_program_does() {
    build
    program 0 --trace trace.json './subject awkward'
    lacks out 'could not be'
    program 0 --trace exit.json './subject leave'
    has out '^Every run printed the same'
    holds '[.traceEvents[] | select(.name | startswith("create"))] | length == 1000' trace.json
}

test_a_static_program_is_timed_but_not_watched() {
    build -static 2>/dev/null || skip "there are no static libraries"
    program 0 --out r.csv './subject work'
    has out 'subject work +1 .* ms'
    holds '.context.programs[0] | .causes == [] and (.answer | test("statically"))' r.json
}

# shellcheck disable=SC2016 # the backquotes must stay text
test_a_command_stays_text_in_the_csv_and_the_page() {
    command -v gnuplot >/dev/null || skip "gnuplot is missing"
    build
    mv subject '<b>a_b"`touch x`'
    program 0 "'./<b>a_b\"\`touch x\`' regions"
    exits 0 bench plot --scripts "$ROOT/plots"
    has plots/index.html 'a_b'
    lacks plots/index.html '<b>a_b'
    has plots/own-1-speedup.svg 'speed-up .times the baseline'
    has plots/program-1-timeline.svg 'worker 0'
    has results/*[0-9a-f].csv '<b>a_b""`touch x`'
    [[ ! -e x && ! -e plots/x ]]
}

test_result_files_of_programs_can_be_compared() {
    program 0 --out old.csv 'echo a'
    program 0 --out new.csv 'echo a'
    run bench compare old.csv new.csv
    same "$(grep -c 'echo a' out)" 2
}

run_tests
