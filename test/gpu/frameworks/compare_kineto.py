"""Holds a gpucct profile, or a second trace, to torch.profiler's trace of the same work."""

import argparse
import math
import sys

import work
from workload import SKIPPED

# Two runs differ in their clocks and caches.
TIME_TOLERANCE = 0.2

EXACT = "launches", "graph launches", "copies", "copy_bytes", *work.DIRECTIONS.values()


def common_bounds(trace):
    """Yields each quantity with the least and the most that another run may have of it."""
    for key in EXACT:
        yield key, trace[key], trace[key]
    for key in "kernel_ns", "graph kernel_ns":
        yield key, math.floor(trace[key] * (1 - TIME_TOLERANCE)), math.ceil(trace[key] * (1 + TIME_TOLERANCE))


def trace_bounds(trace):
    yield from common_bounds(trace)
    for key in "memsets", "memset_bytes":
        yield key, trace[key], trace[key]


def profile_bounds(trace, profile, graph_copy_bytes):
    yield from common_bounds(trace)

    # A fill may have no record, and Kineto does not list a library's calls of the driver.
    yield "memsets", max(trace["memsets"], trace["fill calls"]), math.inf
    all_recorded = profile["memsets"] == trace["memsets"]
    yield "memset_bytes", trace["memset_bytes"], trace["memset_bytes"] if all_recorded else math.inf

    # A graph's copy or fill has one or two records: kernels without a size, or each with the whole.
    for count, size, kernels in ("copies", "copy_bytes", "copy kernels"), ("memsets", "memset_bytes", "fill kernels"):
        count, size, kernels = f"graph {count}", f"graph {size}", trace[f"graph {kernels}"]
        records = trace[count] + kernels
        yield count, math.ceil(records / 2), records
        yield size, math.ceil(trace[size] / 2), math.inf if kernels else trace[size]
    # So only the program can say whether those bytes are lost or doubled.
    if graph_copy_bytes:
        yield "graph d2d_bytes", graph_copy_bytes, 2 * graph_copy_bytes - 1


def compare(found, bounds):
    """Prints a table, and returns the quantities that are out of bounds."""
    wrong = []
    for key, least, most in bounds:
        wanted = least if least == most else f"at least {least}" if most == math.inf else f"{least} to {most}"
        fits = least <= found[key] <= most
        if least or found[key]:
            print(f"{key:20}{found[key]:14}  {'fits' if fits else 'IS NOT'} {wanted}")
        wrong += [] if fits else [key]
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace")
    parser.add_argument("--other-trace")
    parser.add_argument("--gpucct")
    parser.add_argument("--profile")
    parser.add_argument("--range", help="the NVTX range that has the traced work")
    parser.add_argument("--graph-copy-bytes", type=int, default=0, help="most of what the graphs copy on the device")
    options = parser.parse_args()

    def both(totals, key):
        return totals[key] + totals[f"graph {key}"]

    trace = work.of_trace(options.trace)
    if not both(trace, "kernel_ns"):
        print("check: torch.profiler records no kernel here, even without gpucct")
        return SKIPPED
    if options.other_trace:
        subject, found = "the program's trace under gpucct", work.of_trace(options.other_trace)
        wrong = compare(found, trace_bounds(trace))
    else:
        subject, found = "the profile", work.of_profile(options.gpucct, options.profile, options.range)
        wrong = compare(found, profile_bounds(trace, found, options.graph_copy_bytes))
    if wrong:
        print(f"check: {subject} differs from torch.profiler's trace in {', '.join(wrong)}")
        return 1
    print(f"check: {both(found, 'launches')} launches, {both(found, 'copy_bytes')} bytes copied, and "
          f"{both(found, 'kernel_ns') / both(trace, 'kernel_ns'):.3f} of torch.profiler's kernel time")
    return 0


sys.exit(main())
