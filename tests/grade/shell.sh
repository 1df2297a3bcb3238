# shellcheck shell=bash
# The helpers that the tests of ./sudoku grade share, beside those of tests/shell.sh.
. tests/shell.sh

# On a kernel without Landlock, the tests that are not about the sandbox run without it.
NO_SANDBOX=()
if [[ $(sudoku grade -- yes 2>&1) =~ cannot\ confine.*not\ (implemented|supported) ]]; then
    NO_SANDBOX=(--no-sandbox)
fi

# Grades with no time limit, so that a busy machine cannot fail a test.
grade() {
    sudoku grade "${NO_SANDBOX[@]}" --timeout 0 "$@"
}

needs_sandbox() {
    ((${#NO_SANDBOX[@]} == 0)) || skip "this kernel has no Landlock"
}

needs_thread_sanitizer() {
    echo 'int main(void) { return 0; }' | cc -fsanitize=thread -xc - -o sanitized 2>/dev/null ||
        skip "there is no ThreadSanitizer"
    setarch -R ./sanitized 2>/dev/null || skip "ThreadSanitizer does not run here"
}

# submit HABIT FILE: writes a source file with that habit.
submit() {
    mkdir -p "$(dirname "$2")"
    { echo "#define HABIT \"$1\"" && cat "$ROOT/tests/grade/habits.c"; } >"$2"
}

# Puts compilers first on the PATH that have no sanitizer. That also makes a test quicker.
remove_the_sanitizers() {
    mkdir bin
    # shellcheck disable=SC2016 # the variables are the script's
    printf '#!/bin/sh\ncase "$*" in *-fsanitize*) exit 1 ;; esac\nPATH=${PATH#*:} exec "${0##*/}" "$@"\n' >bin/cc
    chmod +x bin/cc
    cp bin/cc bin/c++
    PATH=$PWD/bin:$PATH
}

# Prints the criteria that failed in the JSON report in `out`.
failed() {
    jq -r '.criteria[] | select(.passed | not).name' out | xargs
}
