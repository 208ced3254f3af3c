"""Forward and backward passes of every shape that the tests know. oracle.py watches them."""

import contextlib
import ctypes
import os
import threading

import torch
from torch.utils.checkpoint import checkpoint

import oracle
from oracle import Launching, launch, tracebacks

# More than gpucct remembers.
MANY_NODES = 340_000
# More than one thread of the engine will nest.
MANY_LEVELS = 62

runtime = ctypes.CDLL(None)
torch.set_num_threads(1)
torch.manual_seed(0)


def leaf():
    return torch.rand(4, 4, requires_grad=True)


def layer(x):
    y = x @ x
    y = y.sin()
    return y * x


def loss_of(x):
    return layer(x).sum()


def in_thread(function, *arguments):
    results = []

    def run():
        with Launching():
            results.append(function(*arguments))
    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    return results[0]


class InBackward(torch.autograd.Function):
    @staticmethod
    def forward(context, x, function):
        context.function = function
        return x.clone()

    @staticmethod
    def backward(context, gradient):
        launch()
        with torch.enable_grad():
            context.function()
        launch()
        return gradient, None


def within_a_node(function):
    InBackward.apply(leaf(), function).sum().backward()


class Transformer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = torch.nn.Embedding(16, 8)
        self.first = torch.nn.TransformerEncoderLayer(8, 2, 16)
        self.second = torch.nn.TransformerEncoderLayer(8, 2, 16, activation="gelu")
        self.head = torch.nn.Linear(8, 16)

    def forward(self, tokens):
        x = self.embedding(tokens)
        x = self.first(x)
        x = self.second(x)
        x = self.head(x)
        return torch.nn.functional.cross_entropy(x.flatten(0, 1), tokens.flatten())


def transformer_loss():
    return Transformer()(torch.randint(16, (4, 2)))


def before_any_gpu_call():
    with tracebacks(False):
        early = loss_of(leaf())
    launch()
    with Launching():
        (early * loss_of(leaf())).backward()


def forked():
    """It comes before the engine has threads, after which PyTorch refuses a child's backward pass."""
    def fork():
        if os.fork() == 0:
            oracle.state.call = oracle.gpu.gpu_ping
            # The forward lines of what the child inherits are in its parent's profile.
            for node in inherited:
                del node.metadata["traceback_"]

    parent = os.getpid()
    x = leaf().sin()
    y = InBackward.apply(x, fork)
    inherited = x.grad_fn, y.grad_fn
    with Launching():
        y.sum().backward()
        loss_of(leaf()).backward()
    if os.getpid() != parent:
        os._exit(0)
    assert os.wait()[1] == 0


def calling_thread():
    with Launching():
        transformer_loss().backward()


def other_thread():
    in_thread(transformer_loss().backward)


def engine_thread():
    """A deep nest makes the engine start a thread, which like a GPU's has no Python caller."""
    def descend(levels):
        if levels:
            within_a_node(lambda: descend(levels - 1))
        else:
            with Launching():
                loss.backward()

    loss = loss_of(leaf())
    descend(MANY_LEVELS)


def threads_that_have_exited():
    """Each numbers its nodes from 0, and they take over each other's slots."""
    x = leaf()
    first = in_thread(lambda: x.cos().sum())
    second = in_thread(lambda: x.exp().sum())
    third = in_thread(loss_of, x)
    with Launching():
        (first + second + third).backward()


def concurrent_threads():
    def train(function):
        with Launching():
            for _ in range(5):
                loss = function(leaf()).sum()
                barrier.wait()
                loss.backward()

    functions = (lambda x: x.cos(),
                 lambda x: x.exp(),
                 layer)
    barrier = threading.Barrier(len(functions), timeout=60)
    threads = [threading.Thread(target=train, args=(function,)) for function in functions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def reentrant_checkpoint():
    with Launching():
        x = checkpoint(lambda x: checkpoint(layer, x.cos(), use_reentrant=True), leaf(), use_reentrant=True)
        loss_of(x).backward()


def plain_checkpoint():
    with Launching():
        x = checkpoint(layer, leaf(), use_reentrant=False)
        loss_of(x).backward()


def exceptions():
    def fail():
        raise ZeroDivisionError

    def survive_failure():
        with contextlib.suppress(ZeroDivisionError):
            within_a_node(fail)
            raise AssertionError("the exception was lost")
        launch()

    with Launching():
        survive_failure()
        within_a_node(survive_failure)
        x = leaf().exp()
        x.detach().add_(1)
        # PyTorch's own code throws this one.
        with contextlib.suppress(RuntimeError):
            x.sum().backward()
            raise AssertionError("the exception was lost")
        loss_of(leaf()).backward()


def create_graph():
    x = leaf()
    with Launching():
        first, = torch.autograd.grad(loss_of(x), x, create_graph=True)
        second, = torch.autograd.grad(first.square().sum(), x, create_graph=True)
    in_thread(second.sum().backward)


def retained_graph():
    loss = loss_of(leaf())
    with Launching():
        for _ in range(3):
            loss.backward(retain_graph=True)
            loss_of(leaf()).backward()


def views_and_hooks():
    with Launching():
        x = leaf() * 2
        row = x[0]
        x[1].mul_(3)
        x.register_hook(lambda gradient: gradient * 2)
        (row + x).sum().backward()


def compiled():
    """It comes before threads race on the global by which the compiler knows of dispatch modes."""
    loss = torch.compile(loss_of, backend="aot_eager")(leaf())
    with Launching():
        loss.backward()


def paused():
    known = loss_of(leaf())
    assert runtime.gpucct_pause() == 0
    with tracebacks(False):
        unknown = loss_of(leaf())
    assert runtime.gpucct_resume() == 0
    with Launching():
        (known * unknown).backward()


def forgotten():
    x = leaf()
    with tracebacks(False):
        old = loss_of(x)
        for _ in range(MANY_NODES):
            x.neg()
    with Launching():
        (old * loss_of(x)).backward()


for function in (before_any_gpu_call, forked, compiled, calling_thread, other_thread, engine_thread,
                 threads_that_have_exited, concurrent_threads, reentrant_checkpoint, plain_checkpoint, exceptions,
                 create_graph, retained_graph, views_and_hooks, paused, forgotten):
    with oracle.case(function.__name__):
        function()
oracle.gpu.gpu_wait()
print(torch.__version__)
