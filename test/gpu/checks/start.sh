#!/bin/sh
# Finds out whether a source works here at all, so that its absence is told once.
# usage: start.sh cupti|sanitizer
. "$KIT/checks/common.sh"

use_toolkit
alone "$programs/legacy" launch_forms

# Without CUPTI little is proved, so that is a failure.
if [ "$1" = cupti ]; then
    recorded "$programs/legacy" launch_forms
    [ "$(total operations)" != 0 ] || fail "gpucct recorded nothing through CUPTI"
    exit
fi

# The Sanitizer API is optional. The probe subscribes without gpucct, so gpucct's own faults are not
# taken for a refusal.
if finding=$(grep '^missing  *Sanitizer API' "$KIT_RESULTS/checks/doctor/log"); then
    skip "the Sanitizer API is missing: $(echo "$finding" | sed 's/.*Sanitizer API *//')"
fi
PROBE=sanitizer LD_PRELOAD=$probe "$programs/legacy" launch_forms >probe.log 2>&1 ||
    skip "the Sanitizer API breaks the program even without gpucct: $(tail -n 1 probe.log)"
grep -q 'sanitizer callback' probe.log ||
    skip "the Sanitizer API makes no callback here, even without gpucct: $(grep sanitizer: probe.log)"
