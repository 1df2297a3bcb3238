#!/usr/bin/env bash
# Tests libsteal as a user builds it, with no special flags, under a loop that is written in C++.
. tests/shell.sh

test_no_helper_outlives_an_item_that_throws_or_ends_its_thread() {
    command -v c++ >/dev/null || skip 'there is no C++ compiler'
    ulimit -c 0
    cc -std=c11 -O2 -c "$ROOT/libsteal/steal.c"
    c++ -std=c++17 -o loop -I"$ROOT" "$ROOT/tests/harness/leaving_loop.cpp" steal.o -pthread
    for thread in caller helper; do
        exits 0 ./loop catch $thread
        exits 134 ./loop throw $thread
        has err 'thrown by an item'
    done
    exits 0 ./loop exit caller
    exits 134 ./loop exit helper
    has err libsteal
}

run_tests
