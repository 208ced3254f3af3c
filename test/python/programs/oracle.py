"""Holds each path that the probe captures to sys._getframe, and to the probe's own account of its frames."""

import collections
import difflib
import dis
import functools
import inspect
import sys
import threading

import probe

PARTIAL = "<partial call path>"
# Extension modules, and what they call. Their frames stay in a path, but nothing here can foresee them.
LIBRARIES = "_ctypes.", "libffi.", "_asyncio.", "_contextvars.", "_greenlet."

Frame = collections.namedtuple("Frame", "function module file line")
Place = collections.namedtuple("Place", "function file line")


@functools.lru_cache(maxsize=None)
def stored(text):
    """A name as a reader gives it: in UTF-8, with each byte that cannot be written as \\xNN."""
    raw = b"".join(x.encode("utf-8", "surrogateescape" if "\udc80" <= x <= "\udcff" else "surrogatepass") for x in text)
    return raw.decode("utf-8", "backslashreplace").encode()


def place(frame):
    code, line = frame.f_code, frame.f_lineno
    # In a traced frame, 3.9 gives the line of the last line event, which a jump may have left.
    if sys.version_info < (3, 10) and frame.f_trace and frame.f_lasti >= 0:
        line = [line for offset, line in dis.findlinestarts(code) if offset <= frame.f_lasti][-1]
    return Place(stored(getattr(code, "co_qualname", code.co_name)), stored(code.co_filename), line or 0)


def path_of(handle):
    """Python frames as places, and the rest by name. Any frame that should not be there shows its module."""
    path, frames = [], [Frame(*fields) for fields in probe.frames(handle)]
    is_partial = any(frame.function == PARTIAL.encode() for frame in frames)
    for frame in frames:
        module, function = (text.decode(errors="replace") for text in (frame.module, frame.function))
        if module == "probe.so" or function == PARTIAL:
            path.append(function)
        elif module.startswith(LIBRARIES) and (path or is_partial):
            continue
        elif frame.module and (b"/" + frame.file).endswith(b"/" + frame.module):
            path.append(Place(frame.function, frame.file, frame.line))
        else:
            path.append(f"{function} in {module}")
    return tuple(path)


class Oracle:
    def __init__(self):
        # The probe's open calls, by the Python frame that made them, or by the thread where none did.
        self.native = {}
        self.seen = {}
        probe.observe(self)

    def entered(self, name):
        caller = sys._getframe().f_back or threading.get_ident()
        self.native.setdefault(caller, []).extend((name, "follow"))
        return caller

    def left(self, caller):
        del self.native[caller][-2:]
        if not self.native[caller]:
            del self.native[caller]

    def captured(self, name, handle):
        path, frame, flags = [name], sys._getframe().f_back, 0
        while frame:
            path += reversed(self.native.get(frame, ()))
            path.append(place(frame))
            frame, flags = frame.f_back, frame.f_code.co_flags
        # No thread or greenlet starts in a generator: there the interpreter has cut its own chain.
        if flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            path.append(PARTIAL)
        elif not in_greenlet():
            path += reversed(self.native.get(threading.get_ident(), ()))
        self.seen.setdefault((handle, tuple(reversed(path))), []).append(None)

    def verify(self, has_jit=False):
        """Prints the first few wrong paths, and gives the figures."""
        figures = dict(captures=sum(map(len, self.seen.values())), paths=len(self.seen), cut=0, wrong=0,
                       handles=len({handle for handle, _ in self.seen}),
                       deepest=max(len(path) for _, path in self.seen))
        for handle, expected in list(self.seen):
            found = path_of(handle)
            figures["cut"] += PARTIAL in found
            if not (matches(found, expected) or has_jit and matches_around_jit(found, expected)):
                figures["wrong"] += 1
                if figures["wrong"] <= 3:
                    explain(found, expected)
        return figures


def in_greenlet():
    return "greenlet" in sys.modules and sys.modules["greenlet"].getcurrent().parent is not None


def matches(found, expected):
    """Before a cut there may be the probe's frames, but no Python ones, since none are known."""
    if expected[0] != PARTIAL:
        return found == expected
    before = found[:-len(expected)]
    return found[-len(expected):] == expected and all(step == PARTIAL or hasattr(probe, str(step)) or
                                                      step in ("follow", "native_start", "deallocating")
                                                      for step in before)


def matches_around_jit(found, expected):
    """Its code has no unwind table. Beyond it all the Python frames are there, and no others."""
    gap = found.index(PARTIAL) if PARTIAL in found else 0
    outer, inner = found[:gap], found[gap + 1:]
    return (gap > 0 and inner == expected[-len(inner):] and
            list(outer) == [step for step in expected[:-len(inner)] if isinstance(step, Place)])


def explain(found, expected):
    lines = [[ascii(step) for step in path] for path in (expected, found)]
    print("\n".join(list(difflib.unified_diff(*lines, "expected", "found", n=2, lineterm=""))[:30]), file=sys.stderr)
