#!/usr/bin/env bash
# Usage: soak.sh THREADS CHECKS REPAIRS [STRATEGY...]
# Runs tests/soak.c for each strategy, on one CPU and on two, beside a busy process.
set -u
. tests/shell.sh

chosen=("${@:4}")
((${#chosen[@]})) || mapfile -t chosen < <(strategies)
failures=0

while :; do :; done &
busy=$!
trap 'kill "$busy"' EXIT

for count in 1 2; do
    ((count <= $(allowed_cpus | wc -l))) || break
    cpus=$(allowed_cpus | sed -n "1,${count}p" | paste -sd,)
    echo "With CPUs $cpus:"
    taskset -pc "$cpus" "$busy" >/dev/null
    for strategy in "${chosen[@]}"; do
        threads=$1
        # Its threads never yield, so two on one CPU spend a time slice on every run.
        [[ $strategy != pthreadpool ]] || threads=$count
        OMP_CANCELLATION=true taskset -c "$cpus" \
            "$BUILD/tests/soak" "$strategy" "$threads" "$2" "$3" && continue
        echo "  $strategy FAILED, with exit status $? (142 is a hang)"
        failures=$((failures + 1))
    done
done
((failures == 0))
