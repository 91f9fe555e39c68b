#!/bin/sh
# Prints the path of an installed nvcc.
command -v "${NVCC:-nvcc}" || { echo "no nvcc: install CUDA Toolkit 12 or 13" >&2; exit 1; }
