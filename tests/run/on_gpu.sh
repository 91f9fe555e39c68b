#!/bin/sh
# Runs the stand-ins' tests against NVIDIA's own libraries:  on_gpu.sh FOLDER
# `make test-stand-ins-gpu` builds them there. One's failure does not stop the others.
set -u
built=${1:?name the folder of the programs}
status=0

run() {
    printf '%s: ' "$*"
    program=$1
    shift
    timeout 60 "$built/$program" "$@" || { echo "it ended with status $?"; status=1; }
}

for name in cublas cublaslt device device_runtime memory textures; do
    run $name
done
run cublaslt descriptors
run cublaslt refusals
run driver "$built"
exit $status
