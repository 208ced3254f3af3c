"""Makes a GPU call for each of PyTorch's operators, and writes down the path that it should have.

The forward lines come from the tracebacks that anomaly mode keeps in the nodes. Each call is made
from a function with a name of its own, by which its path is found in the profile.
"""

import contextlib
import ctypes
import itertools
import json
import os
import re
import sys
import threading
import traceback
import types

import torch
from torch.utils._python_dispatch import TorchDispatchMode

PROGRAM = os.path.abspath(sys.argv[0])
ENGINE_ENTRY = "_engine_run_backward"

gpu = ctypes.CDLL(os.environ["GPU_LIBRARY"])
notes = os.open(os.environ["NOTES"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
numbers = itertools.count()
state = types.SimpleNamespace(case=None, call=gpu.gpu_launch)


def lines(stack):
    return [line for file, line, _ in stack if file == PROGRAM]


def path_of(stack, node):
    """The program's lines, for a stack that was taken while the engine evaluated `node`, or None."""
    if not node or "traceback_" not in node.metadata or node.name().endswith("AccumulateGrad"):
        return lines(stack)
    made_in = [(file, int(line), name) for file, line, name in
               re.findall(r'^  File "(.*)", line (\d+), in (.*)$', "".join(node.metadata["traceback_"]), re.M)]
    within = list(itertools.takewhile(lambda frame: frame[2] != ENGINE_ENTRY, reversed(stack)))
    return [*path_of(made_in, node.metadata.get("parent_")), "<backward>", *lines(reversed(within))]


def marked(call):
    call()


def launch():
    name = f"launch_{os.getpid()}_{next(numbers)}"
    node = torch._C._current_autograd_node()
    stack = [(frame.f_code.co_filename, line, frame.f_code.co_name)
             for frame, line in traceback.walk_stack(sys._getframe())][::-1]
    os.write(notes, json.dumps({
        "name": name, "case": state.case, "node": node and node.name(), "own": lines(stack),
        "charged": path_of(stack, node), "is_main": threading.current_thread() is threading.main_thread(),
        "has_python_caller": stack[0][2] in ("<module>", "_bootstrap")}).encode() + b"\n")
    names = {"co_name": name, "co_qualname": name} if sys.version_info >= (3, 11) else {"co_name": name}
    types.FunctionType(marked.__code__.replace(**names), {})(state.call)


class Launching(TorchDispatchMode):
    def __torch_dispatch__(self, operator, kinds, arguments=(), keywords=None):
        launch()
        return operator(*arguments, **(keywords or {}))


def tracebacks(are_kept=True):
    """A node that is made without them must not be charged to any line."""
    return torch.autograd.set_detect_anomaly(are_kept, check_nan=False)


@contextlib.contextmanager
def case(name):
    state.case = name
    with tracebacks():
        yield
