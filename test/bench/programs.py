"""The benchmarks that run whole programs. usage: programs.py real|opencl|start|scale PROGRAM"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time

from harness import GPUCCT, LIBDIR, SOURCE, environment, execute, fresh, source_file

OPENCL_PROGRAMS = [(["clpeak", "--kernel-latency"], 21), (["clblast_test_xaxpy", "-q"], 21)]


def measure(*words, env=None):
    """Seconds from start to end, and the most memory that the process had, in MB."""
    start = time.perf_counter()
    child = subprocess.Popen([str(word) for word in words], env=environment(env),
                             stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, words
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def take_turns(rounds, **methods):
    """Each method's seconds in each round. The order rotates, and the first round is dropped."""
    times = {name: [] for name in methods}
    for first in range(rounds + 1):
        for name in (2 * list(methods))[first % len(methods):][:len(methods)]:
            times[name].append(methods[name]()[0])
    return {name: seconds[1:] for name, seconds in times.items()}


def spread(figures, form):
    low, middle, high = statistics.quantiles(figures, n=4)
    return f"{middle:{form}} ({low:{form}} to {high:{form}})"


def profiled(*words):
    return measure(GPUCCT, "run", "-o", fresh(), "--", *words)


def real(library):
    print(f"{'nanoseconds at each malloc':36} {'median':^21} {'mean':^21}\n{'program':20} {'calls':>9} depth"
          + 2 * f" {'gpucct':>7} {'unw_bt':>6} {'':6}")
    for command in (["g++", "-O2", "-S", "-o", os.devnull, f"-I{SOURCE}", "-fopenmp", source_file("test/analysis/frameworks.cpp")],
                    ["cmake", "--help-full"], ["clblast_test_xaxpy", "-q"],
                    [sys.executable, "-m", "ast", SOURCE / "test/export/hpctoolkit.py"]):
        result = execute(*command, env={"LD_PRELOAD": library, "GPUCCT_OUTPUT": fresh(), "OPENCL_LAYERS": "",
                                        "PYTHONMALLOC": "malloc"})
        print("\n".join(re.findall("^bench: (.*)", result.stderr, re.M)), flush=True)


def opencl(layer):
    print("whole runs on PoCL: the median ratio, and its quartiles")
    for command, rounds in OPENCL_PROGRAMS:
        timing = {"OPENCL_LAYERS": layer}
        assert re.search("timed [1-9]", execute(*command, env=timing).stderr), "the layer saw nothing"
        times = take_turns(rounds, gpucct=lambda: profiled(*command), bare=lambda: measure(*command),
                           layer=lambda: measure(*command, env=timing))
        print(f"{' '.join(command):26} {statistics.median(times['bare']):.2f} s", *(
            f" to {what} {spread([a / b for a, b in zip(times['gpucct'], times[name])], '.3f')}"
            for name, what in (("layer", "a timing layer"), ("bare", "no profiler"))), flush=True)


def start(_):
    true = shutil.which("true")
    linked = {"LD_PRELOAD": LIBDIR / "libgpucct.so", "GPUCCT_OUTPUT": fresh()}
    times = take_turns(301, bare=lambda: measure(true), launched=lambda: profiled(true),
                       linked=lambda: measure(true, env=linked))
    for name in "launched", "linked":
        print(f"ms added to `true`, {name:9}",
              spread([1000 * (a - b) for a, b in zip(times[name], times["bare"])], ".2f"))


def scale(program):
    print("    paths  contexts  bytes each  MB in the process    report: s      MB")
    for mode in "bare", "wait":
        for paths in 90_000, 900_000:
            directory = fresh()
            _, memory = measure(program, paths, mode, env={"GPUCCT_OUTPUT": directory})
            [file] = directory.iterdir()
            # The header's count of frames: see doc/format.md.
            contexts = int.from_bytes(file.read_bytes()[224:232], sys.byteorder)
            reports = [measure(GPUCCT, "report", directory) for _ in range(5)]
            print(f"{paths:9,} {contexts:9,} {file.stat().st_size / contexts:11.1f} {memory:18.0f}"
                  f" {statistics.median(s for s, _ in reports):12.2f} {reports[0][1]:7.0f}  ",
                  "no metrics" if mode == "bare" else "a GPU call on each path", flush=True)


if __name__ == "__main__":
    {"real": real, "opencl": opencl, "start": start, "scale": scale}[sys.argv[1]](sys.argv[-1])
