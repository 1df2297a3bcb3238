#!/usr/bin/env bash
# Usage: [KERNELS='NAME...'] [INVOCATIONS=N] benchmarks/kernels/check.sh, from the project's root; or
# `make advice-check` with the same variables.
#
# Asks `bench advise` about each kernel several times, pastes each answer's code into a plain
# program, and times that. targets.jq then judges what was said against what was measured. Exits
# with 1 if a target is missed.
set -euo pipefail
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
read -ra kernels <<<"${KERNELS:-sparse hotspot scale histogram search blocks once between heavy}"

# Where a short loop lies in memory can change its speed by half, so both builds align their loops.
align=-falign-loops=64
cc -O2 -c -o "$work/steal.o" libsteal/steal.c
tbb=()
if c++ -E -x c++ - <<<'#include <tbb/tbb.h>' >/dev/null 2>&1; then tbb=(-ltbb); fi

advice() {
    jq -r "$1 // empty" "$work/advice.json"
}

# plain CONDITION ITEMS: runs the plain program, in the environment that the advice asks for.
plain() {
    env "${environment[@]}" "$work/plain" "$@" "$threads"
}

# speedup CONDITION ITEMS: prints the median speed-up over several processes, and the time of
# sequential code in the median one, as a JSON array. Prints null if there are no ITEMS.
speedup() {
    local process processes=7
    [[ $1 == once ]] && processes=21
    for ((process = 0; process < processes && ${2:-0} > 0; process++)); do
        if [[ $1 == once ]]; then
            echo "$(plain sequential "$2") $(plain advised "$2")"
        else
            plain "$1" "$2"
        fi
    done | jq -Rcs 'split("\n")[:-1] | map(split(" ") | map(tonumber) | [.[0] / .[1], .[0]]) |
        sort | .[length / 2 | floor]'
}

for kernel in "${kernels[@]}"; do
    for ((invocation = 1; invocation <= ${INVOCATIONS:-10}; invocation++)); do
        start=$(date +%s.%N)
        "${BIN:-.}/bench" advise "$here/$kernel.c" --cflags $align --format=json \
            --out "$work/runs.csv" >"$work/advice.json" 2>"$work/log" || {
            cat "$work/log" >&2
            exit 3
        }
        end=$(date +%s.%N)
        jq -r '.code // "sequential(state, items);"' "$work/advice.json" >"$work/advice.inc"
        c++ -std=c++17 -O2 $align -fopenmp -I. -Iworkloads -DKERNEL="\"$kernel.c\"" \
            -DADVICE="\"$work/advice.inc\"" -o "$work/plain" "$here/plain.cpp" "$work/steal.o" "${tbb[@]}"
        mapfile -t environment < <(advice .environment)
        threads=$(advice '.threads // 1')
        jq -c --arg kernel "$kernel" --argjson start "$start" --argjson finish "$end" \
            --argjson hot "$(speedup hot "$(advice .items)")" \
            --argjson once "$(speedup once "$(advice 'select(.code).items')")" \
            --argjson least "$(speedup hot "$(advice 'select(.code).from_items')")" \
            --argjson idle "$(speedup idle "$(advice 'select(.code).from_items_idle')")" \
            '. + {kernel: $kernel, seconds: ($finish - $start), sequential_ns: $hot[1],
                  plain: {hot: $hot[0], once: $once[0], least: $least[0], idle: $idle[0]}}' \
            "$work/advice.json" | tee -a "$work/all.json" | jq -r -L "$here" 'include "targets"; row'
    done
done
jq -rs -L "$here" 'include "targets"; targets' "$work/all.json" | tee "$work/targets"
! grep -q MISSED "$work/targets"
