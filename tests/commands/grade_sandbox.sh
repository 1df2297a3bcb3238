#!/usr/bin/env bash
# Tests the sandbox of ./sudoku grade, on dummy files, sockets and processes that each test makes.
# shellcheck disable=SC2016 # the variables in single quotes are jq's, or an inner shell's
. tests/grade/shell.sh

TRESPASSER=$BUILD/tests/grade/trespasser
ALLOWED='own-file own-child read-allowed'

# start_dummy [COMMAND...]: makes the trespasser's targets. The command changes the user.
start_dummy() {
    mkdir -m 777 dummies
    cp "$TRESPASSER" "$(command -v sudoku)" "$BUILD/tests/grade/old_landlock.so" .
    (cd dummies && exec "$@" sh -c 'echo mine | tee private >allowed; exec ../trespasser dummy') >port &
    dummy=$!
    eventually test -s port
}

# what_works COMMAND...: prints what the trespasser could do under this command, which runs grade.
what_works() {
    DUMMIES=$PWD/dummies exits 1 "$@" --timeout 0 --allow dummies/allowed -- \
        ./trespasser try "$dummy" "$(<port)" 7>>inherited
    sed -n 's/^  > worked: //p' out
}

test_a_program_reaches_only_what_is_its_own() {
    needs_sandbox
    start_dummy
    same "$(what_works ./sudoku grade)" "$ALLOWED"
    for version in 1 2 5; do
        same "$(LANDLOCK_VERSION=$version what_works env LD_PRELOAD=./old_landlock.so ./sudoku grade \
            --allow old_landlock.so)" "$ALLOWED"
    done
    same "$(cat dummies/{private,allowed} inherited | xargs)" 'mine mine'
    same "$(what_works ./sudoku grade --no-sandbox)" "own-file own-child read write create list \
chmod touch read-allowed write-allowed empty truncate delete inherit tcp udp unix environ kill \
tgkill sigio prlimit"
}

test_an_ordinary_user_gets_the_same_sandbox() {
    needs_sandbox
    local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups env -u LSAN_OPTIONS)
    "${nobody[@]}" true 2>/dev/null || skip "only root can become another user"
    chmod 755 .. .
    mkdir -m 777 tmp
    start_dummy "${nobody[@]}"
    same "$(TMPDIR=tmp what_works "${nobody[@]}" ./sudoku grade)" "$ALLOWED"
    # A folder that its owner cannot read hides nothing, and is removed.
    TMPDIR=tmp exits 1 "${nobody[@]}" ./sudoku grade --timeout 0 -- \
        sh -c 'umask 477; mkdir closed; : >closed/file'
    has out 'disk space'
    rmdir tmp
}

test_a_kernel_without_landlock_is_refused() {
    ln -s "$BUILD/tests/grade/old_landlock.so" .
    export LANDLOCK_VERSION=0
    refuses 'cannot confine.*--no-sandbox' env LD_PRELOAD=./old_landlock.so sudoku grade -- yes
    exits 1 env LD_PRELOAD=./old_landlock.so sudoku grade --no-sandbox -- yes
    refuses 'allow missing: No such file' sudoku grade --allow missing -- yes
}

test_the_report_names_the_limit_that_was_met() {
    needs_sandbox
    mkdir tmp
    for pair in 'memory:1024 MB of memory' 'files:128 MB of disk' 'nameless-files:128 MB of disk' \
        'threads:512 processes' 'processes:512 processes'; do
        TMPDIR=tmp exits 1 grade --format=json -- "$TRESPASSER" "${pair%:*}"
        holds "[.cases[].got] == [\"crash\", \"crash\", \"crash\"] and (.note | test(\"${pair#*:}\"))"
    done
    rmdir tmp
}

test_a_submission_cannot_use_or_quote_other_files() {
    needs_sandbox
    submit plain class/other.c
    echo 'the secret answers' >class/private
    mkdir class/{copier,linker}
    echo '#include "../other.c"' >class/copier/main.c
    ln -s ../other.c class/linker/main.c
    echo '#include "other.c"' >class/neighbour.c
    echo '#include "private"' >class/quoter.c
    ln -s private class/link.h
    echo '#include "link.h"' >class/link.c
    echo '#include <stdlib.h>
        int main(void) { return system("echo valid $PASSWORD"); }' >class/printer.h
    echo '#include "printer.h"' >class/printer.c
    exits 1 grade --build --format=csv class/{copier,linker,neighbour.c,quoter.c,link.c}
    same "$(grep -c ',0,,11,.*Permission denied.*--allow.*,0$' out)" 5
    PASSWORD=secret exits 1 grade --build class/printer.c
    has out '^  > valid$'
}

# says_valid COMMAND...: requires that the command says "valid" in the sandbox. The shell then
# prints too much, which ends the grading after three cases.
says_valid() {
    exits 1 grade --allow . -- sh -c '"$@" >said 2>&1; [ "$(cat said)" = valid ] && exec yes valid
        cat said; exit 127' sh "$@"
    has out 'printed more than'
}

test_python_works_with_its_own_modules_and_locks() {
    command -v python3 >/dev/null || skip "there is no Python"
    echo 'VERDICT = "valid"' >words.py
    echo 'import multiprocessing, tempfile, words
with multiprocessing.Lock(), tempfile.TemporaryFile(): print(words.VERDICT)' >check.py
    says_valid python3 check.py
}

test_java_works() {
    command -v javac >/dev/null || skip "there is no Java"
    echo 'class Validator { public static void main(String[] a) { System.out.println("valid"); } }' \
        >Validator.java
    javac Validator.java
    says_valid java -cp . Validator
}

test_address_sanitizer_names_a_fault() {
    echo 'int main(int n, char **v) { int small[1]; small[n] = 1; return small[0]; }' >fault.c
    cc -g -fsanitize=address fault.c -o fault 2>/dev/null || skip "there is no AddressSanitizer"
    exits 1 grade -- sh -c '"$0" 2>&1 | grep -q "in main .*fault.c:1" && exec yes; exit 127' ./fault
}

run_tests
