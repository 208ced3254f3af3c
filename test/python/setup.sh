#!/bin/sh
# Installs the interpreters of interpreters.txt: those of the default set or, with --all, every one.
# usage: setup.sh [--all]
set -euf

here=$(dirname "$0")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpucct

# usage: install_python NAME PACKAGE...
# An environment cannot be moved, so its list of packages is written last, to show that it is whole.
install_python() {
    name=$1
    folder=$cache/python-$name
    shift
    [ "$(cat "$folder/packages.txt" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null || {
        echo "setup: Python $name needs micromamba" >&2
        exit 1
    }
    echo "setup: fetching Python $name into $folder"
    conda=
    pypi=
    for package in "$@"; do
        case $package in
        pypi:*) pypi="$pypi ${package#pypi:}" ;;
        *) conda="$conda $package" ;;
        esac
    done
    rm -rf "$folder"
    # shellcheck disable=SC2086
    micromamba create --quiet --yes --no-pyc --prefix "$folder" --override-channels \
        --channel conda-forge $conda
    # shellcheck disable=SC2086
    [ -z "$pypi" ] || PIP_ROOT_USER_ACTION=ignore "$folder/bin/python" -m pip install --quiet \
        --disable-pip-version-check --only-binary :all: $pypi
    echo "$*" >"$folder/packages.txt"
}

grep -v '^#' "$here/interpreters.txt" | while read -r name set packages; do
    if [ "$set" = default ] || [ "${1:-}" = --all ]; then
        # shellcheck disable=SC2086
        install_python "$name" $packages </dev/null
    fi
done
