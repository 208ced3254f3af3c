#!/bin/sh
# Lists the checks, the most telling first. A line has a check's name, its limit in seconds, the
# earlier checks that it needs, and its script in checks/ with the arguments.

scenarios=$(cd "$(dirname "$0")/expected" && for file in *.txt; do echo "${file%.txt}"; done)

# usage: trees SOURCE SCENARIO...
trees() {
    source=$1
    shift
    for scenario; do
        echo "$source/$scenario 30 $source/start tree.sh legacy $source $scenario"
    done
}

per_thread_trees() {
    for scenario in launches launch_forms copies driver_transfers graph; do
        echo "per-thread/$1/$scenario 30 build/per-thread,$1/start tree.sh per-thread $1 $scenario"
    done
}

# A scenario that is named twice keeps its first place, and more rounds get more time.
# shellcheck disable=SC2086
awk -v rounds="${ROUNDS:-1}" '$1 ~ /^overhead/ { $2 *= rounds } !listed[$1]++ { $1 = $1; print }' <<EOF
build/legacy              120 -               build.sh legacy
cupti/start                30 build/legacy    start.sh cupti
$(trees cupti launches copies graph graph_family memory)
report/times               30 cupti/start     report.sh times
build/busy                120 -               build.sh busy
live/steady                30 build/busy      live.sh 0
torch/eager                90 -               torch.sh eager
torch/lines                60 -               torch_lines.sh
torch/graphs               90 -               torch.sh graphs
torch/beside-profiler      90 -               torch_beside.sh
build/nccl                120 -               build.sh nccl
nccl/one-gpu               60 build/nccl      nccl.sh 1
build/cufft               120 -               build.sh cufft
cufft                      60 build/cufft     cufft.sh
overhead/launches          60 cupti/start     overhead.sh launches cupti
$(trees cupti $scenarios)
report/grids               30 cupti/start     report.sh grids
report/migrations          30 cupti/start     report.sh migrations
cupy                       60 -               framework.sh cupy
jax                        90 -               framework.sh jax
torch/late-import          60 -               torch_late.sh
torch/compile             180 -               torch.sh compile
nccl/two-gpus              60 build/nccl      nccl.sh 2
live/after-burst           30 build/busy      live.sh 20000
overhead/torch            240 -               overhead.sh torch cupti
sanitizer/start            30 build/legacy    start.sh sanitizer
$(trees sanitizer $scenarios)
overhead/cupy              90 -               overhead.sh cupy cupti
overhead/jax              120 -               overhead.sh jax cupti
overhead/nccl              90 build/nccl      overhead.sh nccl cupti
overhead/cufft             60 build/cufft     overhead.sh cufft cupti
build/per-thread          120 -               build.sh per-thread
$(per_thread_trees cupti)
$(per_thread_trees sanitizer)
overhead/sanitizer         60 cupti/start,sanitizer/start overhead.sh launches sanitizer
callbacks/nested-ids       30 cupti/start     callbacks.sh cupti launch_forms copies
callbacks/functions        30 cupti/start     callbacks.sh cupti namesakes
callbacks/exit-without-waiting 30 cupti/start callbacks.sh cupti unwaited
callbacks/graphs-cupti     30 cupti/start     callbacks.sh cupti graph graph_family
callbacks/graphs-sanitizer 30 sanitizer/start callbacks.sh sanitizer graph graph_family
callbacks/offsets-and-fill-widths 30 sanitizer/start callbacks.sh sanitizer driver_transfers memory virtual_memory
callbacks/both-subscribers 30 cupti/start,sanitizer/start callbacks.sh cupti,sanitizer launch_forms
EOF
