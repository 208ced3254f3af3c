#!/bin/sh
# PyTorch must get its own CUPTI even when CUDA, and so gpucct, has started before it is imported.
. "$KIT/checks/common.sh"

use_python
alone "$PYTHON" "$frameworks/torch_late.py"
recorded "$PYTHON" "$frameworks/torch_late.py"
[ "$(field cupti recorded.out)" = "$(field cupti alone.out)" ] ||
    fail "PyTorch gets $(field cupti recorded.out) under gpucct, and $(field cupti alone.out) alone"
