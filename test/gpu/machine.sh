# Finds the toolkit and the GPU, and writes down their versions. A part of check.sh.
# shellcheck shell=sh disable=SC2154

# Only the kit's own programs get KIT_LIBRARY_PATH: a Python framework must keep its own libraries.
find_toolkit() {
    if [ -n "$standin" ]; then
        echo "check-gpu: this is the STAND-IN driver; nothing below is a result from a GPU"
        export GPUCCT_SANITIZER_LIBRARY="${GPUCCT_SANITIZER_LIBRARY:-$standin/libsanitizer-public.so}"
        export LD_LIBRARY_PATH="$standin${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    fi
    folders=${LD_LIBRARY_PATH:-}:${KIT_LIBRARY_PATH:-}
    KIT_TOOLKIT=$(sh "$kit/find-cuda.sh" | sed -n 1p)
    if [ -n "$KIT_TOOLKIT" ]; then
        folders=$folders:$(dirname "$(sh "$kit/find-cuda.sh" | sed -n 3p)")
        folders=$folders:$KIT_TOOLKIT/lib64:$KIT_TOOLKIT/compute-sanitizer
    fi
    if tool=$(command -v compute-sanitizer); then
        tool=$(dirname "$(readlink -f "$tool")")
        folders=$folders:$tool:$tool/../compute-sanitizer
    fi
    # An empty entry would mean the current folder.
    KIT_LIBRARY_PATH=$(echo "$folders" | sed 's/::*/:/g; s/^://; s/:$//')
    export KIT_TOOLKIT KIT_LIBRARY_PATH
}

# If doctor itself fails or hangs, the other checks still say what works.
ask_doctor() {
    run_check doctor 30 doctor.sh >"$results/doctor.verdict"
    if finding=$(grep '^missing  *CUDA driver' "$results/checks/doctor/log"); then
        stop "no GPU answers, so nothing was checked: $(echo "$finding" | sed 's/.*CUDA driver *//')"
    fi
    cat "$results/doctor.verdict"
    rm "$results/doctor.verdict"
}

describe_machine() {
    limited 15 "$results/machine.log" sh "$kit/versions.sh" ||
        echo "asking for the versions failed or hung here" >>"$results/machine.log"
}
