#!/bin/sh
# Makes every form of module that driver.cpp loads:  driver_modules.sh FOLDER
set -eu
folder=${1:?name a folder for the modules}
source=$(dirname "$0")/driver_kernels.cu
compile() { "${NVCC:-nvcc}" -arch=sm_90 "$@"; }

compile -ptx -lineinfo -DPART=0 "$source" -o "$folder/whole.ptx"
compile -ptx -lineinfo -DPART=1 -rdc=true "$source" -o "$folder/one.ptx"
compile -ptx -lineinfo -DPART=2 -rdc=true "$source" -o "$folder/two.ptx"
cd "$folder"
sed -i -E 's/[_a-zA-Z0-9]*4sign/sign/' one.ptx two.ptx # as NVVM leaves such names
sed '/\.loc\s/d; /\.file/,$d' whole.ptx >bare.ptx
compile -cubin -lineinfo whole.ptx
compile -fatbin whole.ptx
compile -cubin bare.ptx
compile -cubin -rdc=true -lineinfo one.ptx two.ptx
compile -cubin -dlink one.cubin two.cubin -o parts.cubin
