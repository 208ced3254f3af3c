#!/bin/sh
# cuFFT may launch through private entry points, and every kernel must still have its call.
. "$KIT/checks/common.sh"

use_toolkit
alone "$programs/cufft"
recorded "$programs/cufft"
expect_same_result
expect_whole_profile
for plan in $(field plans alone.out); do
    expect "launches under $plan" "$(total launches "main;(.*;)?$plan;")" -ge "$(field steps alone.out)"
done
remark "cuFFT $(field version alone.out), $(total launches) launches"
