#!/usr/bin/env bash
# Runs test programs from the project's root, TEST_JOBS at a time, and adds up their results.
#
# A program prints a line for each test, "ok ..." or "not ok ...", and adds "# SKIP reason" if the
# test could not run. A program that prints no such line counts as a single test. A program that
# exits with a status other than 0 counts as at least one failure, whatever it printed.
set -u
# shellcheck source=tests/environment.sh
. tests/environment.sh
export CMOCKA_MESSAGE_OUTPUT=TAP
# This limit on each program only guards against a hang.
timeout_s=${TEST_TIMEOUT:-900}

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'jobs -p | xargs -r kill; wait; exit 130' INT TERM

# run_program PROGRAM LOG: runs one program, under the command in $RUN if that is set. It prints the
# result, and leaves the numbers of passed and failed tests in LOG.counts.
run_program() {
    local program=$1 log=$2 launcher passed failed
    read -ra launcher <<<"${RUN:-}"
    [[ $program != *.sh || -x $program ]] || launcher=(bash)
    timeout -k 5 "$timeout_s" "${launcher[@]}" "$program" </dev/null >"$log" 2>&1 &
    trap 'kill $!; exit' TERM
    wait $!
    local status=$?

    passed=$(grep -av '# SKIP' "$log" | grep -ac '^ok ')
    failed=$(grep -av '# SKIP' "$log" | grep -ac '^not ok ')
    ((status == 0 || failed > 0)) || failed=1
    ((failed > 0)) || grep -aqE '^(not )?ok ' "$log" || passed=1
    echo "$passed $failed" >"$log.counts"

    if ((failed == 0)); then
        printf 'ok    %s (%d)\n' "${program#"${BUILD:-build}"/}" "$passed"
        sed -n 's/^.*ok [-0-9 ]*\(.*\)# SKIP */      skipped \1/p' "$log"
    else
        printf 'FAIL  %s (exit status %d)\n' "$program" "$status"
        grep -av '^ok ' "$log" | sed 's/^/      /'
    fi >"$log.report"
    cat "$log.report"
}

started=0
for program; do
    # Many tests spend some of their time asleep, so there is one more of them than there are CPUs.
    ((started++ < ${TEST_JOBS:-$(($(nproc) + 1))})) || wait -n
    run_program "$program" "$logs/$started" &
done
wait

# A program that left no counts is one more failure.
cat "$logs"/*.counts | awk -v programs=$# '
    { passed += $1; failed += $2 }
    END { failed += programs - NR; print passed + 0 " passed, " failed " failed"; exit failed > 0 }'
