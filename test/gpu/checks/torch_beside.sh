#!/bin/sh
# A program that starts torch.profiler under gpucct keeps its trace. gpucct is whole too, or says
# that it gave way.
. "$KIT/checks/common.sh"

compare() {
    "$PYTHON" "$frameworks/compare_kineto.py" trace.json "$@"
}

# Leaves out what gpucct says of this machine without torch.profiler too.
new_warnings() {
    mkdir usual && : >usual/recorded.err
    if [ "$(grep -c '^gpucct:' recorded.err)" -gt 1 ]; then
        (cd usual && recorded "$PYTHON" "$frameworks/torch_steps.py" eager >/dev/null)
    fi
    grep '^gpucct:' recorded.err | grep -Fxv -f usual/recorded.err
}

use_python
# torch/eager may have made the same run already.
if [ -s ../eager/trace.json ] && grep -qs '^result ' ../eager/alone.out; then
    cp ../eager/trace.json ../eager/alone.out .
else
    alone "$PYTHON" "$frameworks/torch_steps.py" eager --trace trace.json
fi
recorded "$PYTHON" "$frameworks/torch_steps.py" eager --trace beside.json
expect_same_result
compare --other-trace beside.json

losses >losses.txt || fail "gpucct cannot read the profile"
if grep -q 'gave way' report.json; then
    grep -q '^source_failures=' losses.txt || fail "gpucct gave way, and counts no source failure"
    expect "gpucct's lines about it on standard error" "$(new_warnings | wc -l)" -eq 1
    remark "the trace is whole, and gpucct gave way"
else
    expect_whole_profile
    # Stopping torch.profiler could turn off gpucct's records too.
    for range in traced afterwards; do
        compare --gpucct "$gpucct" --profile profile --range $range
    done
    remark "the trace is whole, and so is gpucct's profile"
fi
