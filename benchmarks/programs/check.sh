#!/usr/bin/env bash
# Usage: [RUNS=N] benchmarks/programs/check.sh [NAME...], from the project's root; or
# `make program-check`. Asks `bench program` about each program in this folder, and counts how often
# it gives one of the causes after "Answer:" first, at a line that is marked "here". A program that has
# a cure is also built with it, and should then get no cause unless its efficiency is under 85%.
set -euo pipefail
shopt -s extglob
programs=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# build SOURCE OUTPUT [FLAG...]
build() {
    local compiler=cc
    [[ $1 != *.cpp ]] || compiler=c++
    # GCC keeps the vectors of this one.
    [[ $1 != */lost-vectors.c ]] || compiler=clang
    $compiler -O2 -g -pthread -w "${@:3}" -o "$work/$2" "$1" -lm
}

# ask NAME ARGUMENT...: prints the first cause of the last command, its line, and the speed-up.
ask() {
    local threads=()
    [[ $1 != spinning-barrier ]] || threads=(--threads "1,$((2 * $(nproc)))")
    "${BIN:-.}/bench" program "${threads[@]}" --format=json --out "$work/runs.csv" "${@:2}" 2>/dev/null |
        jq -r '.programs[-1] | [if .output == "differs" then "differs" else .causes[0].cause // "none" end,
            .causes[0].line // 0, (.cases[-1].speedup * 100 | round / 100)] | join(" ")' || true
}

for source in "$programs"/@($(IFS='|' && echo "${*:-*}")).c?(pp); do
    name=$(basename "${source%.*}") right=0 said='' baseline=()
    answers=$(sed -n 's/.*Answer: *\(.*\) \*\//\1/p' "$source")
    count=$(grep -q 'pragma omp' "$source" || echo '{threads}')
    build "$source" program -fopenmp
    # Added work shows only beside a build without OpenMP.
    [[ $answers != added_work* ]] || { build "$source" serial && baseline=("$work/serial"); }
    start=$SECONDS
    for ((run = 0; run < ${RUNS:-1}; run++)); do
        read -r cause line speedup < <(ask "$name" "${baseline[@]}" "$work/program $count")
        said+=" $cause:$line"
        [[ " $answers " == *" $cause "* ]] || continue
        [[ $cause == @(none|differs) || $(sed -n "$line{p;q}" "$source") == *'/* here */'* ]] || continue
        right=$((right + 1))
    done
    echo "$name: right in $right of $run, $(((SECONDS - start) / run)) s each, speed-up $speedup;$said"
    grep -q CURE "$source" || continue
    build "$source" cured -fopenmp -DCURE
    for ((run = 0; run < ${RUNS:-1}; run++)); do
        ask "$name" "${baseline[@]}" "$work/cured $count"
    done | awk '{ said = said " " $1 " (" $3 ")" } END { print "  cured:" said }'
done
