#!/bin/sh
# Unpacks the PAPI of Debian 14 (7.2 or later) into the cache for `make check-papi`, and prints its
# prefix. Nothing is installed. That PAPI needs a newer C library, which is unpacked beside it, and
# which only its tools and the programs that link it use.
set -eu

suite=forky
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpucct
prefix=$cache/papi-$suite

apt_get() {
    apt-get -qq -o Dir::Etc::SourceList="$draft/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$draft/lists" -o Dir::Cache="$draft/cache" \
        -o Dir::State::status=/dev/null -o APT::Sandbox::User="$(id -un)" "$@"
}

download() {
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
        grep '/debian/$' | sed -n 1p)
    [ -n "$mirror" ] || { echo "fetch-papi: apt knows no Debian mirror here" && exit 1; }
    mkdir -p "$draft/lists/partial" "$draft/cache"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
        >"$draft/sources.list"
    apt_get update
    apt_get download papi-tools libpapi-dev libpfm4 libc6 \
        '?name("^lib(papi|sde)[0-9]")?not(?virtual)'
    for package in *.deb; do
        case $package in
        libc6_*) dpkg-deb -x "$package" libc ;;
        *) dpkg-deb -x "$package" papi ;;
        esac
    done
}

arrange() {
    mkdir made
    mv papi/usr/bin papi/usr/include made
    mv papi/usr/lib/*-linux-* made/lib
    mv libc/usr/lib/*-linux-* made/libc
    loader=$prefix/libc/$(basename made/libc/ld-*.so.*)
    for tool in made/bin/*; do
        patchelf --print-interpreter "$tool" >/dev/null 2>&1 || continue
        patchelf --force-rpath --set-rpath "$prefix/libc" "$tool"
        patchelf --set-interpreter "$loader" "$tool"
    done
    rm -rf made/lib/pkgconfig && mkdir made/lib/pkgconfig
    cat >made/lib/pkgconfig/papi.pc <<END
Name: PAPI
Description: Debian's PAPI, with the C library that it needs
Version: $(dpkg-deb -f papi-tools_*.deb Version)
Cflags: -I$prefix/include
Libs: -L$prefix/lib -lpapi -Wl,$prefix/libc/libc.so.6,$loader,--dynamic-linker=$loader,--disable-new-dtags,-rpath,$prefix/libc
END
    mv -T made "$prefix"
}

if [ ! -d "$prefix" ]; then
    mkdir -p "$cache"
    draft=$(mktemp -d "$cache/fetching.XXXXXX")
    trap 'rm -rf "$draft"' EXIT
    cd "$draft"
    download >&2
    arrange >&2
fi
echo "$prefix"
