"""Calls the driver through cuda-bindings on two streams of the second device."""

import ctypes

from cuda.bindings import driver

BYTES, STEPS = 4000, 7
PTX = b"""
.version 8.0
.target sm_80
.address_size 64
.visible .entry touch(.param .u64 data) { ret; }
"""


def call(function, *arguments):
    status, *results = function(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(f"{function.__name__} gave {status!r}")
    return results[0] if results else None


def launch(blocks, stream):
    call(driver.cuLaunchKernel, touch, blocks, 1, 1, 32, 1, 1, 0, stream, ((int(data),), (ctypes.c_void_p,)), 0)


call(driver.cuInit, 0)
context = call(driver.cuCtxCreate, None, 0, call(driver.cuDeviceGet, 1))
touch = call(driver.cuModuleGetFunction, call(driver.cuModuleLoadData, PTX), b"touch")
data, pinned = call(driver.cuMemAlloc, BYTES), call(driver.cuMemHostAlloc, BYTES, 0)
stream = call(driver.cuStreamCreate, 0)

call(driver.cuMemsetD8, data, 0, BYTES)
call(driver.cuMemcpyHtoD, data, bytearray(BYTES // 2), BYTES // 2)
for _ in range(STEPS):
    launch(3, stream)
launch(5, 0)
call(driver.cuMemcpyDtoHAsync, pinned, data, BYTES, stream)
call(driver.cuStreamSynchronize, stream)
call(driver.cuMemFreeHost, pinned)
call(driver.cuCtxDestroy, context)
print("done")
