#!/bin/sh
# Installs conda-forge's CPU builds of these releases of PyTorch, and prints their interpreters.
# usage: setup.sh RELEASE...
set -eu

cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpucct

for release; do
    folder=$cache/pytorch-$release
    if [ ! -f "$folder/is-complete" ]; then
        command -v micromamba >/dev/null || {
            echo "setup: PyTorch needs micromamba; or name interpreters that have it in PYTORCH_PYTHONS" >&2
            exit 1
        }
        echo "setup: fetching PyTorch $release into $folder" >&2
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "pytorch=$release=cpu*" >&2
        touch "$folder/is-complete"
    fi
    echo "$folder/bin/python"
done
