#!/bin/sh
# Checks that a kernel's time is in the profile a second after its end, while the device stays busy.
# usage: live.sh SHORT-KERNELS-FIRST
. "$KIT/checks/common.sh"

use_toolkit
: >finished
"$gpucct" run -o profile -- "$programs/busy" "$1" >finished &
busy=$!
trap 'kill $busy 2>/dev/null || true' EXIT

expect_running() {
    kill -0 $busy 2>/dev/null || fail "the program has ended"
}

until [ -s finished ]; do
    expect_running
    sleep 0.1
done
# One look could come just after a buffer has filled.
for _ in 1 2 3; do
    due=$(tail -n 1 finished)
    sleep 1
    timed=$(total timed_operations '<gpu kernel>')
    expect_running
    expect "of the kernels that ended a second ago, those with a time" "$timed" -ge "$due"
done
