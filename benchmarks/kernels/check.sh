#!/usr/bin/env bash
# Usage: benchmarks/kernels/check.sh [KERNEL...], from the project's root; or `make advice-check`.
# Asks `bench advise` about each kernel, pastes the code that it gives into a plain program, and sets
# what it said beside what that program measures.
set -euo pipefail
kernels=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
(($#)) || set -- sparse hotspot scale histogram search blocks

# Where a short loop lies in memory can change its speed by half, so both builds align their loops.
flags=(-O2 -falign-loops=64)
cc -O2 -c -o "$work/steal.o" libsteal/steal.c
row='%-10s %-20s %7s | %5s %6s %7s | %9s %9s | %9s %9s\n'
# shellcheck disable=SC2059 # the format is shared with the rows
printf "$row" kernel advice seconds said pasted 'by hand' 'said hot' 'plain hot' 'said idle' 'plain idle'
for kernel; do
    cc "${flags[@]}" -shared -fPIC -Iworkloads -o "$work/loop.so" "$kernels/$kernel.c"
    start=$SECONDS
    "${BIN:-.}/bench" advise "$work/loop.so" --format=json --out "$work/runs.csv" >"$work/advice.json" 2>"$work/log"
    seconds=$((SECONDS - start))
    jq -r '.code // "sequential(state, items);"' "$work/advice.json" >"$work/advice.inc"
    c++ -std=c++17 "${flags[@]}" -fopenmp -I. -Iworkloads -DKERNEL="\"$kernel.c\"" -DADVICE="\"$work/advice.inc\"" \
        -o "$work/plain" "$kernels/plain.cpp" "$work/steal.o" -ltbb
    read -r pasted by_hand hot idle < <("$work/plain")
    read -r advice said said_hot said_idle < <(jq -r '[([.strategy, .schedule, .chunk] | map(values) |
        join(",")), ((.speedup // 1) * 100 | round / 100), .from_items, .from_items_idle] |
        map(tostring) | join(" ")' "$work/advice.json")
    # shellcheck disable=SC2059
    printf "$row" "$kernel" "$advice" "$seconds" "$said" "$pasted" "$by_hand" "$said_hot" "$hot" "$said_idle" "$idle"
done
