"""Runs test/support/programs/workload.c on each source, launched and linked, and holds it to its run without gpucct."""

import contextlib
import functools
import os
import signal
import subprocess
from collections import Counter, namedtuple

from harness import GPUCCT, Profile, build, environment, execute, fresh, need_part, pkg_config, source_file
from instrumentation import own_errors
from standin import CUDA_FLAGS, STANDIN, on_standin

Way = namedtuple("Way", "source is_linked")
OPENCL, CUDA = Way("opencl", False), Way("cupti", False)
WAYS = [OPENCL, CUDA, Way("opencl", True), Way("cupti", True)]
# For what does not depend on the source, or on how gpucct came in.
TWO_WAYS = [OPENCL, Way("cupti", True)]
COUNTED = "allocs", "copies", "launches", "syncs", "frees"


@functools.lru_cache(maxsize=None)
def program(on_cuda, is_linked):
    need_part("SANITIZER" if on_cuda else "OPENCL_LOADER")
    need_part("NVTX")
    device = ["-DON_CUDA", *CUDA_FLAGS, STANDIN / "libcuda.so", "-ldl"] if on_cuda else ["-lOpenCL"]
    return build("gcc", "-g", "-pthread", source_file("workload.c"), *device,
                 *(["-Wl,--no-as-needed", *pkg_config()] if is_linked else []), name="workload")


@functools.lru_cache(maxsize=None)
def shim():
    return build("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", source_file("faults.c"), "-ldl", name="libfaults.so")


@functools.lru_cache(maxsize=None)
def without_gpucct(on_cuda):
    result = execute(program(on_cuda, False), "rounds", 1, "threads", 1, env=on_standin(), status=None)
    assert result.stderr == "", result
    return result.returncode, result.stdout


def expected_counts(steps):
    counts = Counter(allocs=1)
    for step, number in zip(steps[::2], steps[1::2]):
        counts.update({"paths": dict.fromkeys(COUNTED, number), "rounds": dict.fromkeys(COUNTED, number),
                       "syncs": {"syncs": number}, "threads": {"syncs": number}, "ranges": {"syncs": number},
                       "kernels": {"launches": number, "syncs": 1},
                       "pairs": {"allocs": number, "copies": number * (number - 1), "syncs": 1}}.get(step, {}))
    return tuple(counts[name] for name in COUNTED)


class Totals(Profile):
    def json(self, *options):
        """This view is the quickest to write."""
        return super().json(*(options or ("--view", "kernels")))

    def counts(self):
        return self.totals(*COUNTED)


class Workload(Totals):
    """A run, which has ended once its `with` has. Options are given as `run` spells them."""

    def __init__(self, way, *steps, options=None, faults=None, directory=None, **keywords):
        super().__init__(directory or fresh())
        self.on_cuda = way.source != "opencl"
        self.expected = expected_counts(steps)
        options = {"output": self.directory, **({"cuda": way.source} if self.on_cuda else {}), **(options or {})}
        words = [program(self.on_cuda, way.is_linked), *steps]
        env = {**on_standin(), **({"LD_PRELOAD": shim(), **faults} if faults else {})}
        if way.is_linked:
            env.update({"GPUCCT_" + name.upper().replace("-", "_"): value for name, value in options.items()})
        else:
            words = [GPUCCT, "run", *(f"--{name}={value}" for name, value in options.items()), "--", *words]
        self.process = subprocess.Popen([str(word) for word in words], env=environment(env), encoding="utf-8",
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        **keywords)

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind:
            self.process.kill()
        output, errors = self.process.communicate(timeout=3000)
        self.warnings = own_errors(errors).splitlines()
        ending = self.process.returncode, output
        assert kind or ending == getattr(self, "ending", without_gpucct(self.on_cuda)), (ending, errors)

    @contextlib.contextmanager
    def waiting(self):
        """Holds the program at its next `wait` step."""
        assert self.process.stdout.readline() == "waiting\n"
        yield
        self.process.stdin.write("\n")
        self.process.stdin.flush()

    @contextlib.contextmanager
    def stopped(self):
        """The same, with gpucct's threads too, which would write a removed profile again when late times arrive."""
        with self.waiting():
            self.process.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WNOWAIT)
            try:
                yield
            finally:
                self.process.send_signal(signal.SIGCONT)

    def kill(self):
        assert self.process.stdout.readline() == "waiting\n"
        self.process.kill()
        self.ending = -9, ""

    def file(self):
        [file] = self.directory.glob("*.gpucct")
        return file


def run_workload(*words, **keywords):
    with Workload(*words, **keywords) as run:
        return run
