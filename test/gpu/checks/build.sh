#!/bin/sh
# Compiles one of the kit's programs, unless an earlier run has left the very same.
# usage: build.sh legacy|per-thread|busy|nccl|cufft
. "$KIT/checks/common.sh"

name=$1
nvcc=$KIT_TOOLKIT/bin/nvcc
[ -x "$nvcc" ] || skip "found no CUDA toolkit with nvcc and CUPTI; set CUDA_HOME"

# usage: with_library NAME ROOT-VARIABLE COMMAND...     adds the flags for that library to COMMAND
with_library() {
    library=$1 header=$1.h variable=$2 root=$(printenv "$2" || true)
    shift 2
    [ -z "$KIT_STANDIN" ] || [ -f "$KIT_STANDIN/lib$library.so" ] || skip "the stand-in has no lib$library"
    if [ -n "$root" ]; then
        set -- "$@" -I"$root/include" -L"$root/lib" -Xlinker "-rpath,$root/lib"
    fi
    # pip's packages have only the name with a version.
    file=-l$library
    for found in "${root:-$KIT_TOOLKIT}"/lib*/"lib$library".so.*; do
        [ -n "$KIT_STANDIN" ] || [ ! -f "$found" ] || file=-Xlinker=$found
    done
    echo "#include <$header>" >present.cpp
    if "$nvcc" -E ${root:+"-I$root/include"} present.cpp 2>&1 >/dev/null | grep -F "$header"; then
        skip "nvcc finds no $header; install the library, or set $variable"
    fi
    "$@" "$file"
}

# Prints what a compile depends on. With -arch=native that includes the GPU, which machine.log names.
inputs() {
    echo "$@" "${CUDA_VISIBLE_DEVICES:-}"
    sed '/^Python/d' "$KIT_RESULTS/machine.log"
    for word; do
        case $word in
        *.cu) cat "$word" "${word%/*}"/*.cuh ;;
        esac
    done
}

compile() {
    if [ -n "$KIT_STANDIN" ]; then
        set -- -L"$KIT_STANDIN" "$@" -cudart none -cudadevrt none \
            -Xlinker "$KIT_STANDIN/libcudart.so,$KIT_STANDIN/libcuda.so"
    elif [ -f "$KIT_TOOLKIT/lib64/stubs/libcuda.so" ]; then
        set -- "$@" -arch=native -Xlinker "$KIT_TOOLKIT/lib64/stubs/libcuda.so"
    else
        set -- "$@" -arch=native -Xlinker -l:libcuda.so.1
    fi
    set -- "$nvcc" -O2 -g -I"$KIT/include" -o "$programs/$name" "$@" -ldl
    stamp=$(inputs "$@" | cksum)
    [ -x "$programs/$name" ] && [ "$stamp" = "$(cat "$programs/$name.stamp" 2>/dev/null)" ] && return
    rm -f "$programs/$name" "$programs/$name.stamp"
    echo "$@"
    "$@" || fail "nvcc failed"
    echo "$stamp" >"$programs/$name.stamp"
}

case $name in
legacy | per-thread) compile --default-stream "$name" "$KIT"/programs/*.cu ;;
busy) compile "$KIT/standalone/busy.cu" ;;
nccl) with_library nccl NCCL_HOME compile "$KIT/standalone/nccl.cu" ;;
cufft) with_library cufft CUFFT_HOME compile "$KIT/standalone/cufft.cu" ;;
esac
