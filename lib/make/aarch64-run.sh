#!/bin/sh
# Runs a command as on an aarch64 machine: gcc is the cross compiler, and qemu runs what it builds.
# usage: aarch64-run.sh COMMAND...
# The mounts, and qemu's registration, are in namespaces that end with the command.
set -eu

root=${XDG_CACHE_HOME:-$HOME/.cache}/gpucct/aarch64

fail() {
    echo "aarch64: $1" >&2
    exit 1
}

if [ "${1:-}" != --inside ]; then
    [ -x "$root/bin/gcc" ] || fail "nothing is set up yet: run make aarch64"
    unshare -Urm true || fail "this needs user namespaces, which this machine does not allow"
    exec unshare -Urm sh "$0" --inside "$@"
fi
shift

# As if Debian's arm64 packages were installed beside the host's, whose files come first.
mount -t overlay -o "lowerdir=/usr/lib:$root/sysroot/usr/lib:$root/sysroot/lib" aarch64 /usr/lib
for folder in /usr/include /usr/share; do
    mount -t overlay -o "lowerdir=$folder:$root/sysroot$folder" aarch64 $folder
done
# PoCL links its kernels with this.
mount --bind /usr/bin/aarch64-linux-gnu-ld /usr/bin/ld

mount -t binfmt_misc aarch64 /proc/sys/fs/binfmt_misc ||
    fail "a namespace can have its own binfmt_misc only from Linux 6.7"
# The start of a little-endian ELF64 program or library for aarch64, and which of its bits count.
magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
printf '%s\n' ":aarch64:M::$magic:$mask:$root/qemu:PF" >/proc/sys/fs/binfmt_misc/register

# This processor signs return addresses, with an algorithm that is quick to emulate.
export QEMU_CPU="${QEMU_CPU:-max,pauth-impdef=on}"
export PATH="$root/bin:$PATH" PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig
export CUDA_HOME="$root/cuda" TEST_SYSROOT="$root/sysroot"
export OCL_ICD_VENDORS="$root/sysroot/etc/OpenCL/vendors"
exec "$@"
