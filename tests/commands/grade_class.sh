#!/usr/bin/env bash
# Tests ./sudoku grade on the habits of real course solutions, and --build on a class of them.
# shellcheck disable=SC2016 # the variables in single quotes are jq's, or an inner shell's
. tests/grade/shell.sh

HABITS=$BUILD/tests/grade/habits

# diagnoses HABIT PATTERN: requires that the habit gets exactly one explanation, which matches.
diagnoses() {
    HABIT=$1 exits 1 grade --no-sandbox --format=json --expect-threads 11 -- "$HABITS"
    jq -r '.criteria[].mistake // empty' out | sort -u >mistakes
    same "$(wc -l <mistakes)" 1
    has mistakes "$2"
}

test_faults_that_most_grids_hide_are_named() {
    HABIT='one-bad-value mostly-serial' exits 1 grade --format=json --expect-threads 11 -- "$HABITS"
    same "$(failed)" 'range threads'
    has out 'accepts the value 0.*joins 9 of its 11 threads as soon'
    diagnoses shared-argument 'a race: several threads get the same pointer'
    same "$(failed)" repeat
    HABIT=late-reader exits 1 grade -- "$HABITS"
    has out 'same pointer'
    lacks out 'loops start|boxes 1, 5'
}

test_a_program_that_does_not_read_the_grid_is_told_only_that() {
    diagnoses built-in-grid 'does not read the grid.*written in its source'
    diagnoses missing-file 'does not read the grid.*"data/board.dat".*--file'
}

test_a_solver_that_reports_only_faults_is_told_so() {
    HABIT=silent-solver exits 1 grade --layout=grid --format=json -- "$HABITS"
    holds '.marked == false'
    holds '.note | test("says when a grid is invalid, but gives no verdict on a valid one")'
}

test_right_programs_are_not_accused() {
    HABIT=two-phases exits 0 grade --expect-threads 27,11 -- "$HABITS"
    has out '^Threads: 22 made'
    HABIT=job-counter exits 0 grade --expect-threads 11 -- "$HABITS"
}

test_pythons_threads_are_not_judged() {
    python=$(python3 -c 'import sys; print(sys.executable)') || skip "there is no Python"
    # Python runs only on the few grids that hold a 10, because it is slow to start.
    exits 0 grade --format=gradescope --expect-threads 11 -- sh -c 'case $(cat {}) in *10*)
        "$0" -c "import threading; threading.Thread().start()" ;; esac; exec "$1"' "$python" "$HABITS"
    holds '.score == 9 and (.tests | length) == 9 and (.output | test("Threads were not judged"))'
}

# This program also reopens its standard error, and ends `main` with pthread_exit.
test_a_race_is_named_with_its_variable_and_lines() {
    needs_thread_sanitizer
    submit hidden-race 'a b/main.c'
    mkdir 'my: tmp'
    # The sandbox lifts a soft limit on address space, under which no sanitizer could start.
    ((${#NO_SANDBOX[@]})) || [[ ${SANITIZERS:-} =~ address|thread ]] || ulimit -Sv 4000000
    TMPDIR='my: tmp' exits 1 grade --build --format=json 'a b'
    same "$(failed)" races
    line=$(grep -n 'cursor++' 'a b/main.c' | cut -d: -f1)
    has out "race on the variable 'cursor'.* main.c:$line \\(int slot = .* main.c:$line "
}

test_a_limit_on_address_space_hides_no_race() {
    needs_thread_sanitizer
    [[ ${SANITIZERS:-} != *address* && ${SANITIZERS:-} != *thread* ]] ||
        skip "a sanitizer cannot start under the limit"
    submit plain main.c
    exits 1 prlimit --as=4000000000 sudoku grade --no-sandbox --timeout 0 --build --format=csv main.c
    has out '^main.c,0,,11,.*address space.*,0$'
}

# This program also has a named semaphore, and ends `main` with pthread_exit.
test_a_clean_up_handler_that_locks_is_not_accused() {
    needs_thread_sanitizer
    submit clean-up main.c
    exits 0 grade --build --format=csv main.c
    has out '^main.c,1,11,11,'
}

# This stands for a sanitizer that cannot start. It is told to exit with 0, which here means "valid".
test_a_sanitizer_that_does_not_start_earns_no_point() {
    [[ -x $BUILD/examples/course-static ]] || skip "there is no static C library"
    mkdir bin
    printf '%s\n' '#!/bin/sh' 'PATH=${PATH#*:}' 'case "$*" in *-fsanitize*" -c "*) exit ;;' \
        '*-fsanitize*) for word; do [ "$last" = -o ] && out=$word; last=$word; done' \
        '    echo "int main() {}" | cc -static -xc - -o "$out"; exit ;; esac' 'exec cc "$@"' >bin/cc
    chmod +x bin/cc
    PATH=$PWD/bin:$PATH exits 0 grade --build --by-status --format=csv "$ROOT/examples/course.c"
    has out ',1,9,9,,11,"Races were not judged'
}

test_bool_needs_no_header_and_may_be_the_programs_own() {
    remove_the_sanitizers
    submit plain new/main.c
    sed -i /stdbool/d new/main.c
    printf 'typedef enum { false, true } bool;\n' >new/old.c
    exits 0 grade --build new
    lacks out 'left out\.'
}

test_a_cpp_thread_function_needs_no_return() {
    command -v clang++ >/dev/null || skip "there is no Clang"
    mkdir bin
    ln -s "$(command -v clang++)" bin/c++
    echo 'extern "C" int puts(const char *); void *work() {}
        int main() { work(); for (;;) puts("It returned."); }' >main.cpp
    PATH=$PWD/bin:$PATH exits 1 grade --build main.cpp
    has out '> It returned'
}

test_a_choice_between_files_is_left_to_the_teacher() {
    remove_the_sanitizers
    mkdir -p {backup,copy,broken,headers}/old headers/include
    echo 'int check(void); int main(void) { return check(); }' | tee {backup,copy,broken}/main.c
    echo 'int check(void) { return 0; }' |
        tee {backup,broken}/old/check.c {backup,copy}/check.c 'copy/check (1).c'
    echo 'int check(void) { return 0 }' >broken/check.c
    touch headers/{old,include}/check.h
    printf '#include "check.h"\nint main(void) { return 0; }\n' >headers/main.c
    submit plain different/ann.c
    submit one-bad-value different/bob.c
    mkdir draft
    echo 'int main(void) { for (;;) puts("An old draft"); }' >draft/old.c
    echo 'int main(void) { pthread_create() }' >draft/new.c
    exits 1 grade --build --layout=grid --format=csv backup copy broken headers different draft
    same "$(grep -c '^[a-z]*,0,,11,,,.*,0$' out)" 6
    has out '^draft.*may be new.c'
    has out "^backup.*Both check.c and old/check.c define 'check'"
    has out "^copy.*Both check \\(1\\).c and check.c define"
    has out "^broken.*Both check.c and old/check.c define"
    has out '^headers.*header that is in two'
    has out '^different.*ann.c and bob.c get different marks'
}

test_a_class_gets_a_row_for_each_submission() {
    submit missing-file 'Ann Lee/src/check it.c'
    mkdir -p 'Ann Lee/include' 'Ann Lee/__MACOSX' =1+1 broken floods tmp
    echo '#include <math.h>' >'Ann Lee/include/root.h'
    printf '#include "root.h"\ndouble root(double x) { return cbrt(x); }\n' >'Ann Lee/src/root.c'
    echo 'double root(double); double (*used)(double) = root;' >>'Ann Lee/src/check it.c'
    echo 'int main(void) { for (;;) puts("A test"); }' >'Ann Lee/a test.c'
    echo 'no C' | tee 'Ann Lee/README' >'Ann Lee/__MACOSX/main.c'
    printf 'all:\n\ttouch made\n' >'Ann Lee/Makefile'
    echo '#include "absent.h"' >broken/main.c
    echo 'int puts(const char *); int main(void) { for (;;) puts("Again?"); }' >floods/main.c
    remove_the_sanitizers
    find . -mindepth 2 | sort >before
    TMPDIR=tmp exits 1 grade --build --expect-threads 11 --format=csv 'Ann Lee' =1+1 broken floods
    find . -mindepth 2 | sort | cmp - before
    cut -d, -f1-4 out | diff - <(printf '%s\n' submission,passed,points,out_of 'Ann Lee,1,10,10' \
        "'=1+1,0,,12" broken,0,,12 floods,0,,12)
    has out '^submission,.*,note,marked$'
    has out '^Ann Lee.*,,11,.*2 programs, this is src/check it.c.*data/board.dat.*,1$'
    lacks out 'Part of it'
    has out "^'=1.*,12,,,Not marked. It has no C.*,0$"
    has out '^broken.*does not compile: main.c:1:.*absent.h'
    has out '^floods.*printed more than'

    # This program fails every kind of invalid grid, and its name leaves no room for their list.
    local long=a-submission-whose-name-has-fifty-letters-in-all.c
    echo 'int scanf(const char *, ...), puts(const char *); int main(void) { int n, sum = 0;
        while (scanf("%d", &n) == 1) sum += n; puts(sum > 405 ? "invalid" : "valid"); }' >$long
    exits 1 grade --build --layout=grid =1+1 broken $long
    has out '^  broken +not marked +no usable build$'
    has out "^  $long +FAIL "
    has out '^ +rows, columns, boxes, '
    has out 'broken: Not marked. main.c does not compile: main.c:1:'
    lacks out '.{101}'
    exits 1 grade --build --format=gradescope broken
    holds '.score == null and (.output | test("absent.h"))'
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
    std::puts(grid[0] == grid[1] || grid[0] < 1 ? "invalid" : "valid");
}
END
    remove_the_sanitizers
    OMP_WAIT_POLICY=passive exits 1 grade --build --layout=grid --expect-threads 3 --format=json team.cpp
    holds '.threads.made == 3 and [.criteria[-3:-1][] | .passed, .judged] == [true, true, false, false]'
    has out "OpenMP's own locks"
}

test_the_examples_get_full_marks() {
    exits 0 grade --build --expect-threads 11 --reports . "$ROOT"/examples/course.c
    sed 1,2d course.c.txt | cmp - out
    same "$(grep -c '^  pass ' out)" 12
    has out '^Threads: 11 made, at most 11 unjoined at once\.$'
    has out 'mutexes yes, semaphores no, cancellation yes'
    tail -n 1 out | has - 'median [0-9.]+ .?s, as a whole process'
    exits 0 grade --no-sandbox -- "$BUILD/examples/course-repair"
}

run_tests
