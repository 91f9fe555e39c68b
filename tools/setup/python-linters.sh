#!/bin/sh
# Prints a folder that holds the pinned ruff and mypy: bin/ruff, and packages for PYTHONPATH.
# Usage: python-linters.sh [--offline]
here=$(dirname "$0") tool="ruff and mypy" ruff=0.17.5 mypy=2.4.1
advice="Only make lint needs them, and it installs them with python3 -m pip."
. "$here/cache.sh"

# shellcheck disable=SC2317,SC2031 # install_once calls it, and sets $stage
install() {
    say "$tool: not installed. Downloading $size into $folder"
    python3 -m pip install --quiet --target "$stage/tree" "ruff==$ruff" "mypy==$mypy" ||
        fail "pip could not install them."
}

python=$(python3 -c 'import sys; print(sys.implementation.cache_tag)') || fail "they need python3."
install_once "$cache/ruff-$ruff-mypy-$mypy-$python-$(uname -m)" "about 30 MB" install
printf '%s\n' "$folder"
