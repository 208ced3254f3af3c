"""Starts CUDA before it imports PyTorch, as CuPy or MPI would, and prints each CUPTI that is loaded."""

import ctypes

from workload import need

ctypes.CDLL("libcuda.so.1").cuInit(0)
need("torch")
with open("/proc/self/maps") as maps:
    for path in sorted({line.split(None, 5)[-1].strip() for line in maps if "/libcupti" in line}):
        print(path)
