"""Counts the instructions of a capture on aarch64, beside libunwind's. usage: instructions.py PROGRAM

qemu translates one instruction at a time and lists each as it runs, with the name of its function.
"""

import collections
import os
import subprocess
import sys

from harness import SCRATCH, environment, fresh

# Prints how many instructions the first thread runs between each two calls of milestone(), whose own do not count.
STRETCHES = """/^Trace 0:/ { if ($NF != "milestone") count++; else if (count) { if (calls++ % 2) print count; count = 0 } }"""

log = fresh("log")
os.mkfifo(log)
with subprocess.Popen(["awk", STRETCHES, log], stdout=subprocess.PIPE, text=True) as counter:
    labels = subprocess.run([sys.argv[1]], capture_output=True, text=True, check=True, cwd=SCRATCH, env=environment(
        {"GPUCCT_OUTPUT": fresh(), "QEMU_SINGLESTEP": 1, "QEMU_LOG": "exec,nochain", "QEMU_LOG_FILENAME": log}))
    counts = counter.stdout.read().split()
stretches = [line.split() for line in labels.stdout.splitlines()]
assert len(stretches) == len(counts) > 0, (len(stretches), len(counts))

# Of a method's passes, the last stays.
rows = collections.defaultdict(dict)
for (family, depth, method, paths), count in zip(stretches, counts):
    rows[family, depth][method] = int(count) / int(paths)

print(f"{'instructions for each capture':29} depth  gpucct     unw_backtrace          unw_step")
for (family, depth), row in rows.items():
    ours, backtrace, steps = (row[method] - row["nothing"] for method in ("gpucct", "unw_backtrace", "unw_step"))
    print(f"{family:29} {depth:>5} {ours:7.0f} {backtrace:9.0f} {backtrace / ours:6.1f}x {steps:9.0f} {steps / ours:6.0f}x")
