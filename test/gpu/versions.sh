#!/bin/sh
# Prints what a bug report must say about this machine. What could hang comes last.

# shellcheck disable=SC1091
echo "system:  $(. /etc/os-release && echo "$PRETTY_NAME"), $(uname -rm), $(getconf GNU_LIBC_VERSION)"
if [ -x "$KIT_TOOLKIT/bin/nvcc" ]; then
    echo "nvcc:    $("$KIT_TOOLKIT/bin/nvcc" --version | grep release), in $KIT_TOOLKIT"
else
    echo "nvcc:    none"
fi
if command -v "$PYTHON" >/dev/null; then
    echo "Python:  $("$PYTHON" -B "$KIT/frameworks/versions.py" 2>&1 | tail -n 1)"
else
    echo "Python:  none"
fi
if [ -n "$KIT_STANDIN" ]; then
    echo "GPU:     none; this is the STAND-IN driver"
elif command -v nvidia-smi >/dev/null; then
    nvidia-smi --format=csv --query-gpu=name,driver_version,memory.total,compute_mode 2>&1 |
        sed 's/^/GPU:     /'
else
    echo "GPU:     unknown, since there is no nvidia-smi"
fi
