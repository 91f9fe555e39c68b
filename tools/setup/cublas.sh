#!/bin/sh
# Prints the flags with which nvcc finds cuBLAS, quoted for the shell; add -lcublas to them.
# It is the cuBLAS of nvcc's own toolkit, else NVIDIA's wheel.
# Usage: cublas.sh [--offline]
here=$(dirname "$0") tool=cuBLAS
advice="To supply it yourself, install your CUDA Toolkit's cuBLAS development package."
. "$here/cache.sh"
. "$here/wheels.sh"

# Prints the flags and ends the script, if the first folder has the header and the second the
# library. The program will find the library there again when it runs.
accept() {
    [ -f "$1/cublas_v2.h" ] && [ -f "$2/libcublas.so" ] || return
    search=-rpath=$2
    case $2 in *[\ \']*) search="\"$search\"" ;; esac # nvcc hands this one to a second shell
    printf '%s %s -Xlinker %s\n' "$(quoted "-I$1")" "$(quoted "-L$2")" "$(quoted "$search")"
    exit 0
}

# shellcheck disable=SC2317 # install_wheels calls it
arrange() { mv nvidia/cu13/* . && ln -s libcublas.so.13 lib/libcublas.so; }

nvcc=$("$here/nvcc.sh" "$@") || exit
toolkit=${nvcc%/bin/*}
for lib in lib64 lib "lib/$(uname -m)-linux-gnu"; do
    accept "$toolkit/include" "$toolkit/$lib"
done

"$nvcc" --version | grep -q 'release 13\.' ||
    fail "$nvcc has none beside it, and the download is for CUDA 13."
install_wheels cublas arrange
accept "$folder/include" "$folder/lib"
fail "$folder is damaged." "Remove it, and run again."
