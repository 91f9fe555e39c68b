#!/bin/sh
# Prints the path of clang-tidy. Releases differ in what they find, so only the pinned one counts.
# Usage: clang-tidy.sh [--offline]
here=$(dirname "$0") tool=clang-tidy release=22
advice="To supply it yourself, install clang-tidy $release."
. "$here/cache.sh"
. "$here/wheels.sh"

for name in "$tool-$release" "$tool"; do
    if "$name" --version 2>/dev/null | grep -q "version $release\."; then
        command -v "$name"
        exit
    fi
done
install_wheels "$tool"
printf '%s\n' "$folder/clang_tidy/data/bin/$tool"
