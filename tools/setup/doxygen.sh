#!/bin/sh
# Prints the path of Doxygen: the installed one, else the distribution's package.
# Usage: doxygen.sh [--offline]
here=$(dirname "$0") tool=Doxygen
advice="To supply it yourself, install Doxygen 1.9 or later."
. "$here/cache.sh"
. "$here/packages.sh"

if doxygen --version >/dev/null 2>&1; then
    command -v doxygen
    exit
fi

install_package doxygen "about 65 MB, after the package lists"
if [ ! -x "$folder/doxygen" ]; then # a launcher, which tells it where its libraries are
    launcher=$folder/doxygen.$$
    printf '#!/bin/sh\nLD_LIBRARY_PATH=%s exec %s "$@"\n' \
        "$(quoted "$libraries")" "$(quoted "$folder/usr/bin/doxygen")" >"$launcher"
    chmod +x "$launcher" && mv "$launcher" "$folder/doxygen"
fi
"$folder/doxygen" --version >/dev/null ||
    fail "the one in $folder does not run." "Remove that folder, and run again."
printf '%s\n' "$folder/doxygen"
