#!/usr/bin/env bash
# Tests ./sudoku grade --build on the forms in which students take a grid, answer, and hand in.
# shellcheck disable=SC2016 # the variables in single quotes are jq's, or an inner shell's
. tests/grade/shell.sh

GRID='{6,2,4,5,3,9,1,8,7}, {5,1,9,7,2,8,6,3,4}, {8,3,7,6,1,4,2,9,5}, // 3 rows }
{1,4,3,8,6,5,7,2,9}, {9,5,8,2,4,7,3,6,1}, {7,6,2,3,9,1,4,5,8},
{3,7,1,9,5,6,8,4,2}, {4,9,6,1,8,2,5,7,3}, {2,8,5,4,7,3,9,1,6}'
READ='int grid[9][9]; for (int i = 0; i < 81; i++) fscanf(in, "%d", &grid[i / 9][i % 9]);'
SAY_IN_ENGLISH='puts(ok ? "valid" : "invalid");'

# validator FILE START: writes a correct program without threads, in C or C++, whose main begins with
# START. These variables change it: GLOBAL goes before main, CELL is the value in row r and column c,
# and SAY gives the verdict `ok`.
validator() {
    mkdir -p "$(dirname "$1")"
    cat >"$1" <<END
#include <stdio.h>
${GLOBAL:-}
int main(int argc, char **argv) {
    FILE *in = stdin;
    $2
    int ok = 1, seen[27][10] = {{0}};
    for (int r = 0; r < 9; r++)
        for (int c = 0; c < 9; c++) {
            int v = ${CELL:-grid[r][c]};
            if (v < 1 || v > 9 || seen[r][v]++ || seen[9 + c][v]++ || seen[18 + r / 3 * 3 + c / 3][v]++)
                ok = 0;
        }
    ${SAY:-$SAY_IN_ENGLISH}
}
END
}

# row NAME PATTERN: requires that the CSV in `out` has a row for NAME whose rest matches.
row() {
    has out "^$1,$2"
}

test_a_grid_in_the_source_is_replaced() {
    remove_the_sanitizers
    local padded characters
    padded=${GRID//\{/\{-1,}
    characters=$(sed -E "s/([1-9])([,}])/'\1'\2/g" <<<"$GRID")
    GLOBAL='#include "grid.h"' validator header/main.c ''
    printf '/* int old[9][9] = {%s}; */\nstatic const int grid[9][9] = {%s};\n' "$GRID" "$GRID" >header/grid.h
    CELL='grid[r + 1][c + 1]' validator padded.c "static int grid[10][10] = {{0}, $padded};"
    CELL="grid[r * 9 + c] - '0'" validator flat.c "const char grid[81] = {$(tr -d '{}' <<<"$characters")};"
    cp header/grid.h before
    validator two.c "int grid[9][9] = {$GRID}, other[9][9] = {$GRID};"
    CELL=r validator unused.c "int grid[9][9] = {$GRID};"
    # The grid of this one is only a default, and the code that reads another is wrong.
    validator default.c "int grid[9][9] = {$GRID}; if (argc > 1) fread(grid, 1, 81, fopen(argv[1], \"r\"));"
    exits 1 grade --build --layout=grid --format=csv padded.c flat.c header two.c unused.c
    row header '1,9,9,.*grid.h:4,'
    for name in padded.c flat.c; do row $name 1,9,9,; done
    row two.c '0,,.*2 grids in its source.*,0$'
    row unused.c '0,,.*Replacing the grid.*,0$'
    cmp before header/grid.h
    SAY="$SAY_IN_ENGLISH for (int key = 0; key != EOF && key != 10; key = getchar());" \
        validator waits.c "int grid[9][9] = {$GRID}; fopen(\"settings.txt\", \"r\");"
    exits 1 grade --build --format=csv default.c waits.c
    row default.c '0,,.*also reads one'
    row waits.c 1,9,9,
}

test_a_grid_in_a_container_of_cpp_is_replaced() {
    echo 'int main() {}' | c++ -xc++ - 2>/dev/null || skip "there is no C++"
    remove_the_sanitizers
    GLOBAL=$'#include <initializer_list>\nconstexpr std::initializer_list<char> grid[]{'"$GRID};" \
        CELL='grid[r].begin()[c]' validator main.cpp ''
    exits 0 grade --build main.cpp
}

# The fault is after the grid, whose replacement must not move it to another line.
test_a_memory_fault_is_named_and_costs_one_point() {
    needs_thread_sanitizer
    GLOBAL="int grid[9][9] = {$GRID}, zero;" SAY='int small[1]; puts(ok ? "valid" : "invalid");
        for (int i = 0; i < 4; i++) small[i + zero] = 0;' validator stack.c ''
    # The result of this join overwrites `after`, so the plain build crashes on every grid.
    GLOBAL='#include <pthread.h>
        void *work(void *unused) { return unused; }
        int results[3] = {1}, after = 1;' SAY='pthread_t id; pthread_create(&id, 0, work, 0);
        pthread_join(id, (void **)&results[2]);
        puts(ok / after ? "valid" : "invalid");' validator join.c "$READ"
    # This one strays only when it reports a repeat in the last row and in no other.
    SAY='int bad[9] = {0}, rows = 0, last = 0; puts(ok ? "valid" : "invalid");
        for (int i = 0; i < 81; i++) if (seen[i / 9][i % 9 + 1] > 1) rows++, last = i / 9 + 1;
        if (rows == 1) bad[last] = 1;' validator last.c "$READ"
    exits 1 grade --build --layout=grid --format=csv stack.c join.c last.c
    row last.c "0,10,11,memory,.*'bad'"
    row stack.c "0,10,11,memory,.*writes outside the variable 'small', at stack.c:$(grep -n 'small\[i' stack.c | cut -d: -f1) "
    row join.c "0,(9,10|10,11),memory,.*'results', at join.c:[0-9]+ \\(pthread_join.*room around"
}

test_each_way_of_reading_is_found() {
    remove_the_sanitizers
    validator size.c "int n; if (scanf(\"%d\", &n) != 1 || n != 9) return 2; $READ"
    validator menu.c "if (getchar() != '1' || !(in = fopen(\"board.dat\", \"r\"))) return 2; $READ"
    validator sample/main.c "${READ//%d/ ;%d}"
    tr -cd '0-9\n' <<<"${GRID/3 rows/}" | sed 's/./;&/g' >sample/example.txt
    validator optional.c "if (fopen(\"quiet.cfg\", \"r\")) return 0; $READ"
    validator proc.c "if (!(in = fopen(\"/proc/sudoku\", \"r\"))) return 2; $READ"
    exits 1 grade --build --format=csv size.c menu.c sample optional.c proc.c
    row size.c '1,9,9,.*size first.*Races were not judged.*Memory was not judged'
    row menu.c '1,9,9,.*board.dat.*1 typed first'
    row sample '1,9,9,.*layout of example.txt'
    row optional.c 1,9,9,
    row proc.c 0,,
}

test_each_way_of_answering_is_found_but_none_is_made_up() {
    remove_the_sanitizers
    SAY='fputs(ok ? "valid" : "invalid", fopen("answer.txt", "w"));' validator file.c "$READ"
    SAY='printf("Zeit: %d\n%s\n", grid[0][0], ok ? "Richtig" : "Falsch");' validator words.c "$READ"
    SAY='puts(ok ? "invalid" : "valid");' validator backwards.c "$READ"
    # This one has a line for the rows and one for the whole grid, so its answers are not two.
    SAY='int rows = 1; for (int i = 0; i < 81; i++) rows &= seen[i / 9][i % 9 + 1] == 1;
        printf("%s\n%s\n", ok ? "Bien" : "Mal", rows ? "Filas si" : "Filas mal");' \
        validator mixed.c "$READ"
    exits 1 grade --build --layout=grid --format=csv file.c words.c backwards.c mixed.c
    row file.c '1,9,9,.*answer.txt'
    row words.c '1,9,9,.*Richtig.*Falsch'
    row backwards.c 0,,
    row mixed.c 0,,
}

test_archives_are_unpacked_within_limits() {
    command -v bsdtar >/dev/null || skip "there is no bsdtar"
    remove_the_sanitizers
    mkdir tmp
    validator 'work/é.c' "$READ"
    LC_ALL=C.UTF-8 bsdtar -acf 1.zip work
    for depth in 2 3 4; do bsdtar -acf $depth.zip $((depth - 1)).zip; done
    bsdtar -acf escapes.zip -s ',^work,../../escaped,' work
    truncate --size 200M zeros
    bsdtar -cf big.tar zeros
    echo 'no archive' >broken.zip
    touch Main.java check.py
    bsdtar -acf java.zip Main.java
    bsdtar -acf python.zip check.py
    for option in --seed=1 --no-sandbox; do
        TMPDIR=tmp exits 1 grade $option --build --format=csv 4.zip escapes.zip big.tar broken.zip java.zip python.zip
        row 4.zip '0,,.*more than 3 inside'
        row escapes.zip '0,,.*cannot be unpacked'
        row big.tar '0,,.*128 MB'
        row broken.zip '0,,.*cannot be unpacked'
        row java.zip '0,,.*in Java.*java -cp'
        row python.zip '0,,.*in Python.*python3 FOLDER/check.py'
        same "$(ls -A tmp)" ''
    done
    exits 0 grade --build 3.zip
}

test_everyone_gets_a_report_and_no_other_file_is_lost() {
    mkdir ann bob
    echo 'int main(void) { ann }' >ann/main.c
    echo 'int main(void) { bob }' >bob/main.c
    for _ in first again; do exits 1 grade --build --reports feedback ann bob/; done
    has feedback/ann.txt "'ann'"
    has feedback/bob.txt "'bob'"
    exits 1 grade --build --reports feedback {ann,bob}/main.c
    same "$(cd feedback && echo *)" 'ann.txt ann_main.c.txt bob.txt bob_main.c.txt'
    echo 'My own notes' >feedback/bob.txt
    refuses 'bob.txt is no earlier report' grade --build --reports feedback ann bob
    has feedback/bob.txt 'My own'
    refuses 'same report' grade --build --reports feedback ann ann
    echo 'See me.' >>feedback/ann.txt
    refuses 'ann.txt has been edited' grade --build --reports feedback ann
    has feedback/ann.txt 'See me'
}

# Docker refuses to turn the randomising of addresses off.
test_marks_repeat_where_addresses_stay_random_and_quote_no_other_file() {
    needs_thread_sanitizer
    ln -s "$BUILD/tests/grade/old_landlock.so" .
    submit unlocked-cursor main.c
    sed -i 's/? job \* 9 + i/? i/' main.c
    # The report must not quote a file that is not the submission's.
    seq -f 'the secret answer %g' 500 >private
    sed -i "1a #line 1 \"$PWD/private\"" main.c
    LD_RANDOM_ADDRESSES=1 LD_PRELOAD=./old_landlock.so exits 1 grade --allow old_landlock.so --build --format=csv main.c main.c
    same "$(sed 1d out | cut -d, -f1-5 | uniq)" 'main.c,0,9,11,"columns;races"'
    row main.c '.*does not check the columns.*data race.*private:[0-9]'
    lacks out secret
}

run_tests
