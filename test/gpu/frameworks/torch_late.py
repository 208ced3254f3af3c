"""Starts CUDA before it imports PyTorch, as CuPy or MPI would, and prints which CUPTI PyTorch calls."""

import ctypes
import os

from workload import need, skip


def file_of(function):
    info = (ctypes.c_char_p * 4)()
    ctypes.CDLL("libdl.so.2").dladdr(function, info)
    return os.path.realpath(os.fsdecode(info[0]))


ctypes.CDLL("libcuda.so.1").cuInit(0)
torch = need("torch")
# Several copies may be loaded. The loader looks in the global scope, and then among the dependencies.
scopes = [x for x in (ctypes.CDLL(None), ctypes.CDLL(torch._C.__file__)) if hasattr(x, "cuptiGetVersion")]
if not scopes:
    skip("this PyTorch has no shared CUPTI")
# The functions by which a client claims CUPTI lead to gpucct first, and this one does not.
print("cupti", file_of(scopes[0].cuptiGetVersion))
