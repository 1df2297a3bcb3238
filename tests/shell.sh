# shellcheck shell=bash
# The helpers of the test scripts in tests/commands. A script sources this file from the project's
# root, defines functions named test_*, and calls run_tests. Each test runs in an empty folder of
# its own, with gen, sudoku and bench on the PATH, and ends at the first command that fails.
# shellcheck source=tests/environment.sh
. tests/environment.sh

export ROOT=$PWD
BUILD=$(realpath "${BUILD:-build}")
PATH=$(realpath "${BIN:-.}"):$PATH
export FIXTURES=$BUILD/tests/fixtures

# fail MESSAGE: fails the test.
fail() {
    echo "$*" >&2
    return 1
}

# skip REASON: ends the test, and reports it as skipped.
skip() {
    echo "$*" >"$scratch/skipped"
    exit 0
}

# run COMMAND...: runs it, and leaves its output in the files `out` and `err`, and its exit status
# in $status.
run() {
    status=0
    "$@" >out 2>err || status=$?
}

# exits STATUS COMMAND...: does what `run` does, and requires that exit status.
exits() {
    run "${@:2}"
    [[ $status == "$1" ]] || fail "exit status $status, not $1, from: ${*:2}"
}

# refuses PATTERN COMMAND...: requires exit status 2, no output, and an error message of one line
# that matches the pattern.
refuses() {
    exits 2 "${@:2}"
    has err "$1"
    same "$(wc -l <err) $(wc -c <out)" "1 0"
}

# same ACTUAL EXPECTED: requires that the two strings are equal.
same() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# has FILE PATTERN: requires that some line matches the extended regular expression.
has() {
    grep -aqE -e "$2" "$1" || fail "$1 lacks /$2/"
}

# lacks FILE PATTERN: requires that the file exists, and that no line matches.
lacks() {
    [[ $(grep -acE -e "$2" "$1") == 0 ]] || fail "$1 has /$2/"
}

# holds FILTER [FILE]: requires that the file, `out` by default, has at least one JSON value, and
# that the jq filter is true of each.
holds() {
    jq -es "length > 0 and all(.[]; $1)" "${2:-out}" >/dev/null || fail "false of ${2:-out}: $1"
}

# field NAME FILE: prints the values in a column of a CSV file, separated by spaces. The file must
# have no quoted fields.
field() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
        { printf "%s%s", (NR > 2 ? " " : ""), (at ? $at : "no-such-column") }' "$2"
}

# Prints the strategies that this build has, one on each line.
strategies() {
    bench list | awk '/^ *seq /, /FILE\.so/ { if (!/missing|FILE\.so/) print $1 }'
}

# eventually COMMAND...: repeats it until it succeeds. The time limit only guards against a hang.
eventually() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never came true: $*"
        sleep 0.02
    done
}

# Prints the CPUs that the tests may use, one on each line.
allowed_cpus() {
    taskset -pc $$ | sed 's/.*: //' | tr , '\n' | while IFS=- read -r first last; do
        seq "$first" "${last:-$first}"
    done
}

# preloading FIXTURE [VARIABLE=VALUE...] COMMAND...: runs the command with a library from
# tests/fixtures preloaded. It links the library into the test's folder, because LD_PRELOAD cannot
# hold a path that has a space.
preloading() {
    [[ -e $1.so ]] || ln -s "$FIXTURES/$1.so" .
    env LD_PRELOAD="./$1.so" "${@:2}"
}

# Prints the file and line of each call that led to a failure.
print_call_stack() {
    local depth=0
    while caller $((depth++)); do :; done | awk '$2 != "main" && $2 != "run_tests" {
        print "at " $3 ":" $1 }' >&2
}

# Runs every test, or those whose names match the pattern in $ONLY.
run_tests() {
    local name failures=0
    scratch=$(mktemp -d)
    trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
    for name in $(compgen -A function test_ | grep -E -e "${ONLY:-}"); do
        mkdir "$scratch/$name"
        rm -f "$scratch/skipped"
        (
            set -eEuo pipefail
            trap print_call_stack ERR
            # A job may end by itself just before the kill, and that must not fail the test.
            trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || true' EXIT
            cd "$scratch/$name"
            "$name"
        ) >"$scratch/log" 2>&1
        # shellcheck disable=SC2181 # a subshell that is tested directly ignores `set -e`
        if (($? != 0)); then
            failures=$((failures + 1))
            echo "not ok - ${name#test_}"
            head -n 40 "$scratch/log" "$scratch/$name"/{err,out} 2>/dev/null | cut -c -200 |
                sed 's/^/# /'
        elif [[ -e $scratch/skipped ]]; then
            echo "ok - ${name#test_} # SKIP $(<"$scratch/skipped")"
        else
            echo "ok - ${name#test_}"
        fi
    done
    ((failures == 0))
}
