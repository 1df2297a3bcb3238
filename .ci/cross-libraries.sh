#!/usr/bin/env bash
# Usage: .ci/cross-libraries.sh TRIPLET PREFIX
# Builds Jansson and cmocka for another processor, from the distribution's source packages. Every
# mirror has those, while Ubuntu's usual ones have no arm64 binaries. apt works on private lists,
# so the machine's own set-up stays as it is.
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
"${apt[@]}" source --download-only jansson cmocka

# build NAME OPTION...
build() {
    mkdir "$1"
    tar -xf "$1"_*.orig.tar.?z -C "$1" --strip-components=1
    cmake -S "$1" -B "$1/out" -Wno-dev -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$triplet-gcc" \
        -DCMAKE_INSTALL_PREFIX="$work/root" "${@:2}"
    cmake --build "$1/out" --target install
}

build jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON >/dev/null
build cmocka -DWITH_EXAMPLES=OFF -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
mkdir -p "$(dirname "$prefix")"
mv -T root "$prefix"
