# What the checks share. A check runs in a folder of its own, and exits 0, 77 to be skipped, or
# anything else to fail. Its last line that starts with "check: " is shown beside its verdict.
# shellcheck shell=sh disable=SC2034
set -eu
cd "$KIT_FOLDER"

gpucct=$KIT/bin/gpucct
probe=$KIT/lib/libprobe.so
programs=$KIT_RESULTS/programs
frameworks=$KIT/frameworks

remark() {
    echo "check: $*"
}

skip() {
    remark "$@"
    exit 77
}

fail() {
    remark "$@"
    exit 1
}

use_toolkit() {
    export LD_LIBRARY_PATH="$KIT_LIBRARY_PATH"
}

# NCCL looks for a network even within one process, which can take long and proves nothing here.
use_nccl() {
    use_toolkit
    export NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_NET_PLUGIN=none
}

use_python() {
    command -v "$PYTHON" >/dev/null || skip "there is no $PYTHON; set PYTHON"
    cache=$KIT_RESULTS/cache
    export PYTHONDONTWRITEBYTECODE=1 XLA_PYTHON_CLIENT_PREALLOCATE=false CUPY_CACHE_DIR="$cache/cupy" \
        TORCHINDUCTOR_CACHE_DIR="$cache/inductor" TRITON_CACHE_DIR="$cache/triton"
}

# Runs a program without gpucct, with its output in alone.out. A program that cannot run here
# exits 77, after a line that says why.
alone() {
    status=0
    "$@" >alone.out || status=$?
    [ $status != 77 ] || skip "$(tail -n 1 alone.out)"
    [ $status = 0 ] || fail "the program exits with $status even without gpucct"
}

# Runs a program that has run alone, so that no failure of it is a reason to skip. Its standard
# error goes to the log as it comes, in case of a hang.
recorded() {
    { "$gpucct" run -o profile --force -- "$@" 2>&1 >recorded.out && echo 0 >status || echo $? >status; } |
        tee recorded.err
    [ "$(cat status)" = 0 ] || fail "the program exits with $(cat status) under gpucct, and with 0 alone"
}

# usage: field NAME FILE     the rest of a line that starts with that word
field() {
    sed -n "s/^$1 //p" "$2"
}

# Reductions on a GPU may round differently from run to run.
expect_same_result() {
    awk -v a="$(field result alone.out)" -v b="$(field result recorded.out)" \
        'BEGIN { exit !(a ~ /[0-9]/ && b ~ /[0-9]/ && (a - b) ^ 2 <= (a / 1000) ^ 2) }' ||
        fail "the result is $(field result recorded.out) under gpucct, and $(field result alone.out) alone"
}

folded() {
    "$gpucct" export profile --format folded --ranges --metric "$1"
}

# usage: total METRIC [PATTERN]     the sum over the paths that match
total() {
    folded "$1" | grep -E -- "${2:-}" | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# usage: expect WHAT FOUND -eq|-le|... WANTED
expect() {
    test "$2" "$3" "$4" && return
    case $3 in
    -ge) fail "$1: $2, not at least $4" ;;
    -le) fail "$1: $2, not at most $4" ;;
    *) fail "$1: $2, not $4" ;;
    esac
}

# Prints those that are not 0, as NAME=COUNT.
losses() {
    "$gpucct" report profile --json >report.json || fail "gpucct cannot read the profile"
    tr -d ' \n' <report.json | sed -n 's/.*"losses":{\([^}]*\)}.*/\1/p' | tr ',' '\n' |
        awk -F : '$2 > 0 { gsub(/"/, ""); print $1 "=" $2 }'
}

# The driver often gives no record for a fill, so only kernels must have their times.
expect_whole_profile() {
    losses >losses.txt || fail "gpucct cannot read the profile"
    if grep -qv '^untimed=' losses.txt; then
        folded operations | grep -E '<unattributed>|<partial call path>' | head -n 10
        fail "the profile has losses: $(paste -s -d ' ' losses.txt)"
    fi
    expect launches "$(total launches)" -ge 1
    expect "kernels with a time" "$(total timed_operations '<gpu kernel>')" -eq "$(total launches)"
    expect "busy time" "$(total gpu_busy_ns)" -ge 1
    expect "busy time" "$(total gpu_busy_ns)" -le "$(total device_ns)"
}
