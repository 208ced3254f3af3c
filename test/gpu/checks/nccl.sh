#!/bin/sh
# NCCL's ranges must close, its releases count once, and its collectives are all seen.
# usage: nccl.sh GPUS
. "$KIT/checks/common.sh"

use_nccl
alone "$programs/nccl" "$1"
recorded "$programs/nccl" "$1"
expect_same_result
expect_whole_profile

folded launches | grep ';outside_nccl '
expect "operations in NCCL's ranges" "$(total operations '\[NCCL:')" -ge 1
expect "launches outside NCCL that are in no range" "$(total launches '^main;.*;outside_nccl ')" \
    -eq "$(field outside alone.out)"

folded frees | grep ';release_buffers;' || true
expect "frees of the program's buffers" "$(total frees ';release_buffers;')" -eq "$(field buffers alone.out)"
expect frees "$(total frees)" -le "$(total allocs)"
expect "frees of pinned memory" "$(total pinned_frees)" -le "$(total pinned_allocs)"

# A single rank's reduction is a copy.
collectives=$(field collectives alone.out)
if [ "$1" = 1 ]; then
    expect "copies for collectives" "$(total copies ';all_reduce;.*<gpu copy>')" -eq "$collectives"
else
    expect "kernels for collectives" "$(total launches '<gpu kernel>;nccl[A-Za-z]*Kernel')" -eq "$collectives"
fi
remark "NCCL $(field version alone.out)"
