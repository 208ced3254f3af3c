#!/bin/sh
# Logs raw callbacks, without gpucct. A crash or a hang is an answer too.
# usage: callbacks.sh PROBE-MODES SCENARIO...
. "$KIT/checks/common.sh"

use_toolkit
modes=$1
shift
status=0
timeout --foreground -s KILL 15 env PROBE="$modes" CUDA_INJECTION64_PATH="$probe" LD_PRELOAD="$probe" \
    "$programs/legacy" "$@" || status=$?
case $status in
0) ;;
124 | 137) remark "the program hung" ;;
*) remark "the program exited with $status" ;;
esac
