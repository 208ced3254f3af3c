#!/bin/sh
# Prints the folder that holds a file of the Sanitizer API or of NVTX. Fails if there is none.
# usage: find-extra.sh TOOLKIT CUDA-MAJOR-VERSION FILE

# Where setup.sh puts NVIDIA's packages.
fetched=${XDG_CACHE_HOME:-$HOME/.cache}/gpucct/extras-$2

for root in "$1/compute-sanitizer" "$1" "$fetched"; do
    for folder in "$root" "$root/include" "$root/lib64" "$root/lib"; do
        if [ -n "$1" ] && [ -f "$folder/$3" ]; then
            echo "$folder"
            exit 0
        fi
    done
done
exit 1
