#!/bin/sh
# Holds a scenario to its expected tree.
# usage: tree.sh PROGRAM SOURCE SCENARIO
. "$KIT/checks/common.sh"

use_toolkit
status=0
"$gpucct" run -o profile --cuda "$2" -- "$programs/$1" "$3" >recorded.out 2>&1 || status=$?
cat recorded.out
[ $status != 77 ] || skip "$(grep -v '^gpucct:' recorded.out | tail -n 1)"
[ $status = 0 ] || fail "the program exits with $status"
sh "$KIT/compare.sh" "$gpucct" profile "$KIT/expected/$3.txt" "$2" ||
    fail "the tree differs: < is expected, and > was found"
