#!/usr/bin/env bash
# Runs test programs from the project's root, TEST_JOBS at a time, and adds up their results.
#
# A program prints a line for each test, "ok ..." or "not ok ...", with "# SKIP reason" if it could
# not run. One that prints no such line is a single test. A failing exit status always counts.
set -u
# shellcheck source=tests/environment.sh
. tests/environment.sh
export CMOCKA_MESSAGE_OUTPUT=TAP
patience=${TEST_PATIENCE:-900} # seconds; only a guard against a hang

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'jobs -p | xargs -r kill; wait; exit 130' INT TERM

run_program() {
    local program=$1 log=$2 through passed failed
    read -ra through <<<"${RUN:-}"
    [[ $program != *.sh || -x $program ]] || through=(bash)
    timeout -k 5 "$patience" "${through[@]}" "$program" </dev/null >"$log" 2>&1 &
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
    ((started++ < ${TEST_JOBS:-$(nproc)})) || wait -n
    run_program "$program" "$logs/$started" &
done
wait

cat "$logs"/*.counts | awk -v programs=$# '
    { passed += $1; failed += $2 }
    END { failed += programs - NR; print passed + 0 " passed, " failed " failed"; exit failed > 0 }'
