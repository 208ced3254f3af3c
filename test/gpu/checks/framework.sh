#!/bin/sh
# Holds a Python framework's profile to the launches and copies that its program asked for.
# usage: framework.sh cupy|jax
. "$KIT/checks/common.sh"

use_python
alone "$PYTHON" "$frameworks/$1_steps.py"
recorded "$PYTHON" "$frameworks/$1_steps.py"
expect_same_result
expect_whole_profile

steps=$(field steps alone.out)
size=$(field bytes alone.out)
folded launches | sed 's/.*<gpu kernel>;//' |
    awk '{ value = $NF; sub(/ [^ ]*$/, ""); sum[$0] += value } END { for (k in sum) print sum[k], k }' |
    sort -rn | tee kernels.txt
expect "launches of the step's kernel" "$(sed -n '1s/ .*//p' kernels.txt)" -eq "$steps"
# The framework's own copies are allowed for, up to less than one step's.
for metric in h2d_bytes d2h_bytes; do
    expect $metric "$(total $metric)" -ge $((steps * size))
    expect $metric "$(total $metric)" -le $(((steps + 1) * size - 1))
done
