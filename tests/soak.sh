#!/usr/bin/env bash
# Usage: soak.sh SECONDS BUSY THREADS CHECKS REPAIRS [STRATEGY...]
# Runs tests/soak.c for each strategy, first on one CPU and then on two. Unless BUSY is 0, a busy
# process competes for those CPUs. Each soak gets an equal share of the time that is left, so when
# one reaches its counts early, the later ones get the time that it saved.
set -u
. tests/shell.sh

if [[ "${*:1:5} " =~ ^((0|[1-9][0-9]*)\ ){5}$ ]]; then
    seconds=$1 with_busy=$2 most_threads=$3 checks=$4 repairs=$5 chosen=("${@:6}")
else
    echo "SOAK_SECONDS, SOAK_BUSY, SOAK_THREADS, SOAK_CHECKS and SOAK_REPAIRS must be" \
        "whole numbers" >&2
    exit 2
fi

now_ms() {
    date +%s%3N
}

deadline=$(($(now_ms) + seconds * 1000))
((${#chosen[@]})) || mapfile -t chosen < <(strategies)
most_cpus=$(allowed_cpus | sed -n 1,2p | wc -l)
soaks_left=$((most_cpus * ${#chosen[@]}))
failures=0

if ((with_busy)); then
    while :; do :; done &
    busy=$!
    trap 'kill "$busy"' EXIT
fi

for ((count = 1; count <= most_cpus; count++)); do
    cpus=$(allowed_cpus | sed -n "1,${count}p" | paste -sd,)
    echo "With CPUs $cpus:"
    ((!with_busy)) || taskset -pc "$cpus" "$busy" >/dev/null
    for strategy in "${chosen[@]}"; do
        threads=$most_threads
        # pthreadpool's threads never yield, so two on one CPU would spend a whole time slice on
        # every run.
        [[ $strategy != pthreadpool ]] || threads=$count
        share_ms=$(((deadline - $(now_ms)) / soaks_left--))
        OMP_CANCELLATION=true taskset -c "$cpus" \
            "$BUILD/tests/soak" "$strategy" "$threads" "$checks" "$repairs" "$share_ms" && continue
        echo "  $strategy FAILED, with exit status $? (142 is a hang)"
        failures=$((failures + 1))
    done
done
((failures == 0))
