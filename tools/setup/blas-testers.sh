#!/bin/sh
# Prints two lines: the folder of Netlib's BLAS testers, and the search path for their libraries.
# They are the installed ones, else the distribution's package.
# Usage: blas-testers.sh [--offline]
here=$(dirname "$0") tool="BLAS testers"
advice="To supply them yourself, install libblas-test, or set BLAS_TESTERS to their folder."
. "$here/cache.sh"
. "$here/packages.sh"

# Prints the first folder that has them, and ends the script. Netlib's own BLAS lies there too, and
# goes first in the search path: the C testers use a variable that other BLAS libraries lack.
accept() {
    for found; do
        [ -x "$found/xblat3s" ] || continue
        printf '%s\n' "$found" "$found${libraries:+:$libraries}"
        exit 0
    done
}

libraries=
accept "${BLAS_TESTERS:-/nonexistent}" /usr/lib/*-linux-*/blas
install_package libblas-test "about 1 MB, after the package lists"
for blas in /usr/lib/*-linux-*/blas; do libraries=$libraries:$blas; done
accept "$folder"/usr/lib/*-linux-*/blas
fail "$folder is damaged." "Remove it, and run again."
