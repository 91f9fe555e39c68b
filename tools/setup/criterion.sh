#!/bin/sh
# Prints two lines, quoted for the shell: the flags that compile a Criterion test, and those that
# link it. It is the installed Criterion, else the distribution's package.
# Usage: criterion.sh [--offline]
here=$(dirname "$0") tool=Criterion
advice="To supply it yourself, install Criterion 2.4 (apt calls it libcriterion-dev)."
. "$here/cache.sh"
. "$here/packages.sh"

# Prints the flags and ends the script, if a test builds with them.
accept() {
    complaint=$(printf '#include <criterion/criterion.h>\nTest(a, b) { cr_assert(1); }\n' |
        eval "${CC:-gcc} $1 -x c - $2 -o /dev/null" 2>&1) || return
    printf '%s\n' "$1" "$2"
    exit 0
}

accept "" -lcriterion
if pkg-config --exists criterion 2>/dev/null; then
    lib=$(pkg-config --variable=libdir criterion)
    accept "$(pkg-config --cflags criterion)" \
        "$(pkg-config --libs criterion) -Xlinker $(quoted "-rpath=$lib")"
fi

install_package libcriterion-dev "about 2 MB, after the package lists"
# The old kind of search path, unlike the new, also serves the libraries that Criterion loads.
search="-Wl,--disable-new-dtags -Xlinker $(quoted "-rpath=$libraries")"
accept "-isystem $(quoted "$folder/usr/include")" \
    "$(quoted "-L${libraries%%:*}") $search -lcriterion"
fail "no test builds with the one in $folder:
$complaint" "Remove that folder, and run again."
