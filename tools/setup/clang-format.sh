#!/bin/sh
# Prints the path of clang-format. Releases lay code out differently, so only the pinned one counts.
# Usage: clang-format.sh [--offline]
here=$(dirname "$0") tool=clang-format release=14
advice="To supply it yourself, install clang-format $release."
. "$here/cache.sh"
. "$here/wheels.sh"

for name in "$tool-$release" "$tool"; do
    if "$name" --version 2>/dev/null | grep -q "version $release\."; then
        command -v "$name"
        exit
    fi
done
install_wheels "$tool"
printf '%s\n' "$folder/clang_format/data/bin/$tool"
