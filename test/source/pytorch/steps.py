"""Trains a small transformer, and prints the ratio of a step's time while recording to that in a pause.

usage: steps.py ROUNDS [GPU-LIBRARY]
Without the library it makes no GPU call.
"""

import ctypes
import statistics
import sys
import time

import torch

torch.set_num_threads(1)
torch.manual_seed(0)
model = torch.nn.Sequential(*(torch.nn.TransformerEncoderLayer(32, 4, 64, dropout=0) for _ in range(2)))
batch = torch.rand(8, 2, 32)
runtime = ctypes.CDLL(None)


def step_ns():
    start = time.thread_time_ns()
    model.zero_grad()
    model(batch).square().mean().backward()
    return time.thread_time_ns() - start


def ratio():
    runtime.gpucct_pause()
    paused = statistics.median(step_ns() for _ in range(3))
    runtime.gpucct_resume()
    return statistics.median(step_ns() for _ in range(3)) / paused


if len(sys.argv) > 2:
    gpu = ctypes.CDLL(sys.argv[2])
    gpu.gpu_launch()
    gpu.gpu_wait()
print(f"{statistics.median(ratio() for _ in range(int(sys.argv[1]))):.3f}")
