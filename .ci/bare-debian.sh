#!/usr/bin/env bash
# Usage: .ci/bare-debian.sh TARBALL
# Does what a new user does: unpacks the tarball on a bare Debian 13, in a path with a space, and
# runs `make setup test`. The system has only make added, so this also proves that `setup` installs
# all that the build and the tests need.
set -euo pipefail
tarball=$(realpath "$1")
suite=trixie

# Every mount is made in these namespaces, and so is gone when they end, as is every process.
isolated=(unshare --mount --pid --fork --kill-child)
as_root=()
((EUID == 0)) || as_root=(sudo)

# test_in ROOT: makes the system in that empty folder, and tests there. It must run in the namespaces.
test_in() {
    local root=$1 source='/home/a student/sudoku bench' mirrors
    # On Ubuntu apt knows no mirror of Debian, and debootstrap then uses its own default.
    # shellcheck disable=SC2016 # apt expands this
    mapfile -t mirrors < <(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian')
    # The system is thrown away, so dpkg need not wait for the disk.
    mkdir -p "$root"/etc/{dpkg/dpkg.cfg.d,apt/apt.conf.d}
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
    debootstrap --variant=minbase --include=make "$suite" "$root" "${mirrors[@]:0:1}"
    apt-config dump Acquire::{http,https,Check-Date,Check-Valid-Until} >"$root/etc/apt/apt.conf.d/host"

    mount -t proc proc "$root/proc"
    mount --rbind /sys "$root/sys"
    mount --rbind /dev "$root/dev"
    mount -t tmpfs tmpfs "$root/dev/shm"
    mkdir -p "$root$source"
    tar -xf "$tarball" -C "$root$source" --strip-components=1
    local inside=(chroot "$root" env -i -C "$source" PATH=/usr/sbin:/usr/bin:/usr/local/bin HOME=/root)
    "${inside[@]}" make setup test
    # Only here may a test install into the system, and see that the linker then finds the library.
    "${inside[@]}" make install >/dev/null
    "${inside[@]}" ldconfig -p | grep -F /usr/local/lib/libsudoku.so.1 >/dev/null
}

if ! why=$("${as_root[@]}" "${isolated[@]}" --mount-proc chroot / true 2>&1); then
    echo "SKIPPED: this machine allows no chroot with mounts of its own ($why)"
    exit 0
fi

root=$(mktemp -d)
trap '"${as_root[@]}" rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root" # apt downloads as a user of its own
"${as_root[@]}" "${isolated[@]}" --mount-proc bash -euo pipefail -c \
    "$(declare -p tarball suite root; declare -f test_in); test_in \"\$root\""
