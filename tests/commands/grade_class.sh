#!/usr/bin/env bash
# Tests ./sudoku grade on the habits of real course solutions, and --build on a class of them.
# shellcheck disable=SC2016 # the variables in single quotes are jq's, or an inner shell's
. tests/shell.sh

HABITS=$BUILD/tests/grade/habits

# Grades with no time limit, so that a busy machine cannot fail a test.
grade() {
    sudoku grade --timeout 0 "$@"
}

# Prints the criteria that failed in the JSON report in `out`.
failed() {
    jq -r '.criteria[] | select(.passed | not).name' out | xargs
}

# diagnoses HABIT PATTERN: requires that the habit gets exactly one explanation, which matches.
diagnoses() {
    HABIT=$1 exits 1 grade --format=json --expect-threads 11 -- "$HABITS"
    jq -r '.criteria[].mistake // empty' out | sort -u >mistakes
    same "$(wc -l <mistakes)" 1
    has mistakes "$2"
}

# submit HABIT FILE: writes a source file with that habit.
submit() {
    mkdir -p "$(dirname "$2")"
    { echo "#define HABIT \"$1\"" && cat "$ROOT/tests/grade/habits.c"; } >"$2"
}

test_faults_that_most_grids_hide_are_named() {
    diagnoses one-bad-value 'accepts the value 0'
    diagnoses mostly-serial 'joins 9 of its 11 threads as soon'
    diagnoses shared-argument 'a race: several threads get the same pointer'
    same "$(failed)" repeat
    HABIT=late-reader exits 1 grade -- "$HABITS"
    has out 'same pointer'
    lacks out 'loops start|boxes 1, 5'
}

test_a_program_that_does_not_read_the_grid_is_told_only_that() {
    diagnoses built-in-grid 'does not read the grid.*written in its source'
    diagnoses menu 'does not read the grid.*menu'
    diagnoses missing-file 'does not read the grid.*"data/board.dat".*--file'
}

test_a_solver_that_reports_only_faults_is_told_so() {
    HABIT=silent-solver exits 1 grade --format=json -- "$HABITS"
    same "$(failed)" 'valid range'
    holds '.note | test("says when a grid is invalid, but gives no verdict on a valid one")'
    holds '.criteria[-1].mistake | test("accepts the value 0.*empty cell")'
}

test_right_programs_are_not_accused() {
    HABIT=two-phases exits 0 grade --expect-threads 27,11 -- "$HABITS"
    has out '^Threads: 22 made'
    HABIT=job-counter exits 0 grade --expect-threads 11 -- "$HABITS"
}

test_pythons_threads_are_not_judged() {
    python=$(python3 -c 'import sys; print(sys.executable)') || skip "there is no Python"
    # After the first case, this program ends the grading by printing too much.
    exits 1 grade --format=json --expect-threads 11 -- sh -c '[ -e "$0" ] && exec yes; : >"$0"
        "$1" -c "import threading; threading.Thread().start()"' "$PWD/ran" "$python"
    holds '.criteria[-1] == {name: "threads", passed: true, mistake: null, judged: false}'
}

test_a_race_is_named_with_its_variable_and_lines() {
    submit unlocked-cursor 'a b/main.c'
    run grade --build --format=json 'a b'
    if jq -e '.criteria[-1].judged | not' out >/dev/null; then
        skip "ThreadSanitizer does not run here"
    fi
    same "$status $(failed)" '1 races'
    line=$(grep -n 'cursor++' 'a b/main.c' | cut -d: -f1)
    has out "race on the variable 'cursor'.* main.c:$line \\(int slot = .* main.c:$line "
}

test_nobody_fails_where_the_sanitizer_is_missing() {
    mkdir bin
    printf '#!/bin/sh\ncase "$*" in *-fsanitize*) exit 1 ;; esac\nPATH=${PATH#*:} exec cc "$@"\n' >bin/cc
    chmod +x bin/cc
    submit unlocked-cursor main.c
    PATH=$PWD/bin:$PATH exits 0 grade --build main.c
    has out '^Races were not judged'
}

test_a_class_gets_a_row_for_each_submission() {
    submit missing-file 'Ann Lee/src/check it.c'
    mkdir -p 'Ann Lee/include' 'Ann Lee/__MACOSX' =1+1 broken floods tmp
    echo '#include <math.h>' >'Ann Lee/include/root.h'
    printf '#include "root.h"\ndouble root(double x) { return cbrt(x); }\n' >'Ann Lee/src/root.c'
    echo 'double root(double); double (*used)(double) = root;' >>'Ann Lee/src/check it.c'
    echo 'int main(void) { return 0; }' >'Ann Lee/a test.c'
    echo 'no C' | tee 'Ann Lee/README' >'Ann Lee/__MACOSX/main.c'
    printf 'all:\n\ttouch made\n' >'Ann Lee/Makefile'
    echo '#include "absent.h"' >broken/main.c
    echo 'int puts(const char *); int main(void) { for (;;) puts("Again?"); }' >floods/main.c
    find . -mindepth 2 | sort >before
    TMPDIR=tmp exits 1 grade --build --expect-threads 11 --format=csv 'Ann Lee' =1+1 broken floods
    find . -mindepth 2 | sort | cmp - before
    cut -d, -f1-4 out | diff - <(printf '%s\n' submission,passed,points,out_of 'Ann Lee,1,11,11' \
        "'=1+1,0,0,11" broken,0,0,11 floods,0,0,11)
    has out '^Ann Lee.*,,11,.*src/check it.c is the best of its 2 programs.*data/board.dat'
    lacks out 'left out'
    has out "^'=1.*\"valid;rows;.*;threads;races\",,It has no C"
    has out '^broken.*does not compile: main.c:1:.*absent.h'
    has out '^floods.*printed more than'

    exits 1 grade --format=line --expect-threads 11 -- yes
    has out $'\talways unclear$'

    # This program fails every kind of invalid grid, and its name leaves no room to list them all.
    local long=a-submission-whose-name-has-fifty-letters-in-all.c
    echo 'int scanf(const char *, ...), puts(const char *); int main(void) { int n, sum = 0;
        while (scanf("%d", &n) == 1) sum += n; puts(sum > 405 ? "invalid" : "valid"); }' >$long
    exits 1 grade --build =1+1 broken $long
    has out '^  broken +FAIL +0 of 10 +does not compile$'
    has out "^  $long +FAIL .* rows, columns, \.\.\.$"
    has out 'broken: main.c does not compile: main.c:1:'
    lacks out '.{101}'
    exits 1 grade --build --format=gradescope broken
    holds '.score == 0 and (.tests | length) == 10 and (.tests[0].output | test("absent.h"))'
    refuses 'one submission' grade --build --format=gradescope broken floods
    refuses 'nobody: No such file' grade --build broken nobody
}

test_cpp_and_openmp_are_built_and_the_caller_is_one_of_the_team() {
    echo 'int main() {}' | c++ -fopenmp -xc++ - 2>/dev/null || skip "there is no C++ with OpenMP"
    cat >team.cpp <<'END'
#include <cstdio>
int main()
{
    int *grid = new int[81];
    for (int cell = 0; cell < 81; cell++)
        std::scanf("%d", &grid[cell]);
#pragma omp parallel num_threads(3)
    std::puts("valid");
}
END
    OMP_WAIT_POLICY=passive exits 1 grade --build --expect-threads 3 --format=json team.cpp
    holds '.threads.made == 3 and [.criteria[-2:][] | .passed, .judged] == [true, true, true, false]'
}

test_the_examples_get_full_marks() {
    exits 0 grade --build --expect-threads 11 "$ROOT/examples/course.c"
    same "$(grep -c '^  pass ' out)" 11
    exits 0 grade --build "$ROOT/examples/course-repair.c"
}

run_tests
