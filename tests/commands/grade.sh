#!/usr/bin/env bash
# shellcheck disable=SC2016 # the variables in single quotes are jq's, or an inner shell's
. tests/grade/shell.sh

COURSE=$BUILD/examples/course
VALIDATOR=$BUILD/tests/grade/validator

# finds FAULTS KINDS PATTERN...: requires that the validator with FAULTS fails exactly the criteria
# KINDS, and that the explanations match the patterns.
finds() {
    exits 1 grade --no-sandbox --format=json --expect-threads 11 -- "$VALIDATOR" "$1"
    same "$(jq -r '.criteria[] | select(.passed | not).name' out | xargs)" "$2"
    jq -r '.criteria[].mistake' out >mistakes
    for pattern in "${@:3}"; do has mistakes "$pattern"; done
}

# A script that starts with ONCE, and has this folder as its $0, runs only on the first grid that
# counts. On any other it prints too much, which shortens the grading. Call note_first_grid first.
ONCE='cmp -s grid.txt "$0/first" && mkdir "$0/ran" || exec yes;'

note_first_grid() {
    exits 1 grade --format=json -- yes
    jq -r '.cases[0].grid[] | join(" ")' out >first
}

# all_gone FILE: succeeds if FILE lists at least one process ID, and none of them still exists.
all_gone() {
    [[ -s $1 ]] || fail "no process was started"
    while read -r pid; do [[ ! -e /proc/$pid ]] || return 1; done <"$1"
}

test_the_cases_are_what_they_claim_and_cover_the_grid() {
    exits 0 grade --format=json --seed 7 -- "$VALIDATOR" semaphore
    holds '.passed and .threads == {made: 11, at_once: 11} and all(.cases[]; .got == .expected)'
    holds '.used == {mutexes: false, semaphores: true, cancellation: false}'
    holds '[.cases[] | select(.kind == "range").grid | flatten[] | select(. < 1 or . > 9) |
        [., -1] | max] | unique == [-1, 0, 10]'
    mv out graded
    jq -c '.cases[].grid' graded | exits 1 sudoku check --format=line
    jq -r '.cases[].expected' graded | cmp - out
    for kind in single:27 rows:9 columns:9 boxes:9; do
        jq -c '.cases[] | select(.kind == "'"${kind%:*}"'").grid' graded |
            exits 1 sudoku check --format=json --strategy=seq
        same "$(jq -c '.findings[] | [.unit, .index]' out | sort -u | wc -l)" "${kind#*:}"
    done
}

test_each_planted_fault_is_found_and_named() {
    finds 'no-columns ten' 'columns range' 'does not check the columns' 'value 10'
    finds 'no-boxes zero' 'boxes diagonal range' 'does not check the boxes' 'value 0'
    finds 'diagonal negative' 'diagonal range' 'only boxes 1, 5 and 9' 'value -[2-9]'
    finds 'seven-rows box-sums' 'rows sums' 'rows 8 and 9' 'accepts boxes that repeat'
    finds 'last-cell join-each' 'single threads' 'row 9, column 9, box 9' 'joins each thread before'
    holds '.passed == false and .threads == {made: 11, at_once: 1}'
}

test_a_missing_join_shows() {
    exits 1 grade --format=json -- "$VALIDATOR" missing-join
    holds 'any(.cases[]; .kind == "repeat" and .got != .expected)'
    has out 'never joins 1 of its threads'
}

test_shortcuts_on_invalid_grids_pass_but_another_number_of_threads_fails() {
    exits 1 grade --expect-threads 27 --format=line -- "$VALIDATOR" 'shortcuts c11'
    has out $'^FAIL\t.*c11\t([0-9]+) of \\1 right\t11 threads, 11 at once\t.*s\tthreads$'
    same "$(wc -l <out)" 1
}

test_the_seed_chooses_the_grids() {
    for seed in 1 2 1; do
        exits 1 grade --seed "$seed" --format=json -- yes
        jq -c '.cases[0].grid' out >>grids
    done
    same "$(uniq grids | wc -l) $(sort -u grids | wc -l)" "3 2"
}

test_the_threads_of_a_static_program_are_not_guessed() {
    [[ -x $COURSE-static ]] || skip "there is no static C library"
    exits 0 grade --format=json --expect-threads 11 --by-status -- "$COURSE-static"
    holds '.threads == null and .used == null and (.criteria[-1].judged | not)'
    holds '.note | test("Threads were not judged")'
    exits 0 grade --format=json --expect-threads 11 --by-status -- sh -c '"$0"' "$COURSE-static"
    holds '.threads == null'
}

test_the_report_shows_a_grid_that_fools_the_program() {
    exits 1 grade -- "$VALIDATOR" all-sums
    has out 'accepts every grid whose sums are 45'
    has out '^  > The solution is valid$'
    grep -E '^[1-9]( [1-9]){8}$' out >grid
    "$VALIDATOR" all-sums <grid | has - 'is valid'
    exits 1 sudoku check grid
}

test_gradescope_gets_a_point_for_each_criterion() {
    exits 1 grade --format=gradescope --expect-threads 11 -- "$VALIDATOR" diagonal
    holds '.score == 9 and ([.tests[].max_score] | add) == 10 and .output_format == "text"'
    holds '[.tests[] | select(.status == "failed") | .score, (.output | test("1, 5 and 9"))] ==
        [0, true]'
}

test_what_cannot_be_judged_is_not_marked() {
    exits 1 grade --format=gradescope -- echo invalid
    holds '(has("score") | not) and .tests == [] and (.output | test("a person must mark it"))'
    exits 1 grade --format=line -- yes
    has out $'^NOT MARKED\tyes\t\t.*\talways unclear$'
    exits 1 grade --format=json -- yes
    holds 'all(.cases[]; .got == "unclear") and .marked == false and all(.criteria[]; .passed | not)'
    # This one expects a layout that is not tried.
    exits 1 grade --layout=grid --format=csv -- \
        sh -c 'read -r size rest <{}; [ "$size" -lt 3 ] && echo valid || echo invalid'
    has out ',0,,9,,[0-9]+,"Not marked\..*,0$'
}

test_patterns_override_the_reading() {
    exits 1 grade --layout=grid --format=json --says-valid 'all is well' --says-invalid 'not valid' \
        -- "$VALIDATOR" right
    holds 'all(.cases[]; .got == if .expected == "valid" then "unclear" else "invalid" end)'
}

test_each_case_has_a_new_folder_and_the_users_files_are_found() {
    mkdir 'my tmp' 'my bin' in
    cp "$(command -v sudoku)" 'my bin/'
    echo mine >in/grid.csv
    echo '[ ! -e used ] && : >used && read -r row <"$2" && case $row in *,*) ;; *) exit ;; esac &&
        tr , " " <"$2" | "$1"' >'my script'
    TMPDIR='my tmp' exits 0 'my bin/sudoku' grade "${NO_SANDBOX[@]}" --timeout 0 --expect-threads 11 --layout=csv \
        --file in/grid.csv -- sh 'my script' "$COURSE" in/grid.csv
    same "$(ls -A 'my tmp')$(cat in/grid.csv)" mine
}

test_a_line_holds_only_digits() {
    exits 0 grade --layout=line -- sh -c 'sed -n "/^[0-9]\{81\}$/s/./& /gp" {} | "$0"' "$COURSE"
    has out 'negative values were not tried'
}

# The grader itself ignores SIGPIPE, but a program starts with the default handling of each signal.
test_a_crash_fails_whatever_was_said() {
    exits 1 grade --format=json -- sh -c 'echo valid; kill -PIPE $$'
    holds 'all(.cases[]; .got == "crash") and .cases[-1].kind == "range" and .median_ns == null'
}

test_a_hang_ends_the_grading_early() {
    for script in 'exec sleep 1000' 'while :; do :; done'; do
        exits 1 grade --timeout 0.03 --format=json -- sh -c "$script"
        holds '[.cases[].got] == ["timeout", "timeout", "timeout"]'
    done
}

test_a_flood_is_stopped() {
    exits 1 grade -- yes valid
    has out 'printed more than 1 MB'
    has out 'stopped 3 times'
}

test_every_kind_is_tried_on_a_program_that_often_hangs() {
    exits 1 grade --layout=grid --format=json -- sh -c '"$0" || yes' "$COURSE"
    holds '[.criteria[] | select(.passed).name] == ["valid", "repeat"] and all(.criteria[]; .judged)'
    holds '[.cases[] | select(.got == "unclear")] | length == 3 + 6'
}

# Under the stepping clock, the time that children are allowed does not run out. After the first
# case, this program prints too much, which shortens the grading.
test_a_child_may_end_just_after_the_program() {
    note_first_grid
    exits 1 preloading stepping_clock sudoku grade --no-sandbox --layout=grid --format=json --by-status -- \
        sh -c "$ONCE"' sleep 0.05 &' "$PWD"
    holds '.cases[0].got == "valid"'
}

test_children_that_are_left_fail_and_are_killed() {
    for option in --no-sandbox --seed=1; do
        exits 1 grade "$option" -- sh -c 'setsid sleep 1000 >&- 2>&- & echo $!'
        has out 'left a process running'
        sed -n 's/^  > //p' out >pids
        all_gone pids
    done
}

# Succeeds once the program has written the file `pids` in its folder under tmp, and copies it here.
copy_pids() {
    cp tmp/*/pids . 2>/dev/null && [[ -s pids ]]
}

test_nothing_outlives_an_interruption() {
    mkdir tmp
    for signal in TERM:3 KILL:137; do
        TMPDIR=tmp sudoku grade "${NO_SANDBOX[@]}" --timeout 0 -- \
            sh -c 'setsid sleep 1000 & echo $! >pids; wait' 2>messages &
        eventually copy_pids
        kill -"${signal%:*}" $!
        exits "${signal#*:}" wait $!
        eventually all_gone pids
        eventually rmdir tmp
        mkdir tmp
    done
}

is_stopped() {
    [[ $(cut -d ' ' -f 3 "/proc/$1/stat") == T ]]
}

is_not_stopped() {
    ! is_stopped "$1"
}

# The first case waits for a line from the pipe `go`. The grader's clock moves only while that case
# is stopped, and then by more than the time limit.
test_ctrl_z_stops_the_program_and_its_clock() {
    note_first_grid
    mkfifo go
    exec 3<>go
    ln -s "$FIXTURES/manual_clock.so" .
    set -m # A process group without job control would ignore SIGTSTP.
    mkdir tmp
    TMPDIR=tmp CLOCK_FILE=$PWD/clock LD_PRELOAD=./manual_clock.so \
        sudoku grade --no-sandbox --timeout 3 --layout=grid --format=json --by-status -- sh -c "$ONCE"'
        setsid sh -c "echo \$\$ >pids; read -r line <\"\$0/go\"" "$0"' "$PWD" >report &
    eventually copy_pids
    kill -TSTP $!
    eventually is_stopped $!
    eventually is_stopped "$(<pids)"
    truncate --size 10 clock
    kill -CONT $!
    eventually is_not_stopped "$(<pids)"
    echo >&3
    eventually test -s report
    holds '.cases[0].got == "valid"' report
}

# long_line LENGTH ENDING OPTION...: grades a program whose first answer is a line of Vs with that
# ending. It then shortens the grading by printing too much.
long_line() {
    rm -rf ran
    note_first_grid
    { head -c "$1" /dev/zero | tr '\0' V && echo "$2"; } >line
    exits 1 grade --no-sandbox --layout=grid --format=json "${@:3}" -- sh -c "$ONCE"' cat "$0/line"' "$PWD"
}

test_patterns_are_those_of_posix_and_judge_long_lines() {
    long_line 70000 OK --says-valid 'V.*OK'
    holds '.cases[0].got == "valid"'
    long_line 1 '1) ok' --says-valid '1) ok$'
    holds '.cases[0].got == "valid"'
}

# Back-references make this pattern take hours on the line.
test_a_slow_pattern_makes_the_answer_unclear() {
    long_line 5000 '' --timeout 1000 --says-valid '(V*)(V*)(V*)\1\2\3OK'
    holds '.cases[0].got == "unclear" and (.criteria[0].mistake | test("too long"))'
}

test_a_slow_pattern_can_be_interrupted() {
    sudoku grade --no-sandbox --timeout 0 --says-valid '(V*)(V*)(V*)\1\2\3OK' -- \
        sh -c 'printf %05000d 0 | tr 0 V; echo $PPID >"$0"' "$PWD/pids" 2>messages &
    eventually test -s pids
    kill -TERM $!
    exits 3 wait $!
    all_gone pids
}

test_a_programs_output_stays_text() {
    for format in text gradescope; do
        exits 1 grade --format="$format" -- sh -c 'printf "$0"; exec yes ""' $'a\e[2J\xff\\0b'
        has out 'x1b\[2J\\+xff b'
        lacks out $'\e|\xff'
    done
    holds '.tests == []'
}

test_a_program_that_cannot_run_is_wrong_usage() {
    echo 'int main;' >source.c
    refuses 'missing: No such file' grade -- ./missing
    refuses 'needs \./' grade -- source.c
    refuses 'Permission denied' grade -- ./source.c
    chmod +x source.c
    refuses 'Exec format error' grade -- ./source.c
    refuses 'status 127.*missing' grade -- sh -c ./missing
    refuses 'name the program' grade
    refuses 'says-valid' grade --says-valid '(' -- true
    refuses 'by-status' grade --by-status --says-valid yes -- true
    for name in ../grid /grid in/ .; do refuses 'inside' grade --file "$name" -- true; done
}

run_tests
