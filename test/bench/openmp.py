"""What an empty region and an empty task cost a program without GPU work. The ways of running it take turns."""

import collections
import statistics

from harness import build, execute, record, source_file

ROUNDS = 21
DEPTHS = 4, 32

tool = build("clang", "-O2", "-shared", "-fPIC", source_file("empty_tool.c"), name="libtool.so")
print(f"{'medians, in ns':42}{'alone':>7}{'added':>7}{'ratio':>7}  added by an empty OMPT tool")
for runtime, compiler in ("libgomp", "gcc"), ("libomp", "clang"):
    program = build(compiler, "-O2", "-fopenmp", source_file("openmp.c"))
    for depth in DEPTHS:
        times = collections.defaultdict(list)
        for _ in range(ROUNDS):
            results = [execute(program, depth), record(program, depth).result]
            if runtime == "libomp":
                results.append(execute(program, depth, env={"OMP_TOOL_LIBRARIES": tool}))
            for lines in zip(*(result.stdout.splitlines() for result in results)):
                times[lines[0].split("\t")[0]].append([float(line.split("\t")[1]) for line in lines])
        for name, rounds in times.items():
            alone = statistics.median(ns[0] for ns in rounds)
            added = [statistics.median(ns[way] - ns[0] for ns in rounds) for way in range(1, len(rounds[0]))]
            print(f"{f'{runtime}, depth {depth}, {name}':42}{alone:7.0f}{added[0]:7.0f}{1 + added[0] / alone:7.2f}",
                  *(f"{ns:7.0f}" for ns in added[1:]))
