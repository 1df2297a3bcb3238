#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing: the project's own, and any that are named
# as arguments. On other systems it prints their names there.
set -eu

required="gcc g++ make libc6-dev libhwloc-dev libjansson-dev libcmocka-dev gnuplot-nox jq $*"
required="$required pkg-config libglib2.0-dev libseccomp-dev libarchive-tools libdw-dev"
optional="libcadical-dev libpthreadpool-dev libtbb-dev libomp-dev"
case "${CC:-}" in *clang*) required="$required clang libomp-dev" ;; esac

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    cat <<'END'
This is not Debian or Ubuntu, so install what is missing yourself:
  dnf:    sudo dnf install gcc gcc-c++ make hwloc-devel jansson-devel libcmocka-devel gnuplot jq \
              pkgconf glib2-devel libseccomp-devel libtsan libasan bsdtar elfutils-devel
  pacman: sudo pacman -S --needed gcc make hwloc jansson cmocka gnuplot jq pkgconf glib2 libseccomp libarchive \
              libelf
  conda:  conda install -c conda-forge c-compiler 'sysroot_linux-64>=2.34' make libhwloc jansson cmocka gnuplot jq \
              pkg-config glib libseccomp libarchive elfutils
Optional, where they are packaged: CaDiCaL (--solver=sat), and pthreadpool, oneTBB and LLVM's libomp
(the strategies pthreadpool, tbb and llvm-omp).
END
    exit 0
fi

# Prints those of the named packages that are not installed.
missing() {
    for package in "$@"; do
        # Any gnuplot will do, and so will any version of LLVM's OpenMP.
        if [ "$package" = gnuplot-nox ] && command -v gnuplot >/dev/null; then continue; fi
        pattern=$package
        if [ "$package" = libomp-dev ]; then pattern='libomp-*dev'; fi
        dpkg-query -W -f '${db:Status-Status}\n' "$pattern" 2>/dev/null | grep -qx installed ||
            printf '%s ' "$package"
    done
}

# Some packages conflict with others, such as two versions of libomp-dev. With --no-remove, apt
# fails instead of removing the one that the user has.
apt() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq --no-remove -o DPkg::Lock::Timeout=120 "$@"
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# shellcheck disable=SC2086 # the lists are meant to split into words
{
    required=$(missing $required)
    optional=$(missing $optional)
    [ -n "$required$optional" ] || exit 0
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        echo "setup: there is no sudo here. As root, run: apt-get install --no-remove $required$optional" >&2
        [ -z "$required" ]
        exit
    fi
    echo "setup: installing $required$optional"
    apt update || echo "setup: going on with the package lists as they are" >&2
    [ -z "$required" ] || apt install -y --no-install-recommends $required
    for package in $optional; do
        apt install -y --no-install-recommends "$package" ||
            echo "setup: going on without $package, which is optional" >&2
    done
}
