#!/bin/sh
# Installs the clients of versions.txt that come from PyPI, each into a virtual environment.
# usage: setup.sh [--all | --debian]
# With --debian it only prints the Debian packages of the others. Without --all it leaves out
# numba-cuda, which takes 800 MB.
set -eu

here=$(dirname "$0")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpucct

# usage: packages REGISTRY [CLIENT]
packages() {
    awk -v registry="$1" -v client="${2:-}" '!/^#/ && $2 == registry && (!client || $1 == client) {
        for (i = 3; i <= NF; i++) print $i
    }' "$here/versions.txt"
}

# Compiled modules suit one release of Python, which names the folder.
install_client() (
    folder=$cache/$1-$(python3 -c 'import sys; print(sys.implementation.cache_tag)')
    wanted=$(packages pypi "$1")
    [ "$(cat "$folder/packages.txt" 2>/dev/null)" != "$wanted" ] || exit 0
    echo "setup: fetching $1 into $folder"
    mkdir -p "$cache"
    draft=$(mktemp -d "$cache/fetching.XXXXXX")
    trap 'rm -rf "$draft"' EXIT
    python3 -m venv --without-pip "$draft/venv"
    echo "$wanted" >"$draft/venv/packages.txt"
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-warn-conflicts --no-compile \
        --disable-pip-version-check --only-binary :all: -r "$draft/venv/packages.txt" \
        --target "$(echo "$draft"/venv/lib/python*/site-packages)"
    rm -rf "$folder"
    mv -T "$draft/venv" "$folder"
)

if [ "${1:-}" = --debian ]; then
    packages debian
    exit
fi
install_client tinygrad
install_client cuda-bindings
[ "${1:-}" != --all ] || install_client numba-cuda
