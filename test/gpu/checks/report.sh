#!/bin/sh
# Checks what only CUPTI has, and whose values depend on the device.
# usage: report.sh times|grids|migrations
. "$KIT/checks/common.sh"

use_toolkit
case $1 in
times)
    recorded "$programs/legacy" launches
    expect_whole_profile
    ;;
grids)
    recorded "$programs/legacy" launch_forms
    "$gpucct" report profile --view kernels | tee kernels.txt
    grep -Eq 'grid 2x3, block 8x4, [0-9]+ registers, 256 B shared' kernels.txt ||
        fail "no kernel has the grid, block and shared memory of the launch"
    ;;
migrations)
    export GPUCCT_UNIFIED_MEMORY=1
    recorded "$programs/legacy" migrations
    # These errors are the machine's answer. Any other may be gpucct's fault.
    if refusal=$(grep -Eo 'CUPTI_ERROR_[A-Z_]*(NOT_SUPPORTED|PRIVILEGES)[A-Z0-9_]*' recorded.err); then
        skip "this machine has no unified-memory counters: $refusal"
    fi
    folded migration_bytes
    expect "bytes migrated for the first allocation" "$(total migration_bytes first_owner)" -ge 1
    ;;
esac
