#!/bin/sh
# Proves gpucct on this machine's driver. Needs only a CUDA toolkit, its compiler and POSIX tools.
# usage: check.sh [STAND-IN-FOLDER]     from an unpacked kit; RESULTS names the folder for the logs
set -eu

kit=$(cd "$(dirname "$0")" && pwd)
standin=${1:-}
results=${RESULTS:-$kit/results}
gpucct=$kit/bin/gpucct
passed=0 failed=0 skipped=0

stop() {
    echo "check-gpu: $*" >&2
    exit 1
}

find_toolkit() {
    if [ -n "$standin" ]; then
        echo "check-gpu: this is the STAND-IN driver; nothing below is a result from a GPU"
        export LD_LIBRARY_PATH="$standin${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    fi
    "$gpucct" doctor | grep -q '^ok  *CUDA driver' ||
        stop "no GPU answers, so nothing was checked: $("$gpucct" doctor | sed -n 's/.*CUDA driver *//p')"
    toolkit=$(sh "$kit/find-cuda.sh" | sed -n 1p)
    nvcc=$toolkit/bin/nvcc
    [ -x "$nvcc" ] || stop "found no CUDA toolkit with nvcc and CUPTI; set CUDA_HOME"
    # The probe, and the program's cuBLAS, are loaded by name.
    folders=$(dirname "$(sh "$kit/find-cuda.sh" | sed -n 3p)"):$toolkit/lib64:$toolkit/compute-sanitizer
    if tool=$(command -v compute-sanitizer); then
        tool=$(dirname "$(readlink -f "$tool")")
        folders=$folders:$tool:$tool/../compute-sanitizer
    fi
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folders"
}

# usage: compile NAME FLAG...
compile() {
    program=$results/$1
    shift
    if [ -n "$standin" ]; then
        set -- "$@" -cudart none -cudadevrt none -Xlinker "$standin/libcudart.so,$standin/libcuda.so"
    elif [ -f "$toolkit/lib64/stubs/libcuda.so" ]; then
        set -- "$@" -arch=native -L"$toolkit/lib64/stubs" -lcuda
    else
        set -- "$@" -arch=native -Xlinker -l:libcuda.so.1
    fi
    "$nvcc" -O2 -g -I"$kit/include" -o "$program" "$kit"/programs/*.cu "$@" -ldl
}

# usage: verdict NAME STATUS LOG
verdict() {
    case $2 in
    0) passed=$((passed + 1)) && echo "ok       $1" ;;
    77) skipped=$((skipped + 1)) && echo "skipped  $1: $(tail -n 1 "$3")" ;;
    *) failed=$((failed + 1)) && echo "FAILED   $1" && sed 's/^/    /' "$3" ;;
    esac
}

# usage: check_tree PROGRAM SOURCE EXPECTED-FILE
check_tree() {
    scenario=$(basename "$3" .txt)
    profile=$results/profiles/$1-$2-$scenario
    status=0
    "$gpucct" run -o "$profile" --cuda "$2" -- "$results/$1" "$scenario" >"$profile.log" 2>&1 &&
        sh "$kit/compare.sh" "$gpucct" "$profile" "$3" "$2" >>"$profile.log" 2>&1 || status=$?
    verdict "$1, $2: $scenario" "$status" "$profile.log"
}

# usage: check_report NAME PATTERN 'RUN-OPTIONS' 'REPORT-OPTIONS' SCENARIO
# For what only CUPTI has, and whose values depend on the device.
check_report() {
    profile=$results/profiles/report-$5
    status=0
    # shellcheck disable=SC2086
    "$gpucct" run -o "$profile" $3 -- "$results/legacy" "$5" >"$profile.log" 2>&1 &&
        "$gpucct" report "$profile" $4 >>"$profile.log" 2>&1 &&
        tr '\n' ' ' <"$profile.log" | grep -Eq "$2" || status=1
    verdict "$1" "$status" "$profile.log"
}

check_all() {
    for source in cupti sanitizer; do
        for expected in "$kit"/expected/*.txt; do
            check_tree legacy $source "$expected"
        done
        for scenario in launches launch_forms copies driver_transfers graph; do
            check_tree per-thread $source "$kit/expected/$scenario.txt"
        done
    done
    check_report "every kernel has a time" '"timed_operations": 122,.*"untimed": 0' '' --json launches
    check_report "kernels have their grids" 'grid 2x3, block 8x4, [0-9]+ registers, 256 B shared' \
        '' '--view kernels' launch_forms
    check_report "migrations reach their allocations" 'first_owner.*<gpu migration' \
        --unified-memory '--all --metric migration_bytes' migrations
}

# usage: probe MODE LOG SCENARIO...
probe() {
    mode=$1 log=$results/callbacks/$2.log
    shift 2
    PROBE=$mode CUDA_INJECTION64_PATH=$kit/lib/libprobe.so LD_PRELOAD=$kit/lib/libprobe.so \
        "$results/legacy" "$@" >"$log" 2>&1 || echo "the program exited with $?" >>"$log"
    echo "    $(basename "$log"): $(wc -l <"$log") lines"
}

log_callbacks() {
    echo "raw callbacks, in $results/callbacks:"
    probe cupti nested-ids launch_forms copies
    probe cupti functions namesakes
    probe cupti exit-without-waiting unwaited
    probe cupti graphs-cupti graph graph_family
    probe sanitizer graphs-sanitizer graph graph_family
    probe sanitizer offsets-and-fill-widths driver_transfers memory virtual_memory
    probe "cupti sanitizer" both-subscribers launch_forms
}

time_launch() {
    case $1 in
    none) "$results/legacy" timed_loop ;;
    empty) PROBE=empty CUDA_INJECTION64_PATH=$kit/lib/libprobe.so "$results/legacy" timed_loop ;;
    *) "$gpucct" run -o "$results/profiles/overhead" --force --cuda "$1" -- "$results/legacy" timed_loop ;;
    esac | sed -n 1p
}

print_overhead() {
    for round in 1 2 3 4 5; do
        for variant in none empty cupti sanitizer; do
            echo "$variant $(time_launch $variant) $round"
        done
    done >"$results/overhead.log"
    echo "a launch-bound loop${standin:+ ON THE STAND-IN, which says nothing of a GPU}; medians of 5 interleaved rounds:"
    sort -k 1,1 -k 2,2n "$results/overhead.log" | awk '
        NF == 3 && ++rounds[$1] == 3 { median[$1] = $2 }
        function show(key, name) {
            if (rounds[key] != 5 || !median["none"] || !median["empty"]) {
                printf "    %-26s failed\n", name
                status = 1
            } else {
                printf "    %-26s %6d ns a launch  %5.2fx no profiler  %5.2fx the empty subscriber\n",
                    name, median[key], median[key] / median["none"], median[key] / median["empty"]
            }
        }
        END {
            show("none", "no profiler"); show("empty", "an empty CUPTI subscriber")
            show("cupti", "gpucct"); show("sanitizer", "gpucct --cuda sanitizer")
            exit status
        }' || failed=$((failed + 1))
}

find_toolkit
rm -rf "$results/profiles" "$results/callbacks"
mkdir -p "$results/profiles" "$results/callbacks"
results=$(cd "$results" && pwd)
{ "$gpucct" doctor; "$nvcc" --version; nvidia-smi || true; } >"$results/machine.log" 2>&1
compile legacy &
compile per-thread --default-stream per-thread
wait $!
check_all
log_callbacks
print_overhead
echo "check-gpu: $passed passed, $failed failed, $skipped skipped${standin:+, on the stand-in}"
[ "$failed" = 0 ]
