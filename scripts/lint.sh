#!/bin/sh
# `make lint` runs this, with the compiler's flags as its arguments. The code is kept clean under
# LLVM 14; CLANG_FORMAT and CLANG_TIDY name other versions of the tools.
set -eu

files() {
    find .ci benchmarks commands examples generator grader harness libsteal libsudoku profiler scripts \
        strategies support tests workloads -name "$1" -print0
}

status=0
{ files '*.[ch]' && files '*.cpp'; } | xargs -0 "${CLANG_FORMAT:-clang-format}" --dry-run --Werror || status=1
files '*.sh' | xargs -0 shellcheck --external-sources .ci/run || status=1
files '*.c' | xargs -0 -P "$(nproc)" -I {} "${CLANG_TIDY:-clang-tidy}" --quiet {} -- \
    -fno-caret-diagnostics "$@" || status=1
files '*.cpp' | xargs -0 -P "$(nproc)" -I {} "${CLANG_TIDY:-clang-tidy}" --quiet {} -- \
    -fno-caret-diagnostics -std=c++17 -fopenmp -I. -Istrategies -Iworkloads || status=1
exit $status
