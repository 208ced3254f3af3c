"""What an empty region and an empty task cost a program without GPU work. Runs with and without gpucct take turns."""

import collections
import statistics

from harness import build, execute, record, source_file

ROUNDS = 7
DEPTHS = 4, 32

print(f"{'':42}{'alone':>9}{'gpucct':>9}{'added':>9}{'ratio':>7}")
for runtime, compiler in ("libgomp", "gcc"), ("libomp", "clang"):
    program = build(compiler, "-O2", "-fopenmp", source_file("openmp.c"))
    for depth in DEPTHS:
        times = collections.defaultdict(lambda: ([], []))
        for _ in range(ROUNDS):
            for side, result in enumerate([execute(program, depth), record(program, depth).result]):
                for name, ns in (line.split("\t") for line in result.stdout.splitlines()):
                    times[name][side].append(float(ns))
        for name, sides in times.items():
            alone, under = map(statistics.median, sides)
            print(f"{f'{runtime}, depth {depth}, {name}':42}{alone:6.0f} ns{under:6.0f} ns{under - alone:6.0f} ns"
                  f"{under / alone:7.2f}")
