"""Runs a program of the hardware kit on the CPU, with a launch for each of PyTorch's operators."""

import os
import runpy
import sys

from oracle import Launching, gpu, launch

sys.argv = [sys.argv[1], "--device", "cpu"]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
launch()
with Launching():
    runpy.run_path(sys.argv[0], run_name="__main__")
gpu.gpu_wait()
