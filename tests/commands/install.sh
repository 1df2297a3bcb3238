#!/usr/bin/env bash
# What an installation does to the system around it. .ci/use-installed.sh tests what it installs.
. tests/shell.sh

# The ldconfig of this test searches one folder, and notes each refresh in the file `refreshed`.
test_the_linkers_cache_is_refreshed_only_for_a_folder_that_it_searches() {
    mkdir -p bin "the system/lib" home/lib
    ln -s "the system" link
    cat >bin/ldconfig <<'END'
#!/bin/sh
[ "$*" = "-v -N -X" ] || exec touch refreshed
printf '%s: (from ld.so.conf:1)\n\tlibc.so.6 -> libc.so.6\n' "$PWD/the system/lib"
END
    chmod +x bin/ldconfig
    PATH=$PWD/bin:$PATH
    exits 0 "$ROOT/scripts/refresh-linker-cache.sh" "$PWD/home/lib"
    [[ ! -e refreshed ]]
    for prefix in "the system" link/; do
        exits 0 "$ROOT/scripts/refresh-linker-cache.sh" "$PWD/$prefix/lib"
        rm refreshed
    done
}

# The apt-get of this test only notes its arguments, and its dpkg-query knows only libomp-99-dev.
test_setup_never_lets_apt_remove_a_package() {
    mkdir bin
    printf '#!/bin/sh\necho "$*" >>calls\n' >bin/apt-get
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    cat >bin/dpkg-query <<'END'
#!/bin/sh
case libomp-99-dev in $4) echo installed ;; esac
END
    chmod +x bin/*
    PATH=$PWD/bin:$PATH exits 0 "$ROOT/scripts/setup.sh"
    has calls 'install .*libhwloc-dev'
    has calls 'install .*libtbb-dev'
    lacks calls libomp
    same "$(grep -vc -e --no-remove calls)" 0
}

run_tests
