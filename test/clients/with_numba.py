"""Runs a kernel on device arrays and on a host array, which Numba then copies both ways itself."""

import numpy
from numba import cuda

COUNT, STEPS = 1000, 7


@cuda.jit
def axpy(x, y):
    i = cuda.grid(1)
    if i < len(y):
        y[i] += 2 * x[i]


stream = cuda.stream()
pinned = cuda.pinned_array(COUNT, numpy.float32)
x, y = cuda.to_device(pinned, stream), cuda.device_array(COUNT, numpy.float32, stream=stream)
for _ in range(STEPS):
    axpy[4, 256, stream](x, y)
y.copy_to_host(pinned, stream)
stream.synchronize()
axpy[1, 256](x, numpy.zeros(100, numpy.float32))
print("done")
