#!/usr/bin/env bash
# Usage: .ci/cross-libraries.sh TRIPLET PREFIX
# Builds cmocka for another processor, from the distribution's source package. Every mirror has
# that, while Ubuntu's usual ones have no arm64 binaries. apt works on private lists, so the
# machine's own set-up stays as it is.
set -euo pipefail
triplet=$1 prefix=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p sources lists/partial
for file in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
    [[ -e $file ]] || continue
    sed -E '/^deb-src /d; s/^deb /deb-src /; s/^(Types:).*/\1 deb-src/' "$file" \
        >"sources/${file##*/}"
done
apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources"
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --download-only cmocka

mkdir cmocka
tar -xf cmocka_*.orig.tar.?z -C cmocka --strip-components=1
cmake -S cmocka -B out -Wno-dev -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$triplet-gcc" \
    -DCMAKE_INSTALL_PREFIX="$work/root" -DCMAKE_INSTALL_LIBDIR=lib -DWITH_EXAMPLES=OFF >/dev/null
cmake --build out --target install >/dev/null
mkdir -p "$(dirname "$prefix")"
mv -T root "$prefix"
