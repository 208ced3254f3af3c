"""The ways in which Python code calls on. Each step takes a route, a pair of the next step and its own route."""

import asyncio
import contextlib
import ctypes
import functools
import gc
import itertools
import signal
import sys
import threading
import types
import weakref

import probe

try:
    import greenlet
except ImportError:
    greenlet = None

STEPS = [probe.left, probe.right, probe.shifting, probe.regaining]
# A path starts afresh in these.
STARTS = [probe.native_thread]


def step(function):
    STEPS.append(function)
    return function


class Once:
    """A hook for what may fire often or, like a collection inside another, never."""

    def __init__(self, route):
        self.routes = [route]

    def __call__(self, *_):
        if self.routes:
            call, rest = self.routes.pop()
            call(rest)


@step
def plain(route):
    route[0](route[1])


@step
def unpacking(route):
    route[0](*route[1:], **{})


@step
def through_builtins(route):
    sorted([route[1]], key=functools.partial(route[0]))


@step
def either_way(route, ways=[lambda call, rest: call(rest), functools.partial(lambda call, rest: call(rest))]):
    """One instruction that calls within the interpreter's loop and through C, in turn."""
    ways.reverse()
    ways[0](*route)


@step
def comprehensions(route):
    return [{key: call(rest) for key in "k"} for call, rest in [route]]


@step
def generator_expression(route):
    return list(call(rest) for call, rest in [route])


@step
def class_body(route):
    class Local:
        route[0](route[1])


@step
def evaluated(route):
    eval("\n\ncall(rest)", {"call": route[0], "rest": route[1]})


@step
def handling(route):
    try:
        try:
            raise KeyError
        finally:
            route[0](route[1])
    except KeyError:
        pass


class Special:
    def __getitem__(self, route):
        route[0](route[1])

    def __add__(self, route):
        route[0](route[1])

    def __getattr__(self, name):
        self.route[0](self.route[1])

    def method(self, route):
        route[0](route[1])

    @property
    def value(self):
        return self.route[0](self.route[1])

    def __enter__(self):
        pass

    def __exit__(self, *_):
        self.route[0](self.route[1])


def special(route):
    made = Special()
    made.route = route
    return made


STEPS += [Special().method, lambda route: Special()[route], lambda route: Special() + route,
          lambda route: special(route).value, lambda route: special(route).absent]


@step
def leaving(route):
    with special(route):
        pass


class Constructed:
    def __init__(self, route):
        route[0](route[1])


@step
def constructing(route):
    Constructed(route)


class Finalized:
    def __init__(self, route):
        self.once = Once(route)

    def __del__(self):
        self.once()


@step
def deleting(route):
    Finalized(route)


@step
def deallocating(route):
    probe.doomed(route)


def keeping(make, route):
    kept = make(route)
    return kept is None


STEPS += [functools.partial(keeping, Finalized), lambda route: keeping(Finalized, route),
          lambda route: keeping(probe.doomed, route)]


def raising(route):
    return [Finalized(route), 1 / 0]


@step
def unwinding(route):
    with contextlib.suppress(ZeroDivisionError):
        raising(route)


@step
def collecting(route):
    cycle = Finalized(route)
    cycle.itself, once = cycle, cycle.once
    del cycle
    gc.collect(0)
    once()


@step
def weak_reference(route):
    referent = Special()
    reference = weakref.ref(referent, Once(route))
    del referent
    return reference


def yielding(route):
    yield
    yield route[0](route[1])


def delegating(inner):
    yield from inner


def catching(route):
    try:
        yield
    except (KeyError, GeneratorExit):
        route[0](route[1])


@step
def looping(route):
    for _ in yielding(route):
        pass


@step
def delegated(route):
    for _ in delegating(delegating(yielding(route))):
        pass


@step
def resumed_elsewhere(route):
    generator = delegating(yielding(route))
    (lambda: next(generator))()
    generator.send(None)


@step
def throwing(route):
    generator = delegating(delegating(catching(route)))
    next(generator)
    with contextlib.suppress(StopIteration):
        generator.throw(KeyError())


@step
def closing(route):
    generator = delegating(catching(route))
    next(generator)
    generator.close()


@types.coroutine
def suspend():
    yield


async def producing(route):
    await suspend()
    yield route[0](route[1])


async def consuming(route):
    async for _ in producing(route):
        pass


async def awaiting(inner):
    await inner


@step
def coroutines(route):
    for _ in awaiting(consuming(route)).__await__():
        pass


async def cancelled(route):
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        route[0](route[1])


async def cancelling(route):
    task = asyncio.ensure_future(awaiting(cancelled(route)))
    await asyncio.sleep(0)
    task.cancel()
    await task


def in_loop(coroutine, route):
    if asyncio._get_running_loop():
        return route[0](route[1])
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(awaiting(coroutine(route)))


STEPS += [functools.partial(in_loop, consuming), functools.partial(in_loop, cancelling)]


@step
def signalled(route):
    once = Once(route)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGUSR1, once)
        signal.raise_signal(signal.SIGUSR1)
    once()


def foreign(kind, route):
    """Through libffi, both ways."""
    callback = kind(None)(lambda: route[0](route[1]) and None)
    kind(None)(ctypes.cast(callback, ctypes.c_void_p).value)()


STEPS += [functools.partial(foreign, ctypes.CFUNCTYPE), functools.partial(foreign, ctypes.PYFUNCTYPE)]


def watched():
    return [len("")]


def watched_generator():
    yield from watched()
    yield len("")


def hooked(install, wanted, function, skipped, route):
    once, events = Once(route), itertools.count()

    def hook(frame, event, argument):
        if event == wanted and frame.f_code is function.__code__ and next(events) == skipped:
            once()
        return hook

    install(hook)
    probe.left((lambda _: list(function()), None))
    install(None)
    once()


STEPS += [functools.partial(hooked, install, event, function, skipped)
          for install, events in ((sys.settrace, "call line return"), (sys.setprofile, "call c_call return"))
          for event in events.split() for function, skipped in ((watched, 0), (watched_generator, 0), (watched_generator, 1))]


@step
def under_a_tracer(route):
    def trace(*_):
        return trace

    sys.settrace(trace)
    plain(route)
    sys.settrace(None)


@STARTS.append
def in_thread(route):
    thread = threading.Thread(target=plain, args=[route])
    thread.start()
    thread.join()


def pausing(route):
    greenlet.getcurrent().parent.switch()
    route[0](route[1])


def in_greenlet(route):
    greenlet.greenlet(plain).switch(route)


def in_resumed_greenlet(route):
    """It was started under frames that have returned since."""
    paused = greenlet.greenlet(pausing)
    probe.left((plain, (paused.switch, route)))
    paused.switch()


if greenlet:
    STARTS += [in_greenlet, in_resumed_greenlet]
