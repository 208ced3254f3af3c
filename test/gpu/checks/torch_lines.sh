#!/bin/sh
# Kernels must have their Python lines, and those of the backward pass the lines that made their nodes.
. "$KIT/checks/common.sh"

use_python
alone "$PYTHON" "$frameworks/torch_lines.py"
recorded "$PYTHON" "$frameworks/torch_lines.py"
expect_same_result
expect_whole_profile
! grep 'call paths have no Python frames' recorded.err || skip "gpucct does not know this Python"

steps=$(field steps alone.out)
field node alone.out >nodes.txt
expect "kinds of node" "$(wc -l <nodes.txt)" -ge 1
"$gpucct" export profile --format csv >tree.csv
while read -r node function line; do
    forward=$(($(total launches ";$function;") - $(total launches ";$function;.*<backward>")))
    expect "forward launches in $function" $forward -ge "$steps"
    grep -q "torch_lines\.py\",$line,\"[^\"]*;$function;" tree.csv || fail "no path has line $line of $function"
    expect "launches in $node" "$(total launches "::$node::apply;")" -ge "$steps"
done <nodes.txt

! grep 'backward passes are not charged' recorded.err ||
    skip "the Python lines are right, but gpucct does not know this PyTorch's backward pass"
while read -r node function line; do
    expect "launches of $node under $function and <backward>" \
        "$(total launches "<module>;(.*;)?train;(.*;)?$function;(.*;)?<backward>;.*::$node::apply;")" \
        -eq "$(total launches "::$node::apply;")"
done <nodes.txt
