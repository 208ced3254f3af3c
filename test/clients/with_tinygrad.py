"""Multiplies by a matrix STEPS times, and prints tinygrad's own count of kernels. With "jit" the steps become a graph."""

import sys

from tinygrad import GlobalCounters, Tensor, TinyJit

SIDE, STEPS = 32, 6


def upload(rows):
    return Tensor([[1.0] * SIDE] * rows).realize()


def step(x):
    return ((x @ weights).relu().realize() + 1).realize()


weights, x = upload(SIDE), upload(4)
advance = TinyJit(step) if sys.argv[1:] == ["jit"] else step
GlobalCounters.reset()
for _ in range(STEPS):
    y = advance(x)
kernels = GlobalCounters.kernel_count
y.tolist()
print(kernels)
