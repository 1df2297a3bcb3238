#!/usr/bin/env bash
# Usage: .ci/use-installed.sh PREFIX
# Uses each part of an installation as its user would, from an empty folder.
set -euo pipefail
prefix=$1
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cp examples/{turns,loop}.c .ci/*.{c,cpp} "$work"
cd "$work"

# shellcheck disable=SC2162 # pkg-config escapes a space with a backslash
{
    read -a cflags < <(pkg-config --cflags sudoku-bench)
    read -a libs < <(pkg-config --libs sudoku-bench)
    read -a shared < <(pkg-config --libs libsudoku)
    read -a steal < <(pkg-config --cflags --libs libsteal)
}
cc=(cc -std=c11 -Wall -Wextra -Werror "${cflags[@]}")
cxx=(c++ -std=c++17 -Wall -Wextra -Wpedantic -Werror "${cflags[@]}")

headers=("$prefix"/include/sudoku-bench/{,libsudoku/}*.h)
for header in "${headers[@]}"; do
    "${cc[@]}" -fsyntax-only "$header"
    for standard in 17 20; do "${cxx[@]}" -std=c++$standard -fsyntax-only -x c++ "$header"; done
done
"${cc[@]}" -o client client.c "${libs[@]}"
"${cc[@]}" -shared -fPIC -o client.so client.c "${libs[@]}" -Wl,-z,defs
sudoku-gen --puzzle --seed 1 >puzzle
sudoku solve --format=grid puzzle >solution
./client <puzzle | diff - solution

# The shared library exports the functions that the headers declare, and no others.
"${cc[@]}" -o shared-client client.c "${shared[@]}"
LD_LIBRARY_PATH=$prefix/lib ./shared-client <puzzle | diff - solution
diff <(grep -hoP '^(?!static)[a-z].*?\b\Ksudoku_\w+(?=\()' "${headers[@]}" | sort) \
    <(nm -D --defined-only --format=just-symbols "$prefix/lib/libsudoku.so" | sort)

"${cxx[@]}" -o cxx-client client.cpp "${libs[@]}"
./cxx-client <solution
"${cxx[@]}" -shared -fPIC -pthread -o cxx-strategy.so strategy.cpp
sudoku-bench verify --strategy=./cxx-strategy.so

# libsteal serves C and C++, goes into a shared object, and also builds from its installed source.
warnings=(-Wall -Wextra -Wpedantic -Werror)
cc -std=c11 "${warnings[@]}" -o steal-c steal-client.c "${steal[@]}"
c++ -std=c++17 "${warnings[@]}" -o steal-cxx -x c++ steal-client.c "${steal[@]}"
cc -shared -fPIC -o steal.so steal-client.c "${steal[@]}" -Wl,-z,defs
cc -std=c11 "${warnings[@]}" -pthread -o steal-source -I"$prefix/share/libsteal" steal-client.c \
    "$prefix/share/libsteal/steal.c"
for program in steal-{c,cxx,source}; do "./$program"; done

"${cc[@]}" -shared -fPIC -pthread -o turns.so turns.c
sudoku-bench --strategy=seq,./turns.so --n 12 --trials 6
sudoku-bench plot
grep -l turns plots/*.svg

"${cc[@]}" -shared -fPIC -o loop.so loop.c
"${cxx[@]}" -shared -fPIC -o cxx-loop.so loop.cpp
# Under every strategy of this build, so those that come as modules must load.
sudoku-bench --workload=./loop.so,./cxx-loop.so --items 100 --n 2 --trials 1

# Every option of the commands and subcommands named here is in the page, and roff has no warning.
for command in sudoku-gen 'sudoku solve' sudoku-bench 'sudoku-bench verify'; do
    LC_ALL=C MANWIDTH=200 man --warnings -M "$prefix/share/man" "${command% *}" 2>warnings >page
    diff /dev/null warnings
    $command --help | grep -oE '^  --[a-z]+' | while read -r option; do
        grep -qE -e "^ +$option\b" page
    done
done
