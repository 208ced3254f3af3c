#!/bin/sh
# PyTorch must get its own CUPTI even when CUDA, and so gpucct, has started before it is imported.
. "$KIT/checks/common.sh"

use_python
alone "$PYTHON" "$frameworks/torch_late.py"
recorded "$PYTHON" "$frameworks/torch_late.py"
[ -s alone.out ] || skip "this PyTorch loads no CUPTI when it is imported"
if lacking=$(grep -Fxv -f recorded.out alone.out); then
    fail "under gpucct PyTorch gets $(paste -s -d ' ' recorded.out), and not $lacking"
fi
