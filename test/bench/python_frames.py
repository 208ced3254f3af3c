"""Times Python frames beside the peers' ways, on the interpreters that the tests use, or that TEST_PYTHONS names."""

import json
import time

from harness import HERE, build, execute, pkg_config, record
from interpreters import SUPPORTED
from programs import spread, take_turns

WORK = HERE / "python_work.py"
EXECS = 1_000_000


def with_leaf(python):
    leaf = build("g++", "-O2", "-g", "-DNDEBUG", "-shared", "-fPIC", *python.includes, HERE / "python_leaf.cpp",
                 *pkg_config(), name="leaf.so")
    return {**python.env, "PYTHONPATH": leaf.parent, "PYTHONHASHSEED": 0}


def captures(python, env):
    for line in record(python.program, WORK, "captures", env=env).result.stdout.splitlines():
        stack, depth, ours, *peers = json.loads(line)
        print(f"{python.name:7} {stack:25} {depth:5} {ours:7.0f}", *(f"{peer:8.0f} {peer / ours:5.0f}x" for peer in peers),
              flush=True)


def without_gpu_calls(python, env):
    def profiled(*words):
        return [float(record(python.program, WORK, "calls", *words, env=env).result.stdout)]

    times = take_turns(21, bare=lambda: [float(execute(python.program, WORK, "calls", env=env).stdout)],
                       never=profiled, once=lambda: profiled("captured"))
    print(f"{python.name:7}", *(f"{spread([a / b for a, b in zip(times[name], times['bare'])], '.3f'):28}"
                                for name in ("never", "once")), flush=True)


def execs(python, _):
    start = time.perf_counter()
    profile = python.record("freed_code.py", "repeating_names", EXECS)
    figures = json.loads(profile.result.stdout)
    [file] = profile.directory.glob("*.gpucct")
    print(f"{python.name:7} {figures['grown_kb']:8} {figures['handles']:8} {file.stat().st_size // 1024:11}"
          f" {time.perf_counter() - start:7.1f}", flush=True)


environments = {python: with_leaf(python) for python in SUPPORTED}
for measure, title in (
        (captures, f"{'nanoseconds for a known path':33} depth  gpucct {'GIL and walk':>15} {'and labels':>15}"
                   f" {'extract_stack':>15}"),
        (without_gpu_calls, "\nPython code under gpucct, to the same without it: the median ratio, and its quartiles\n"
                            f"{'':7} {'never a capture':28} after one capture"),
        (execs, f"\n{EXECS:,} functions of 50 names, each made, captured in and freed\n"
                f"{'':7} KB grown contexts KB of file seconds")):
    print(title)
    for python, env in environments.items():
        measure(python, env)
