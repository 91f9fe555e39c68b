#!/bin/sh
# Prints the include folder of CUTLASS, from NVIDIA's wheel. The tests that use it expect this one
# release, so an installed copy does not count. Its helpers are in ../tools/util/include.
# Usage: cutlass.sh [--offline]
here=$(dirname "$0") tool=CUTLASS
advice="Only the heavy tests need it."
. "$here/cache.sh"
. "$here/wheels.sh"

install_wheels cutlass
printf '%s\n' "$folder/cutlass_library/source/include"
