#!/usr/bin/env bash
# Usage: .ci/use-installed.sh PREFIX
# Uses each part of an installation as its user would, from an empty folder.
set -euo pipefail
prefix=$1
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cp examples/turns.c tests/release1/client.c "$work"
cd "$work"

# shellcheck disable=SC2162 # pkg-config escapes a space with a backslash
{
    read -a cflags < <(pkg-config --cflags sudoku-bench)
    read -a libs < <(pkg-config --libs sudoku-bench)
}
cc=(cc -std=c11 -Wall -Wextra -Werror "${cflags[@]}")

for header in "$prefix"/include/sudoku-bench/libsudoku/*.h; do
    "${cc[@]}" -fsyntax-only "$header"
done
"${cc[@]}" -o client client.c "${libs[@]}"
"${cc[@]}" -shared -fPIC -o client.so client.c "${libs[@]}" -Wl,-z,defs
sudoku-gen --puzzle --seed 1 >puzzle
sudoku solve --format=grid puzzle >solution
./client <puzzle | diff - solution

"${cc[@]}" -shared -fPIC -pthread -o turns.so turns.c
sudoku-bench --strategy=seq,./turns.so --n 12 --trials 6
sudoku-bench plot
grep -l turns plots/*.svg

# Every option of the commands and subcommands named here is in the page, and roff has no warning.
for command in sudoku-gen 'sudoku solve' sudoku-bench 'sudoku-bench verify'; do
    LC_ALL=C MANWIDTH=200 man --warnings -M "$prefix/share/man" "${command% *}" 2>warnings >page
    diff /dev/null warnings
    $command --help | grep -oE '^  --[a-z]+' | while read -r option; do
        grep -qE -e "^ +$option\b" page
    done
done
