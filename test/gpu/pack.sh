#!/bin/sh
# Lays out the hardware kit: the checks, and a gpucct that brings its libraries with it.
# usage: pack.sh KIT BINDIR LIBDIR PROBE NVTX-INCLUDE-FOLDER
set -eu

here=$(dirname "$0")
kit=$1

rm -rf "$kit"
mkdir -p "$kit/bin" "$kit/lib" "$kit/include"
cp -R "$here"/*.sh "$here"/*.awk "$here/checks" "$here/expected" "$here/frameworks" "$here/programs" \
    "$here/standalone" "$here/../../lib/make/find-cuda.sh" "$kit"
rm -f "$kit/pack.sh"
cp "$here/../../doc/kit.md" "$kit/README.md"
cp "$here/kit.mk" "$kit/Makefile"
cp -RL "$5/nvtx3" "$kit/include"
cp "$2/gpucct" "$kit/bin"
install -D "$3/gpucct/gpucct-symbolizer" "$kit/lib/gpucct/gpucct-symbolizer"
cp -L "$3/libgpucct.so.0" "$4" "$kit/lib"
chmod -R u+w "$kit"

# Everything but the C library, which must be the host's own. The runtime loads libunwind by name.
unwinder=$(${CC:-cc} -print-file-name="libunwind-$(${CC:-cc} -dumpmachine | cut -d- -f1).so.8")
{ echo "$unwinder" && ldd "$kit/bin/gpucct" "$unwinder" | awk '$2 == "=>" { print $3 }'; } |
    grep -Ev '/lib(c|m|dl|rt|pthread)\.so' | sort -u | xargs cp -L -t "$kit/lib"

# The command looks for its runtime where this build would install it.
case $3 in
"$(dirname "$2")"/lib) ;;
*)
    elsewhere=$kit/bin/$(realpath -ms --relative-to="$2" "$3")
    mkdir -p "$elsewhere"
    ln -sr "$kit/lib/libgpucct.so.0" "$elsewhere"
    ;;
esac
for file in "$kit/bin/gpucct" "$kit"/lib/*.so*; do
    # shellcheck disable=SC2016
    patchelf --set-rpath '$ORIGIN/../lib' "$file"
done
# shellcheck disable=SC2016
patchelf --set-rpath '$ORIGIN/..' "$kit/lib/gpucct/gpucct-symbolizer"
