#!/bin/sh
# Compares a profile with a scenario's expected tree, and prints how they differ.
# usage: compare.sh GPUCCT PROFILE EXPECTED-FILE cupti|sanitizer
# Each line of that file has a metric, a folded path and its value. A metric's lines are all of it.
set -eu
export LC_ALL=C

# Leaves out what depends on nvcc's or cuBLAS's release, and the allocation that every run starts with.
tidy() {
    sed -E -e '/^[a-z0-9_]+ main;cudaMallocLogged;/d' \
        -e 's/[^;]+;([^;]*__device_stub_[^;]+;)+(__cudaLaunchKernel_helper;)?(__)?cudaLaunchKernel/<<<>>>/g' \
        -e 's/;(cublas[A-Za-z]+)[^;]*;.*(;<gpu kernel>).* /;\1;...\2 /'
}

# The Sanitizer API does not say which call made a graph's node.
without_origins() {
    if [ "$1" = cupti ]; then cat; else sed -E 's/;<graph node>;.*(;<gpu )/\1/'; fi
}

add_up() {
    awk '{ value = $NF; sub(/ [^ ]*$/, ""); sum[$0] += value }
        END { for (path in sum) printf "%s %.0f\n", path, sum[path] }' | sort
}

without_origins "$4" <"$3" | add_up >"$2.expected"
cut -d ' ' -f 1 "$3" | sort -u | while read -r metric; do
    "$1" export "$2" --format folded --ranges --metric "$metric" | sed "s/^/$metric /"
done | tidy | add_up >"$2.found"
diff "$2.expected" "$2.found"
