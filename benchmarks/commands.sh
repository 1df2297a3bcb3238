#!/usr/bin/env bash
# Times every format of gen and of sudoku's commands on grids, and `bench plot`, and prints a table.
# `make command-times` runs it from the project's root.
#
# Usage: benchmarks/commands.sh [FOLDER]
#
# FOLDER holds another build, whose times are set beside these. COUNT is the number of 9x9 grids in
# a large file (default 20000). Each time is the least of up to 20 runs, with the output discarded.
# The builds take turns, and a row gets no more runs once it has used ROW_MS (default 250).
set -euo pipefail

builds=("${BIN:-.}" "${@:1:1}")
count=${COUNT:-20000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# time_once COMMAND...: runs it, and sets `took` to its time in microseconds. If it fails, `took` is
# 0 and its message is shown. A status of 1 from `check` only says that a grid is invalid.
time_once() {
    local start=${EPOCHREALTIME//[.,]/} status=0
    "$@" >/dev/null 2>"$scratch/errors" || status=$?
    took=$((${EPOCHREALTIME//[.,]/} - start))
    if [[ $status != 0 && "$2 $status" != "check 1" ]]; then
        echo "$1 failed: $(tail -n 1 "$scratch/errors")" >&2
        took=0
    fi
}

# row JOB INPUT COMMAND...: times the command in each build, and prints one row of the table.
row() {
    local least=() spent=0 run build
    for ((run = 0; run < 20 && (run == 0 || spent < ${ROW_MS:-250} * 1000); run++)); do
        for build in "${!builds[@]}"; do
            [[ ${least[build]:-} != 0 ]] || continue
            [[ $3 != bench ]] || rm -rf "$scratch/plots" # so that no earlier figure is reused
            time_once "${builds[build]}/$3" "${@:4}"
            spent=$((spent + took))
            least[build]=$((run == 0 || took < least[build] ? took : least[build]))
        done
    done
    LC_ALL=C awk -v job="$1" -v input="$2" -v this="${least[0]}" -v other="${least[1]:-}" '
        function ms(time) { return time ? sprintf("%.1f", time / 1000) : "failed" }
        BEGIN {
            printf "%-40s %-24s %9s", job, input, ms(this)
            if (other != "")
                printf " %9s %6s", ms(other), this && other ? sprintf("%.2f", this / other) : "-"
            print ""
        }'
}

# time_grids SIZE COUNT FORMAT...: times each command in these formats, on that many grids.
time_grids() {
    local input="$2 of ${1}x$1" grids=(--size "$1" --count "$2" --seed 1) format job
    local valid=$scratch/valid invalid=$scratch/invalid puzzles=$scratch/puzzles
    "${builds[0]}/gen" "${grids[@]}" --format=line >"$valid" 2>/dev/null
    "${builds[0]}/gen" "${grids[@]}" --format=line --invalid 3 >"$invalid" 2>/dev/null
    # Puzzles are slow to make, so a few are repeated.
    "${builds[0]}/gen" --size "$1" --count $((($2 + 99) / 100)) --seed 1 --difficulty=easy \
        --format=line 2>/dev/null | awk -v count="$2" '{ puzzle[NR] = $0 }
        END { for (i = 0; i < count; i++) print puzzle[i % NR + 1] }' >"$puzzles"

    for format in "${@:3}"; do
        format=--format=$format
        row "gen $format" "$input" gen "${grids[@]}" "$format"
        row "convert $format" "$input" sudoku convert "$format" "$puzzles"
        row "solve $format" "$input" sudoku solve "$format" "$puzzles"
        for job in check repair; do
            # A report makes threads for each grid by default, which on a large file would hide all
            # else. So one grid gets the default strategy, and many get seq.
            local options=("$format")
            [[ $2 == 1 ]] || options+=(--strategy=seq)
            row "$job ${options[*]}" "$input, invalid" sudoku $job "${options[@]}" "$invalid"
            if [[ $2 != 1 && $format == --format=line ]]; then
                row "$job $format" "$input, invalid" sudoku $job "$format" "$invalid"
            elif [[ $2 != 1 && $job == check && $format =~ text|json ]]; then
                row "$job ${options[*]}" "$input, valid" sudoku $job "${options[@]}" "$valid"
            fi
        done
    done
}

printf '%-40s %-24s %9s' command grids ms
((${#builds[@]} == 1)) || printf ' %9s %6s' 'other ms' ratio
echo
time_grids 9 1 text json line grid csv tsv c
time_grids 9 "$count" text json line grid csv tsv c
time_grids 16 $(((count + 19) / 20)) text json line
ROW_MS=0 row "bench plot" "reference results" bench plot --from results/reference --to "$scratch/plots"
