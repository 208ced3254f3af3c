#!/bin/sh
# Installs what gpucct's build, tests and demo need and this machine lacks.
# If it installs anything, it removes the file that its argument names, so that configure runs again.
# With --cuda-12 it only fetches the headers and libraries of that release, and prints their folder.
# With --clients it only installs the real programs that `make check-clients` runs.
# With --packages it only installs those of the Debian packages that follow.
set -eu

here=$(dirname "$0")
stamp=${1:-}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpucct

debian_packages="gcc g++ gfortran clang libclang-rt-dev make autoconf automake libtool pkg-config
    binutils python3 clang-format clang-tidy shellcheck pyflakes3
    libunwind-dev libdw-dev libiberty-dev libunistring-dev libjansson-dev zlib1g-dev libzstd-dev
    libncurses-dev libpapi-dev papi-tools check ocl-icd-opencl-dev pocl-opencl-icd clpeak
    clblast-tests patchelf time cmake openmpi-bin libopenmpi-dev golang-go graphviz chromium tmux
    libjemalloc2 libtcmalloc-minimal4 libpython3-dev libtrilinos-kokkos-dev libboost-context-dev
    lld dwz"

# The parts of CUDA 13.0 that have the compilers, the headers and CUPTI.
nvidia_packages="nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
    nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 nvidia-cuda-cupti==13.0.85
    nvidia-cuda-nvrtc==13.0.88"
extras_13="nvidia-cuda-sanitizer-api==13.0.85 nvidia-nvtx==13.0.85"
extras_12="nvidia-cuda-sanitizer-api-cu12==12.4.127 nvidia-nvtx-cu12==12.4.127"
headers_12="nvidia-cuda-nvcc-cu12==12.4.131 nvidia-cuda-runtime-cu12==12.4.127
    nvidia-cuda-cupti-cu12==12.4.127"

is_debian() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

configure_again() {
    [ -z "$stamp" ] || rm -f "$stamp"
}

install_missing() {
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    echo "setup: installing$missing"
    as_root=
    if [ "$(id -u)" != 0 ]; then
        as_root=sudo
        command -v sudo >/dev/null || {
            echo "setup: no sudo here; ask an administrator for: apt-get install$missing" >&2
            exit 1
        }
    fi
    $as_root apt-get update -qq || echo "setup: going on with the package lists that are here" >&2
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        ${apt_options:-} $missing >/dev/null || return
    configure_again
}

# Any release will do, so the user's own stay.
virtual_machines() {
    command -v node >/dev/null || echo nodejs
    command -v javac >/dev/null || echo default-jdk-headless
}

list_needs() {
    cat <<'EOF'
setup: this is not Debian or Ubuntu, so no system packages were installed. gpucct needs:

  to build      a C compiler, GNU make, autoconf, automake, libtool, pkg-config, and the
                development files of libunwind, elfutils (libdw), libiberty (binutils),
                libunistring, Jansson, zlib, zstd and ncurses
  for PAPI      PAPI 7 with its sde component, and its tools
  for MPI       the development files of an MPI, for merge --mpi
  for OpenCL    the Khronos headers, an ICD loader such as ocl-icd, and a platform such as PoCL
  to test       Check, Python 3 with its headers, g++, gfortran, clang, clpeak, CLBlast's tests,
                patchelf, GNU time, CMake, Open MPI, Go, Graphviz, Chromium, tmux, jemalloc,
                tcmalloc, Boost.Context, Kokkos, gold, lld, dwz, rustc, Node.js and a JDK of 17 or later
  to lint       clang-format and clang-tidy 14, ShellCheck and Pyflakes

On Fedora or RHEL with EPEL, most of that is:

  dnf install gcc gcc-c++ gcc-gfortran clang clang-tools-extra make autoconf automake libtool \
      pkgconf libunwind-devel elfutils-devel binutils-devel libunistring-devel jansson-devel \
      papi-devel check-devel opencl-headers ocl-icd-devel pocl python3 python3-pip cmake \
      openmpi-devel zlib-devel ncurses-devel golang graphviz chromium tmux jemalloc \
      gperftools-libs python3-devel libzstd-devel

EOF
}

# usage: fetch FOLDER PACKAGE...
# Each package has its own folder of headers and libraries, which become one toolkit.
fetch() {
    folder=$1
    shift
    echo "setup: fetching NVIDIA's packages into $folder"
    if is_debian && ! python3 -m pip --version >/dev/null 2>&1; then
        install_missing python3-pip
    fi
    mkdir -p "$cache"
    draft=$(mktemp -d "$cache/fetching.XXXXXX")
    trap 'rm -rf "$draft"' EXIT
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --only-binary :all: \
        --target "$draft" "$@" || return 1
    mkdir "$draft/merged"
    for part in "$draft"/nvidia/*/; do
        cp -alf "$part." "$draft/merged"
    done
    # nvcc looks for the names that a full toolkit has.
    ln -s lib "$draft/merged/lib64"
    [ ! -f "$draft/merged/lib/libcudart.so.13" ] ||
        ln -s libcudart.so.13 "$draft/merged/lib/libcudart.so"
    rm -rf "$folder"
    mv "$draft/merged" "$folder"
    rm -rf "$draft"
    configure_again
}

fetch_extras() {
    toolkit=$(sh "$here/find-cuda.sh" | sed -n 1p)
    major=$(sh "$here/find-cuda.sh" | sed -n '3s/.*\.//p')
    for file in sanitizer_callbacks.h libsanitizer-public.so nvtx3/nvToolsExt.h; do
        sh "$here/find-extra.sh" "$toolkit" "$major" $file >/dev/null && continue
        [ "$major" = 12 ] && packages=$extras_12 || packages=$extras_13
        # shellcheck disable=SC2086
        fetch "$cache/extras-$major" $packages
        return
    done
}

# Only the tests use it. Its compiled modules suit one release of Python, which names the folder.
# In a subshell, so that nothing here can end the setup.
fetch_hatchet() (
    tag=$(python3 -c 'import sys; print(sys.implementation.cache_tag)') || exit
    folder=$cache/hatchet-$tag
    [ ! -d "$folder" ] || exit 0
    echo "setup: fetching Hatchet into $folder"
    if is_debian && ! python3 -m pip --version >/dev/null 2>&1; then
        install_missing python3-pip
    fi
    mkdir -p "$cache" && draft=$(mktemp -d "$cache/fetching.XXXXXX") || exit
    trap 'rm -rf "$draft"' EXIT
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-warn-conflicts \
        --no-compile --only-binary :all: --target "$draft/packages" llnl-hatchet &&
        mv -T "$draft/packages" "$folder"
)

if [ "$stamp" = --packages ]; then
    stamp=
    shift
    install_missing "$@"
    exit
fi

# CI also compiles against these, the oldest record layouts that the tests know.
if [ "$stamp" = --cuda-12 ]; then
    stamp=
    # shellcheck disable=SC2086
    [ -d "$cache/cuda-12" ] || fetch "$cache/cuda-12" $headers_12 $extras_12 >&2
    echo "$cache/cuda-12"
    exit
fi

# usage: install_clients [--all]
# Two releases of libomp conflict, and the user's own must stay.
install_clients() (
    clients=$here/../../test/clients/setup.sh
    apt_options=--no-remove
    status=0
    # shellcheck disable=SC2046
    ! is_debian || install_missing $(sh "$clients" --debian) || status=1
    sh "$clients" "$@" && exit $status
)

if [ "$stamp" = --clients ]; then
    stamp=
    install_clients --all
    exit
fi

try_hatchet() {
    fetch_hatchet || echo "setup: could not fetch Hatchet; the tests that need it will be skipped" >&2
}

# It takes as long as the system's packages, so the two overlap where pip is there already.
hatchet=
if python3 -m pip --version >/dev/null 2>&1; then
    try_hatchet &
    hatchet=$!
fi
if is_debian; then
    command -v rustc >/dev/null || debian_packages="$debian_packages rustc"
    # shellcheck disable=SC2046,SC2086
    install_missing $debian_packages $(virtual_machines)
else
    list_needs
fi
# shellcheck disable=SC2086
if ! sh "$here/find-cuda.sh" >/dev/null && ! fetch "$cache/cuda" $nvidia_packages $extras_13; then
    echo "setup: could not fetch a CUDA toolkit; gpucct will be built without CUDA" >&2
elif ! fetch_extras; then
    echo "setup: could not fetch the Sanitizer API and NVTX; what needs them will be left out" >&2
fi
if [ -n "$hatchet" ]; then wait "$hatchet"; else try_hatchet; fi
install_clients || echo "setup: could not install every real client; some tests will be skipped" >&2
sh "$here/../../test/python/setup.sh" ||
    echo "setup: could not install every Python interpreter; some tests will be skipped" >&2
