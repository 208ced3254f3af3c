"""Runs a program that is made of scenarios without gpucct and with it, on each driver, and compares."""

import collections
import functools
import json
import os
import re
import resource
import signal
import struct
import subprocess
import unittest

from harness import GPUCCT, LIBDIR, build, environment, fresh, gpucct, need_part, not_empty, pkg_config, source_file
from instrumentation import own_errors
from standin import CUDA_FLAGS, STANDIN, on_standin

FLAGS = "-g", "-O1", "-pthread", "-D_GNU_SOURCE"
ALL_DRIVERS = "opencl", "cupti", "sanitizer"
DRIVERS = os.environ.get("TEST_DRIVERS", "opencl cupti").split()
WAYS = "launched", "linked"

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
# A shell starts a background job with this ignored, and the programs would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def shared(name, source, *words):
    return build("gcc", *FLAGS, "-shared", "-fPIC", f"-Wl,-soname,{name}", "-x", "c", source_file(source), "-x", "none",
                 *words, name=name)


@functools.lru_cache(maxsize=None)
def gpu_library(for_opencl):
    need_part("OPENCL_LOADER" if for_opencl else "SANITIZER")
    words = ("gpu_opencl.c", "-lOpenCL") if for_opencl else ("gpu_cuda.c", *CUDA_FLAGS, STANDIN / "libcudart.so")
    return shared("libgpu.so", "gpu.c", source_file(words[0]), *words[1:], "-fno-omit-frame-pointer")


@functools.lru_cache(maxsize=None)
def plugin(name, frame=256, *flags):
    return shared(f"{name}.so", "plugin.c", f"-DPLUGIN_NAME={name}", f"-DPLUGIN_FRAME={frame}", *flags)


class Program:
    """Compiled once, and linked for each way of getting gpucct. The library path chooses its driver."""

    def __init__(self, source, *flags):
        self.source = source
        self.compile = functools.partial(build, "g++" if source.endswith(".cpp") else "gcc", *FLAGS, *flags)

    @functools.cached_property
    def object(self):
        return self.compile("-c", source_file(self.source))

    @functools.lru_cache(maxsize=None)
    def link(self, *words):
        return self.compile(self.object, "-Wl,--no-as-needed", gpu_library(True), *words, "-ldl")

    def built(self, way):
        if way == "through a library":
            return self.link(middle_library(), f"-Wl,-rpath,{middle_library().parent}")
        return self.link(*pkg_config()) if way == "linked" else self.link()


@functools.lru_cache(maxsize=None)
def middle_library():
    return shared("libmiddle.so", os.devnull, *pkg_config())


class Run:
    """One execution, in a process group of its own. `way` is None for one without gpucct."""

    def __init__(self, driver, way, words, env=None, output=None, **options):
        self.directory = fresh()
        self.driver = driver
        self.ledger = self.directory.with_name("ledger")
        self.ledger.write_bytes(bytes(16))
        output = output or self.directory.name
        variables = {**on_standin(), "LEDGER": self.ledger, "GPUCCT_OUTPUT": output, **(env or {}),
                     "GPUCCT_CUDA": "cupti" if driver == "opencl" else driver,
                     "LD_LIBRARY_PATH": f"{gpu_library(driver == 'opencl').parent}:{STANDIN}"}
        if way == "injected":
            variables["OPENCL_LAYERS" if driver == "opencl" else "CUDA_INJECTION64_PATH"] = LIBDIR / "libgpucct.so.0"
        launcher = [GPUCCT, "run", "--"] if way == "launched" else []
        command = [str(x.built(way) if isinstance(x, Program) else x) for x in (*launcher, *words)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        self.process = subprocess.Popen(command, env=environment(variables, launcher), cwd=self.directory.parent,
                                        stdin=subprocess.DEVNULL, encoding="utf-8", start_new_session=True, **options)

    def finish(self):
        """The exit status and both streams, once every process that has them has ended."""
        try:
            self.stdout, self.stderr = self.process.communicate(timeout=120)
        except subprocess.TimeoutExpired:
            self.kill()
            raise
        self.stderr = own_errors(self.stderr)
        return self.process.returncode, self.stdout, self.stderr

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)

    def files(self):
        return list(self.directory.glob("*.gpucct"))

    def begun_and_returned(self):
        return struct.unpack("QQ", self.ledger.read_bytes())

    @functools.cached_property
    def report(self):
        result = gpucct("report", self.directory, "--json", "--hide", "launch_on_path")
        return {**json.loads(result.stdout), "stderr": result.stderr}

    def paths(self, metric="launches"):
        """Up to the calls of libgpu, below which the drivers differ."""
        names = {0: []}
        paths = collections.Counter()
        for node in self.report["nodes"]:
            names[node["id"]] = [*names[node["parent"]], node["name"]]
            if node["name"] in ("gpu_launch", "gpu_ping"):
                paths[";".join(names[node["parent"]])] += node["metrics"].get(metric, 0)
        return dict(+paths)


class Matrix(unittest.TestCase):
    def check_counts(self, run, complete=True, processes=1, untimed=False, losses=None, floods=False):
        """Every launch that returned is counted, and has its device time or is counted as lacking it."""
        begun, returned = run.begun_and_returned()
        totals = run.report["totals"]
        lost = {name: count for name, count in run.report["losses"].items() if count}
        self.assertTrue(returned <= totals["launches"] <= begun, (returned, totals["launches"], begun))
        self.assertEqual((run.report["complete"], run.report["processes"]), (complete, processes))
        self.assertEqual("incomplete" in run.report["stderr"], not complete)
        if run.driver != "sanitizer":
            # The time of a call that never returned may be there without the call.
            lacking = lost.pop("untimed", 0) if untimed else 0
            if untimed and complete:
                # Work that was under way at the end may finish after its time has been called idle.
                lost.pop("late_records", 0)
            self.assertLessEqual(abs(totals["timed_operations"] + lacking - totals["launches"]), begun - returned, lost)
        if floods:
            # A thread that loses its core inside a call can hold back more records than may wait.
            lost.pop("late_records", 0)
        self.assertEqual(lost, losses or {})

    def compare(self, *words, status=0, paths=None, check=None, drivers=DRIVERS, ways=WAYS, env=None, warning="",
                **counts):
        """`paths` maps a pattern for each call path to its launches; `check` is given each run."""
        for driver in not_empty(drivers):
            plain = None
            for way in ways:
                with self.subTest(driver=driver, way=way):
                    plain = plain or Run(driver, None, words, env).finish()
                    self.assertEqual(plain[0], status, plain)
                    run = Run(driver, way, words, env)
                    self.assertEqual(run.finish(), (*plain[:2], plain[2] + warning))
                    self.check_counts(run, **counts)
                    if paths:
                        self.check_paths(run.paths(), paths)
                    if check:
                        check(run)

    def check_paths(self, found, expected):
        """A pattern's count may be None, for any."""
        totals = collections.Counter()
        for path, value in found.items():
            totals[next((x for x in expected if re.fullmatch(x, path)), path)] += value
        self.assertEqual({path: expected.get(path, 1) and value for path, value in totals.items()}, expected)
