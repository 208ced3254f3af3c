"""Copies an array in, launches on it seven times, and copies it out."""

import numpy
import pyopencl
import pyopencl.array

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
bump = pyopencl.Program(context, "kernel void bump(global int *x) { x[get_global_id(0)]++; }").build().bump
array = pyopencl.array.to_device(queue, numpy.zeros(100, numpy.int32))
for _ in range(7):
    bump(queue, array.shape, None, array.data)
print(array.get().sum())
