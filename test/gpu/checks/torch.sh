#!/bin/sh
# Compares gpucct's profile of some training steps with torch.profiler's trace of another run.
# usage: torch.sh eager|compile|graphs
. "$KIT/checks/common.sh"

use_python
alone "$PYTHON" "$frameworks/torch_steps.py" "$1" --trace trace.json
recorded "$PYTHON" "$frameworks/torch_steps.py" "$1"
expect_same_result
expect_whole_profile
"$PYTHON" "$frameworks/compare_kineto.py" trace.json --gpucct "$gpucct" --profile profile --range traced \
    --graph-copy-bytes "$(field graph_copy_bytes alone.out)"
