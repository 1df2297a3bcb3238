#!/usr/bin/env bash
# bench compare. Verdicts are tested on files whose times are written here, never on a clock.
# shellcheck source=tests/shell.sh
. tests/shell.sh

# timed FILE NS [SPREAD]: the runs of base.csv, each with that time, spread by trial in percent.
timed() {
    [[ -e base.csv ]] || bench --strategy=seq,split --n 24 --trials 12 --out base.csv >/dev/null
    awk -F, -v OFS=, -v ns="$2" -v spread="${3:-1}" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR > 1 { $at["wall_ns"] = ns * (1 + spread / 100 * ($at["trial"] - 6.5) / 6.5) }
        1' base.csv >"$1"
}

test_a_large_slowdown_fails_and_the_reverse_passes() {
    timed old.csv 1000
    timed new.csv 3000
    exits 1 bench compare old.csv new.csv
    has out 'seq .* 1\.00 us +3\.00 us +3\.00 .* slower$'
    has out '2 slower'
    exits 0 bench compare new.csv old.csv
    has out '2 faster'
    exits 0 bench compare old.csv new.csv --threshold 300
}

test_a_change_within_the_drift_is_inconclusive() {
    timed old.csv 1000
    timed new.csv 1500
    exits 0 bench compare old.csv new.csv
    has out '2 inconclusive'
    exits 1 bench compare old.csv new.csv --drift 5
    exits 0 bench compare old.csv old.csv --drift 5
    has out '2 the same'
}

test_scattered_trials_give_no_verdict() {
    timed old.csv 1000 99
    timed new.csv 2000 99
    exits 0 bench compare old.csv new.csv
    has out '2 inconclusive'
}

test_a_case_that_no_longer_finishes_does_not_pass() {
    timed old.csv 1000
    sed -E 's/,ok(,|$)/,timeout\1/; 1s/,timeout,/,ok,/' old.csv >new.csv
    exits 3 bench compare old.csv new.csv
    has out '2 unfinished'
}

test_too_few_trials_and_stored_warnings_are_told() {
    bench --strategy=split --threads 1,3 --n 2 --out few.csv >/dev/null
    jq '.context.warnings = ["It was busy."]' few.json >edited && mv edited few.json
    exits 0 bench compare few.csv few.csv
    has err '2 cases had too few trials.* 6 or more'
    same "$(grep -c 'It was busy' err) $(grep -c 'too few' err)" "1 1"
    has out 'split threads=[13]'
}

test_cases_of_one_side_are_listed_and_other_machines_noticed() {
    bench --strategy=seq,split --n 6 --out old.csv >/dev/null
    bench --strategy=seq,spec --n 6 --out new.csv >/dev/null
    exits 0 bench compare old.summary.csv new.csv --drift 1000000
    has out 'split .* only in old'
    has out 'spec .* only in new'
    lacks err 'machines differ'
    jq '.context.cpu = "another"' old.json >edited && mv edited old.json
    exits 0 bench compare old.csv new.csv --drift 1000000
    has err 'machines differ.* Old: another\. New: '
}

test_a_file_that_a_spreadsheet_saved_again_still_reads() {
    timed old.csv 1000.5
    timed new.csv 3000
    bench compare old.csv new.csv >expected || true
    { printf '\xef\xbb\xbf' && sed 's/,/";"/g; s/^/"/; s/$/"\r/; s/\./,/g' old.csv; } >saved.csv
    exits 1 bench compare saved.csv new.csv
    cmp out expected
}

# without COLUMN FILE
without() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i }
        { line = ""; for (i = 1; i <= NF; i++) if (i != at) line = line "," $i; print substr(line, 2) }' "$2"
}

test_a_file_that_was_tidied_by_hand_still_reads() {
    timed old.csv 1000
    timed new.csv 3000
    bench compare old.csv new.csv >expected || true
    sed -e '1s/.*/\U&/' -e 's/,/, /g; s/$/ /' -e '3s/^/   \n/' old.csv >tidied.csv
    exits 1 bench compare tidied.csv new.csv
    cmp out expected
}

test_a_case_that_crashes_or_is_wrong_does_not_pass() {
    local measure=(bench --strategy="seq,$FIXTURES/faulty.so" --n 6)
    "${measure[@]}" --out good.csv >/dev/null
    bench --strategy=seq --n 6 --out seq.csv >/dev/null
    FAULT=crash exits 3 "${measure[@]}" --out crashed.csv
    FAULT=lose exits 1 "${measure[@]}" --out wrong.csv
    cp crashed.csv alone.csv
    # As release 1 wrote it: only the summary shows the failure.
    without asked_threads crashed.csv | grep -v ',failed' >first.csv
    without asked_threads crashed.summary.csv >first.summary.csv
    for new in alone.csv first.csv crashed.summary.csv; do
        exits 3 bench compare good.csv $new --threshold 1000000
        has out 'faulty.so .* failed .* unfinished$'
    done
    exits 3 bench compare crashed.csv crashed.csv --threshold 1000000
    exits 1 bench compare seq.csv wrong.csv --threshold 1000000
    has out 'faulty.so .* wrong$'
}

test_files_with_no_case_in_common_are_refused() {
    bench --strategy=seq --n 1 --out a.csv >/dev/null
    bench --strategy=seq --size 4 --n 1 --out b.csv >/dev/null
    exits 2 bench compare a.csv b.csv
    has err 'no case in common'
}

test_cases_match_by_what_was_asked_for() {
    local measure=(bench --strategy=omp --wait=sleep --n 1)
    matches() {
        exits 0 bench compare "$1" "$2"
        has out '^Of 1 case'
    }
    "${measure[@]}" --threads 3 --out three.csv >/dev/null
    OMP_THREAD_LIMIT=1 "${measure[@]}" --threads 3 --out lowered.csv >/dev/null
    matches three.csv lowered.csv
    "${measure[@]}" --out all.csv >/dev/null
    taskset -c "$(allowed_cpus | sed -n 1p)" "${measure[@]}" --out one.csv >/dev/null
    matches all.csv one.csv
    "${measure[@]}" --threads 1 --out asked.csv >/dev/null
    exits 2 bench compare asked.csv lowered.csv
    for column in workload size cancel batch grain_ns threads pin schedule gap_us; do
        without $column all.csv >older.csv
        matches older.csv all.csv
    done
}

test_a_damaged_file_is_refused_with_its_line() {
    timed old.csv 1000
    : >empty.csv
    refuses 'empty.csv:1: .*empty' bench compare old.csv empty.csv
    printf 'name,iterations\nBM_sort,10\n' >other.csv
    refuses 'other.csv:1: .*not a result file' bench compare other.csv old.csv
    head -n 5 old.csv | sed '$s/,ok.*/,o/' | head -c -1 >word.csv
    refuses 'word.csv:5: .*cut short' bench compare old.csv word.csv
    head -n 5 old.csv | head -c -30 >field.csv
    refuses 'field.csv:5: .*cut short' bench compare old.csv field.csv
    head -n 5 base.csv >lines.csv && cp base.json lines.json
    refuses 'lines.csv:[0-9]+: .*cut short' bench compare old.csv lines.csv
    refuses 'missing.csv' bench compare old.csv missing.csv
    refuses 'two CSV files' bench compare old.csv
}

test_against_takes_turns_until_each_verdict_is_clear() {
    export TMPDIR=$PWD/temporary && mkdir temporary
    exits 0 bench compare --against "$(command -v bench)" --strategy=seq,split --n 40 --threshold 1000000
    has out '^Of 2 cases: 2 the same'
    same "$(ls -A temporary)" ""
    [[ ! -e results ]]
    # Only the old side runs without the fault.
    printf '#!/bin/sh\nFAULT= exec bench "$@"\n' >sound && chmod +x sound
    FAULT=crash exits 3 bench compare --against ./sound --strategy="$FIXTURES/faulty.so" --n 1
    FAULT=lose exits 1 bench compare --against ./sound --strategy="$FIXTURES/faulty.so" --n 1
}

test_stalls_fail_a_case_whose_median_is_the_same() {
    timed old.csv 1000
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } 1
        NR > 1 && $at["run"] == 2 { $at["run"] = 3; $at["wall_ns"] = 1e6; print }' old.csv >new.csv
    exits 1 bench compare old.csv new.csv
    has out '2 slower in total'
}

test_against_refuses_what_is_no_benchmark() {
    refuses 'cannot run' bench compare --against ./missing
    refuses 'left no results' bench compare --against "$(type -P true)" --strategy=seq --n 1
}

# SIGCONT would cancel the stop that a debugger or LeakSanitizer waits for, in the other build.
test_against_does_not_continue_a_build_that_is_running() {
    printf '#!/bin/sh\ntrap "touch continued" CONT\nsleep 0.3\n' >idle && chmod +x idle
    refuses 'left no results' bench compare --against ./idle --strategy=seq --n 1
    [[ ! -e continued ]]
}

# A loop that sleeps for milliseconds is slower than one that does not, on any machine.
test_against_tells_which_build_is_slower() {
    cp "$FIXTURES/watching_loop.so" mine.so
    local options=(--workload=./mine.so --items 4 --strategy=seq --trials 6 --n 6)
    # shellcheck disable=SC2016 # for the inner shell
    printf '#!/bin/sh\nDEED=$OLD_DEED exec bench "$@"\n' >old && chmod +x old
    DEED=sleep OLD_DEED='' exits 1 bench compare --against ./old "${options[@]}"
    has out 'seq .* slower$'
    OLD_DEED='sleep' exits 0 bench compare --against=./old "${options[@]}"
    has out 'seq .* faster$'
}

run_tests
