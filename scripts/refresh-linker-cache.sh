#!/bin/sh
# Usage: scripts/refresh-linker-cache.sh FOLDER
# Runs ldconfig if FOLDER is one in which the dynamic linker looks for libraries. An installation
# anywhere else leaves the system alone.
set -eu
PATH=$PATH:/sbin

# With these options ldconfig changes nothing, and lists each folder as "FOLDER: (from FILE)".
ldconfig -v -N -X 2>/dev/null | sed -n 's|^\(/[^:]*\):.*|\1|p' | while IFS= read -r searched; do
    [ "$(realpath -m "$searched")" = "$(realpath -m "$1")" ] || continue
    ldconfig || echo "Run ldconfig as root, so that programs see the change in $1." >&2
    break
done
